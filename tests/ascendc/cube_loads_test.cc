// The calls that fill L1 and L0, against plain loops.
#include "support/cube_steps.h"

namespace foothill::test::cube {
namespace {

TEST(LoadData, TransposesFractalsAndGoesDownwards) {
  const Problem problem = {16, 48, 32};
  const GlobalArray<half> a(problem.a);
  const GlobalArray<half> b(problem.b);
  const auto load = [&](CubeSteps& steps, bool reverses) {
    const auto l1 = steps.nz(b, 32, 48);
    const auto l0 = steps.buffer<half, TPosition::B2>(32 * 48);
    for (int j = 0; j < 3; ++j)
      LoadData(l0[j * 256], l1,
               LoadData2DParams(2 * j + (reverses ? 1 : 0), 2, 1, 0, 2, true, reverses));
    return std::pair(steps.left(a, 16, 32), l0);
  };
  EXPECT_EQ(product_from<float>(problem, [&](CubeSteps& steps) { return load(steps, false); }),
            problem.product());
  Problem swapped = problem;
  std::rotate(swapped.b.begin(), swapped.b.begin() + 16 * 48, swapped.b.end());
  EXPECT_EQ(product_from<float>(problem, [&](CubeSteps& steps) { return load(steps, true); }),
            swapped.product());
}

template <class T>
Numbers with_transposed_squares(const Problem& problem) {
  const auto [m, n, k] = std::tuple(problem.m, problem.n, problem.k);
  const GlobalArray<T> a(problem.a);
  const GlobalArray<T> b(problem.b);
  return product_from<SumOf<T>>(problem, [&, m = m, n = n, k = k](CubeSteps& steps) {
    constexpr int kSide = std::max(16, kLine<T>);
    // Each band of rows is a matrix of its own in L1, so that a square's fractals lie together.
    const auto l1 = steps.buffer<T, TPosition::B1>(k * n);
    DataCopy(l1, b.tensor(), Nd2NzParams(k / kSide, kSide, n, kSide * n, n, kSide, 1, kSide * n));
    const auto l0 = steps.buffer<T, TPosition::B2>(k * n);
    for (int band = 0; band < k / kSide; ++band) {
      LoadDataWithTranspose(
          l0[band * kSide * n], l1,
          {band * n / kSide, n / kSide, 1, kSide / 16 - 1, sizeof(T) == 4 ? n / 16 - 1 : 0});
    }
    return std::pair(steps.left(a, m, k), l0);
  });
}

TEST(LoadData, TransposesSquaresOfEachWidth) {
  const Problem problem = {16, 96, 64};
  EXPECT_EQ(with_transposed_squares<int8_t>(problem), problem.product());
  EXPECT_EQ(with_transposed_squares<half>(problem), problem.product());
  EXPECT_EQ(with_transposed_squares<float>(problem), problem.product());
}

TEST(LoadData, LaysOutAnImageForAConvolution) {
  constexpr int kHeight = 6, kWidth = 7, kChannels = 32, kDown = 6, kAcross = 4;
  const Numbers pixels = scattered(kHeight * kWidth * kChannels, 9);
  // A filter of 2 by 3, with a stride of 2 across and a dilation of 2 down. The padding is 5.
  Problem problem = {kDown * kAcross, 16, kChannels * 6};
  problem.a = numbers(problem.m * problem.k, [&](int i) {
    const int place = i / problem.k;
    const int tap = i % problem.k / 16 % 6;
    const int channel = i % problem.k / 96 * 16 + i % 16;
    const int y = place / kAcross + tap / 3 * 2 - 2;
    const int x = place % kAcross * 2 + tap % 3 - 1;
    return y < 0 || x < 0 || x >= kWidth ? 5 : pixels[(y * kWidth + x) * kChannels + channel];
  });
  const GlobalArray<half> image(pixels);
  const GlobalArray<half> filter(transposed(problem.b, problem.k, 16));
  for (const bool is_packed : {false, true}) {
    EXPECT_EQ(
        product_from<float>(
            problem,
            [&](CubeSteps& steps) {
              const uint8_t pads[] = {1, 1, 2, 0};
              const auto l1 = steps.nz(image, kHeight * kWidth, kChannels, kHeight * kWidth);
              const auto l0 = steps.buffer<half, TPosition::A2>(32 * problem.k);
              if (is_packed) {
                SetFmatrix(kHeight, kWidth, pads, FmatrixMode::FMATRIX_RIGHT);
                SetLoadDataPaddingValue(half(5));
                for (const uint64_t row : {0, 16}) {
                  LoadData(l0[row * problem.k], l1,
                           LoadData3DParamsV2Pro(kChannels, false, false, false, false, true,
                                                 problem.k | 16 << 16 | row << 48, 0x020102030102));
                }
              } else {
                LoadData(l0, l1,
                         LoadData3DParamsV2<half>(pads, kHeight, kWidth, kChannels, problem.k, 32,
                                                  0, 0, 2, 1, 3, 2, 1, 2, false, false, 5));
              }
              return std::pair(l0, steps.right(filter, 16, problem.k));
            }),
        problem.product());
  }
}

template <class T>
Numbers transposed_as_images(const Problem& problem) {
  const GlobalArray<T> a(transposed(problem.a, problem.m, problem.k));
  const GlobalArray<T> b(problem.b);
  const GlobalArray<float> c(problem.m * problem.n);
  on_cube([&](CubeSteps& steps) {
    const auto load = [&](const LocalTensor<T>& l0, const GlobalArray<T>& matrix, int columns) {
      const auto l1 = steps.nz(matrix, problem.k, columns);
      LoadData3DParamsV2<T> params;
      params.l1H = 1;
      params.l1W = padded(problem.k);
      params.channelSize = params.kExtension = padded(columns);
      params.mExtension = problem.k;
      params.enTranspose = true;
      PipeBarrier<PIPE_ALL>();
      LoadData(l0, l1, params);
      return l0;
    };
    const auto left = load(steps.buffer<T, TPosition::A2>(4096), a, problem.m);
    const auto right = load(steps.buffer<T, TPosition::B2>(4096), b, problem.n);
    const auto sums = steps.buffer<float, TPosition::CO1>(4096);
    MmadParams params(problem.m, problem.n, problem.k, 0, false, true);
    params.kDirectionAlign = true;
    Mmad(sums, left, right, params);
    CubeSteps::store(c, sums, problem);
  });
  return c.values();
}

TEST(LoadData, TransposesAMatrixAsAnImage) {
  const Problem problem = {35, 21, 20};
  EXPECT_EQ(transposed_as_images<half>(problem), problem.product());
  EXPECT_EQ(transposed_as_images<float>(problem), problem.product());
}

TEST(InitConstValue, CountsBlocksInL1AndFractalsInL0) {
  Numbers in_l1;
  Numbers in_l0;
  on_cube([&](CubeSteps& steps) {
    const auto l1 = steps.buffer<float, TPosition::A1>(40);
    const auto l0 = steps.buffer<half, TPosition::B2>(768);
    InitConstValue(l1, {1, 5, 0, 1});
    Fill(l0, {3, 1});
    PipeBarrier<PIPE_ALL>();
    InitConstValue(l1, {2, 2, 1, 7});
    create_cb_matrix(l0.GetPhyAddr(), 2 | 1 << 16 | uint64_t{1} << 32, half(7));
    in_l1 = values_of(l1);
    in_l0 = values_of(l0);
  });
  EXPECT_EQ(in_l1, numbers(40, [](int i) { return i / 8 == 2 ? 1 : 7; }));
  EXPECT_EQ(in_l0, numbers(768, [](int i) { return i / 256 == 1 ? 1 : 7; }));
}

TEST(NzCopies, PadWithZerosAndComeBack) {
  const GlobalArray<half> source(counting(2 * 128, 1));
  const GlobalArray<half> back(2 * 3 * 40);
  Numbers spread;
  on_cores(1, [&] {
    Locals locals;
    const auto nz = locals.filled<half>(512, -1);
    const auto sparse = locals.filled<half>(48, -1);
    DataCopy(nz, source.tensor(), Nd2NzParams(2, 3, 20, 128, 24, 4, 1, 256));
    DataCopy(sparse, source.tensor(), Nd2NzParams(1, 2, 16, 0, 24, 0, 2, 0));
    spread = values_of(sparse);
    DataCopy(back.tensor(), nz, Nz2NdParamsFull(2, 3, 32, 1, 4, 40, 120));
  });
  EXPECT_EQ(back.values(), numbers(240, [](int i) {
              return i % 40 < 20 ? i / 120 * 128 + i % 120 / 40 * 24 + i % 40 + 1 : 0;
            }));
  EXPECT_EQ(spread, numbers(48, [](int i) { return i < 16 ? i + 1 : i < 32 ? -1 : i - 7; }));
}

}  // namespace
}  // namespace foothill::test::cube
