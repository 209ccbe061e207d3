
#include "support/kernel_checks.h"

namespace foothill::test {
namespace {

using namespace AscendC;

TEST(Transposes, OfASquareAndOfImages) {
  with_locals([](Locals& locals) {
    const auto h = locals.of<half>(counting(256));
    Transpose(h, h);
    EXPECT_EQ(values_of(h), numbers(256, [](int i) { return i % 16 * 16 + i / 16; }));

    const auto a = locals.of<float>(counting(48));
    const auto c = locals.empty<float>(48);
    const auto tmp = locals.empty<uint8_t>(32);
    Transpose(c, a, tmp, {2, 3, 2, 4, TransposeType::TRANSPOSE_NCHW2NHWC});
    EXPECT_EQ(values_of(c),
              numbers(48, [](int i) { return i / 24 * 24 + i % 3 * 8 + i % 24 / 3; }));
    Transpose(a, c, tmp, {2, 3, 2, 4, TransposeType::TRANSPOSE_NHWC2NCHW});
    EXPECT_EQ(values_of(a), counting(48));
  });
}

TEST(Transposes, OfListsOfBlocks) {
  with_locals([](Locals& locals) {
    // 16 rows of 32 become 32 rows of 16, in two repeats.
    const auto h = locals.of<half>(counting(512));
    const auto g = locals.empty<half>(512);
    LocalTensor<half> to[16];
    LocalTensor<half> from[16];
    for (int i = 0; i < 16; ++i) {
      to[i] = g[16 * i];
      from[i] = h[32 * i];
    }
    TransDataTo5HD(to, from, {false, false, 2, 16, 1});
    EXPECT_EQ(values_of(g), numbers(512, [](int i) { return i % 16 * 32 + i / 16; }));

    // 16 rows of 8 become 8 rows of 16.
    const auto a = locals.of<float>(counting(128));
    const auto c = locals.empty<float>(128);
    std::vector<uint64_t> addresses[2];
    for (int i = 0; i < 16; ++i) {
      addresses[0].push_back(reinterpret_cast<uint64_t>(c.GetPhyAddr(8 * i)));
      addresses[1].push_back(reinterpret_cast<uint64_t>(a.GetPhyAddr(8 * i)));
    }
    TransDataTo5HD<float>(addresses[0].data(), addresses[1].data(), {});
    const Numbers transposed = numbers(128, [](int i) { return i % 16 * 8 + i / 16; });
    EXPECT_EQ(values_of(c), transposed);
    Duplicate(c, 0, 128);
    TransDataTo5HD<float>(locals.of<uint64_t>(addresses[0]), locals.of<uint64_t>(addresses[1]), {});
    EXPECT_EQ(values_of(c), transposed);

    // The upper halves of the source go to the lower halves of the destination.
    const auto bytes = locals.of<uint8_t>(numbers(512, [](int i) { return i % 251; }));
    const auto moved = locals.filled<uint8_t>(512, 255);
    uint8_t* pointers[2][16];
    for (int i = 0; i < 16; ++i) {
      pointers[0][i] = moved.GetPhyAddr(32 * i);
      pointers[1][i] = bytes.GetPhyAddr(32 * i);
    }
    TransDataTo5HDImpl(pointers[0], pointers[1], {false, true, 1, 0, 0});
    EXPECT_EQ(values_of(moved), numbers(512, [](int i) {
                return i % 32 < 16 ? (i % 32 * 32 + 16 + i / 32) % 251 : 255;
              }));
  });
}

TEST(Transposes, GatherbCopiesBlocksAndCopyTakesACount) {
  with_locals([](Locals& locals) {
    const auto a = locals.of<uint32_t>(counting(128));
    const auto c = locals.empty<uint32_t>(128);
    Gatherb(c, a, locals.of<uint32_t>(numbers(16, [](int i) { return 32 * (15 - i); })), 2, {1, 8});
    EXPECT_EQ(values_of(c), numbers(128, [](int i) { return (15 - i / 8) * 8 + i % 8; }));
    Copy(c, a, 3);
    EXPECT_EQ(values_of(c, 4), (Numbers{0, 1, 2, 123}));
  });
}

TEST(Transposes, ScatterPlacesElementsByByteOffsets) {
  Numbers found;
  const auto kernel = [&] {
    Locals locals;
    const auto c = locals.filled<float>(8, -1);
    Scatter(c, locals.of<float>(Numbers{5, 6, 7}), locals.of<uint32_t>(Numbers{12, 0, 20}), 4, 3);
    found = values_of(c);
  };
  testing::internal::CaptureStderr();
  ICPU_RUN_KF(kernel, 1);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("is thought not to have this call"),
            std::string::npos);
  EXPECT_EQ(found, (Numbers{-1, 6, -1, -1, 5, -1, 7, -1}));
}

}  // namespace
}  // namespace foothill::test
