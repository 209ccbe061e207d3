// The routines that select, pad and permute rows.
#include "support/routine_checks.h"

namespace foothill::test::routines {
namespace {

template <class T, bool kHasIndices, TopKMode kMode>
void check_top_k(bool takes_largest) {
  constexpr int kTaken = 5;
  constexpr bool kIsSmall = kMode == TopKMode::TOPK_NSMALL;
  constexpr int kValuePitch = kIsSmall ? kTaken : 32 / sizeof(T);
  constexpr int kIndexPitch = kIsSmall ? kTaken : 8;
  TopkTiling tiling;
  ASSERT_TRUE(TopKTilingFunc(*platform_ascendc::PlatformAscendCManager::GetInstance(), kPitch,
                             kHeight, kTaken, sizeof(T), kHasIndices, kMode, takes_largest,
                             tiling));
  const auto out = results_of([&](Locals& locals) {
    const auto values = locals.empty<T>(kHeight * kValuePitch);
    const auto indices = locals.empty<int32_t>(kHeight * kIndexPitch);
    TopK<T, kHasIndices, true, false, kMode>(values, indices, locals.of<T>(samples(kCells)),
                                             locals.of<int32_t>(counting(kCells, 100)),
                                             locals.filled<bool>(kHeight, 0), kTaken, tiling,
                                             {kHeight, kPitch, kCounted}, takes_largest);
    return all(values, indices);
  });
  Numbers values, indices;
  for (int row = 0; row < kHeight; ++row) {
    Numbers left = columns_of(samples(kCells), kCells, kCounted, row * kPitch);
    for (int i = 0; i < kTaken; ++i) {
      const auto best = takes_largest ? std::max_element(left.begin(), left.end())
                                      : std::min_element(left.begin(), left.end());
      values.push_back(std::exchange(*best, takes_largest ? -99 : 99));
      indices.push_back(best - left.begin() +
                        (kHasIndices ? 100 + (kIsSmall ? row * kPitch : 0) : 0));
    }
  }
  EXPECT_EQ(columns_of(out.at(0), kValuePitch, kTaken), values);
  EXPECT_EQ(columns_of(out[1], kIndexPitch, kTaken), indices);
}

TEST(RowRoutines, TopKInBothModes) {
  check_top_k<half, false, TopKMode::TOPK_NORMAL>(true);
  check_top_k<float, true, TopKMode::TOPK_NORMAL>(false);
  check_top_k<float, true, TopKMode::TOPK_NSMALL>(true);
}

TEST(RowRoutines, PadAndUnPad) {
  UnPadTiling unpad;
  PadTiling widen, fill;
  const ge::Shape wide({kHeight, kPitch}), narrow({kHeight, kCounted});
  UnPadTilingFunc(wide, kScratch, 2, unpad);
  PadTilingFunc(narrow, narrow, kScratch, 2, widen);
  PadTilingFunc(wide, narrow, kScratch, 2, fill);
  const auto out = results_of([&](Locals& locals) {
    const auto x = locals.of<half>(counting(kCells));
    const auto packed = locals.empty<half>(kHeight * kCounted), moved = locals.empty<half>(kCells);
    UnPad(packed, x, {0, kPitch - kCounted}, unpad);
    Pad(moved, packed, {2, 3, -7}, locals.empty<uint8_t>(kScratch), widen);
    Pad(x, x, {0, 5, -1}, fill);
    return all(packed, moved, x);
  });
  EXPECT_EQ(out.at(0), counted(counting(kCells)));
  EXPECT_EQ(out[1],
            numbers(kCells, [](int i) { return i % kPitch < 2 || i % kPitch > 28 ? -7 : i - 2; }));
  EXPECT_EQ(out[2], numbers(kCells, [](int i) { return i % kPitch < kCounted ? i : -1; }));
}

TEST(RowRoutines, AMaskOfBytesSelects) {
  const Numbers mask = numbers(3 * 32, [](int i) { return i % 3 * (i % 50); });
  const auto out = results_of([&](Locals& locals) {
    const auto x = locals.of<float>(counting(3 * 16, 1));
    const auto flags = locals.of<uint8_t>(mask), tmp = locals.empty<uint8_t>(32);
    LocalTensor<float> y[2];
    for (LocalTensor<float>& each : y) each = locals.empty<float>(3 * 16);
    SelectWithBytesMask(y[0], x, -1, flags, tmp, {3, 16, 32});
    Select(y[1], -1, x, flags, tmp, SelectWithBytesMaskShapeInfo{3, 16, 32});
    return all(y[0], y[1]);
  });
  const Numbers set = columns_of(mask, 32, 16);
  EXPECT_EQ(out.at(0), numbers(48, [&](int i) { return set[i] != 0 ? -1 : i + 1; }));
  EXPECT_EQ(out[1], numbers(48, [&](int i) { return set[i] != 0 ? i + 1 : -1; }));
}

// counting(...) with these sizes, and its axes put in this order.
Numbers permuted(const std::vector<int>& sizes, const std::vector<int>& order) {
  return numbers(std::accumulate(sizes.begin(), sizes.end(), 1, std::multiplies()), [&](int i) {
    int place = 0;
    for (auto axis = order.rbegin(); axis != order.rend(); i /= sizes[*axis++]) {
      place += i % sizes[*axis] *
               std::accumulate(sizes.begin() + *axis + 1, sizes.end(), 1, std::multiplies());
    }
    return place;
  });
}

Numbers confused(TransposeType type, const std::vector<int64_t>& sizes) {
  const ge::Shape shape(sizes);
  ConfusionTransposeTiling tiling;
  GetConfusionTransposeTilingInfo(shape, kScratch, 2, static_cast<uint32_t>(type), tiling);
  return results_of([&](Locals& locals) {
           const auto y = locals.empty<int16_t>(shape.GetShapeSize());
           ConfusionTranspose(y, locals.of<int16_t>(counting(y.GetSize())), type, tiling);
           return all(y);
         })
      .at(0);
}

TEST(RowRoutines, ConfusionTransposePermutesTheAxesOfFractals) {
  using enum TransposeType;
  // The source's axes are B, N, the strips of a head, S, and the columns of a strip.
  const std::vector<int64_t> shape = {2, 3, 32, 32};
  const std::vector axes = {2, 3, 2, 32, 16};
  EXPECT_EQ(confused(TRANSPOSE_NZ2ND_0213, shape), permuted(axes, {0, 3, 1, 2, 4}));
  EXPECT_EQ(confused(TRANSPOSE_NZ2ND_012_WITHOUT_N, shape), permuted(axes, {0, 3, 1, 2, 4}));
  EXPECT_EQ(confused(TRANSPOSE_NZ2ND_012_WITH_N, shape), permuted(axes, {0, 1, 3, 2, 4}));
  EXPECT_EQ(confused(TRANSPOSE_NZ2NZ_012_WITH_N, shape), counting(6144));
  EXPECT_EQ(confused(TRANSPOSE_NZ2NZ_012_WITHOUT_N, shape), counting(6144));
  EXPECT_EQ(confused(TRANSPOSE_NZ2NZ_0213, {1, 32, 16, 32}),
            permuted({32, 2, 16, 16}, {2, 1, 0, 3}));
  EXPECT_EQ(confused(TRANSPOSE_ND2ND_ONLY, {16, 48}), permuted({16, 48}, {1, 0}));
}

}  // namespace
}  // namespace foothill::test::routines
