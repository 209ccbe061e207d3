// Raw cube code against plain loops. Inputs are small whole numbers, so that every sum is exact.
#include <cmath>

#include "support/kernel_session.h"

namespace foothill::test {
namespace {

using namespace AscendC;

constexpr int padded(int size, int multiple = 16) {
  return (size + multiple - 1) / multiple * multiple;
}

template <class T>
constexpr int kLine = std::is_same_v<T, int4b_t> ? 64 : 32 / sizeof(T);

Numbers scattered(int count, int seed) {
  return numbers(count, [&](int i) { return (i * i * 7 + i * seed + i / 5) % 15 - 7; });
}

Numbers transposed(const Numbers& matrix, int rows, int columns) {
  return numbers(rows * columns, [&](int i) { return matrix[i % rows * columns + i / rows]; });
}

struct Problem {
  Numbers product() const {
    return numbers(m * n, [&](int i) {
      double sum = 0;
      for (int term = 0; term < k; ++term) sum += a[i / n * k + term] * b[term * n + i % n];
      return sum;
    });
  }

  int m;
  int n;
  int k;
  Numbers a = scattered(m * k, 3);
  Numbers b = scattered(k * n, 4);
};

// The steps of a product. Each waits for the last.
class CubeSteps {
 public:
  template <class T, TPosition position>
  LocalTensor<T> buffer(int count) {
    PipeBarrier<PIPE_ALL>();
    TBuf<position> made;
    pipe_.InitBuffer(made, count * sizeof(T));
    return made.template Get<T>();
  }

  template <class T>
  LocalTensor<T> nz(const GlobalArray<T>& matrix, int rows, int columns, int height = 0) {
    height = height > 0 ? height : padded(rows);
    const auto l1 = buffer<T, TPosition::A1>(height * padded(columns, std::max(16, kLine<T>)));
    DataCopy(l1, matrix.tensor(), Nd2NzParams(1, rows, columns, 0, columns, height, 1, 0));
    return l1;
  }

  template <class T>
  LocalTensor<T> left(const GlobalArray<T>& a, int m, int k) {
    const auto l1 = nz(a, m, k);
    const int pitch = padded(k, kLine<T>);
    const auto l0 = buffer<T, TPosition::A2>(padded(m) * pitch);
    for (int i = 0; i < padded(m) / 16; ++i)
      LoadData(l0[i * 16 * pitch], l1,
               LoadData2DParams(i, pitch / kLine<T>, padded(m) / 16, 0, 0, false, 0));
    return l0;
  }

  // From B's transpose, whose NZ is B's ZN.
  template <class T>
  LocalTensor<T> right(const GlobalArray<T>& b_transposed, int n, int k) {
    const auto l1 = nz(b_transposed, n, k);
    const int count = padded(n) * padded(k, kLine<T>);
    const auto l0 = buffer<T, TPosition::B2>(count);
    LoadData(l0, l1, LoadData2DParams(0, count / 16 / kLine<T>, 1, 0, 0, false, 0));
    return l0;
  }

  template <class Sum, class T>
  LocalTensor<Sum> multiply(const LocalTensor<T>& a, const LocalTensor<T>& b,
                            const Problem& problem) {
    const auto c = buffer<Sum, TPosition::CO1>(padded(problem.m) * padded(problem.n));
    Mmad(c, a, b, MmadParams(problem.m, problem.n, problem.k, 0, false, true));
    PipeBarrier<PIPE_ALL>();
    return c;
  }

  template <class Sum>
  static void store(const GlobalArray<Sum>& to, const LocalTensor<Sum>& c, const Problem& problem) {
    PipeBarrier<PIPE_ALL>();
    Fixpipe(to.tensor(), c,
            FixpipeParamsV220(problem.n, problem.m, padded(problem.m), problem.n, false));
  }

 private:
  TPipe pipe_;
};

template <class Body>
void on_cube(const Body& body) {
  on_cores(1, [&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
    CubeSteps steps;
    body(steps);
  });
}

template <class T>
using SumOf = std::conditional_t<std::is_integral_v<T>, int32_t, float>;

// Gives `finish` the product in L0C, and returns the `count` results that it stores.
template <class T, class Result = SumOf<T>, class Finish>
Numbers results_of(const Problem& problem, int count, const Finish& finish) {
  const GlobalArray<T> a(problem.a);
  const GlobalArray<T> b(transposed(problem.b, problem.k, problem.n));
  const GlobalArray<Result> results(count);
  on_cube([&](CubeSteps& steps) {
    const auto c = steps.multiply<SumOf<T>>(steps.left(a, problem.m, problem.k),
                                            steps.right(b, problem.n, problem.k), problem);
    finish(steps, results.tensor(), c);
  });
  return results.values();
}

template <class T>
Numbers product_of(const Problem& problem) {
  return results_of<T>(problem, problem.m * problem.n, [&](CubeSteps&, auto to, auto c) {
    Fixpipe(to, c, FixpipeParamsV220(problem.n, problem.m, padded(problem.m), problem.n, false));
  });
}

// `load` gives A and B in L0.
template <class Sum, class Load>
Numbers product_from(const Problem& problem, const Load& load) {
  const GlobalArray<Sum> c(problem.m * problem.n);
  on_cube([&](CubeSteps& steps) {
    const auto [a, b] = load(steps);
    CubeSteps::store(c, steps.multiply<Sum>(a, b, problem), problem);
  });
  return c.values();
}

// The matrix in strips of `width` columns.
Numbers in_strips(const Numbers& matrix, int rows, int columns, int width) {
  return numbers(rows * columns, [&](int i) {
    return matrix[i / width % rows * columns + i / (width * rows) * width + i % width];
  });
}

template <class Change>
Numbers changed(const Numbers& values, const Change& change) {
  return numbers(values.size(), [&](int i) { return change(values[i], i); });
}

uint64_t scale_word(float scale, int offset = 0, bool is_signed = false) {
  return std::bit_cast<uint32_t>(scale) | static_cast<uint64_t>(offset & 0x1FF) << 37 |
         static_cast<uint64_t>(is_signed) << 46;
}

TEST(Mmad, TakesEachTypeAndRaggedSizes) {
  for (const Problem& problem : {Problem{32, 48, 64}, Problem{19, 37, 45}, Problem{2, 1, 1}}) {
    EXPECT_EQ(product_of<half>(problem), problem.product());
    EXPECT_EQ(product_of<bfloat16_t>(problem), problem.product());
    EXPECT_EQ(product_of<float>(problem), problem.product());
    EXPECT_EQ(product_of<int8_t>(problem), problem.product());
  }
}

TEST(Mmad, TakesFourBitIntegers) {
  const Problem problem = {20, 18, 128};
  const auto packed = [](const Numbers& values) {
    return numbers(values.size() / 2, [&](int i) {
      return static_cast<int>(values[2 * i + 1]) * 16 + (static_cast<int>(values[2 * i]) & 0xF);
    });
  };
  const GlobalArray<int8_t> a(packed(problem.a));
  const GlobalArray<int8_t> b(packed(transposed(problem.b, 128, 18)));
  EXPECT_EQ(product_from<int32_t>(problem,
                                  [&](CubeSteps& steps) {
                                    return std::pair(
                                        steps.left(a, 20, 64).ReinterpretCast<int4b_t>(),
                                        steps.right(b, 18, 64).ReinterpretCast<int4b_t>());
                                  }),
            problem.product());
}

TEST(Mmad, ReadsASingleRowAsAPlainVector) {
  const Problem problem = {1, 20, 256};
  const GlobalArray<half> a(problem.a);
  const GlobalArray<half> b(transposed(problem.b, 256, 20));
  EXPECT_EQ(product_from<float>(problem,
                                [&](CubeSteps& steps) {
                                  const auto row = steps.buffer<half, TPosition::A2>(256);
                                  LoadData(row, a.tensor(),
                                           LoadData2DParams(0, 1, 1, 0, 0, false, 0));
                                  return std::pair(row, steps.right(b, 20, 256));
                                }),
            problem.product());
}

TEST(Mmad, AddsToABiasAndToEarlierSums) {
  const Problem problem = {18, 32, 16};
  const GlobalArray<half> a(problem.a);
  const GlobalArray<half> b(transposed(problem.b, 16, 32));
  const GlobalArray<half> narrow(counting(32, 100));
  const GlobalArray<float> wide(counting(32, 100));
  for (const bool widens : {false, true}) {
    const GlobalArray<float> c(18 * 32);
    on_cube([&](CubeSteps& steps) {
      const auto narrow_l1 = steps.nz(narrow, 1, 32, 1);
      const auto wide_l1 = steps.nz(wide, 1, 32, 1);
      const auto table = steps.buffer<float, TPosition::C2>(32);
      widens ? DataCopy(table, narrow_l1, {1, 1, 0, 0}) : DataCopy(table, wide_l1, 32);
      const auto left = steps.left(a, 18, 16);
      const auto right = steps.right(b, 32, 16);
      const auto sums = steps.buffer<float, TPosition::CO1>(32 * 32);
      widens ? Mmad(sums, left, right, table, {18, 32, 16, 0, false, false})
             : Mmad(sums, left, right, {18, 32, 16, 0, true, false});
      Mmad(sums, left, right, {18, 32, 16, true, 0, false, false, false});
      CubeSteps::store(c, sums, problem);
    });
    EXPECT_EQ(c.values(),
              changed(problem.product(), [](double sum, int i) { return 2 * sum + 100 + i % 32; }));
  }
}

TEST(Mmad, RoundsFloatsInHf32Mode) {
  const Problem problem = {2, 1, 1, {1 + 0x1p-12, 1 + 0x1p-11 + 0x1p-13}, {1}};
  const GlobalArray<float> a(problem.a);
  const GlobalArray<float> b(problem.b);
  const auto product = [&](bool is_on, bool ties_away) {
    return product_from<float>(problem, [&](CubeSteps& steps) {
      SetHF32Mode(is_on);
      SetHF32TransMode(ties_away);
      return std::pair(steps.left(a, 2, 1), steps.right(b, 1, 1));
    });
  };
  EXPECT_EQ(product(false, true), problem.a);
  EXPECT_EQ(product(true, false), (Numbers{1, 1 + 0x1p-11}));
  EXPECT_EQ(product(true, true), (Numbers{1 + 0x1p-11, 1 + 0x1p-11}));
}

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

TEST(Fixpipe, WritesStripsOfEachWidth) {
  const Problem problem = {20, 64, 8};
  const auto nz = [&](QuantMode_t mode, int strip_blocks, bool splits) {
    return [=]<class T, class Sum>(CubeSteps&, GlobalTensor<T> to, LocalTensor<Sum> c) {
      FixpipeParamsV220 params(64, 20, 32, strip_blocks, false, mode, scale_word(1, 0, true));
      params.isChannelSplit = splits;
      Fixpipe<T, Sum, CFG_NZ>(to, c, params);
    };
  };
  const Numbers product = problem.product();
  EXPECT_EQ(results_of<half>(problem, 1280, nz(NoQuant, 40, false)),
            in_strips(product, 20, 64, 16));
  EXPECT_EQ(results_of<half>(problem, 1280, nz(NoQuant, 20, true)), in_strips(product, 20, 64, 8));
  EXPECT_EQ((results_of<half, half>(problem, 1280, nz(F322F16, 20, false))),
            in_strips(product, 20, 64, 16));
  EXPECT_EQ((results_of<half, int8_t>(problem, 1280, nz(QF322B8_PRE, 20, false))),
            changed(in_strips(product, 20, 64, 32),
                    [](double sum, int) { return std::clamp(sum, -128.0, 127.0); }));
}

TEST(Fixpipe, RoundsRectifiesAndAddsAtomically) {
  const Problem tie = {2, 1, 2, {256, 1, 256, 3}, {1, 1}};
  EXPECT_EQ((results_of<half, bfloat16_t>(
                tie, 2,
                [](CubeSteps&, auto to, auto c) {
                  Fixpipe(to, c, FixpipeParamsV220(1, 2, 16, 1, false, F322BF16));
                })),
            (Numbers{256, 260}));

  const Problem problem = {5, 19, 32};
  EXPECT_EQ(results_of<int8_t>(problem, 95,
                               [](CubeSteps&, auto to, auto c) {
                                 Fixpipe(to, c, FixpipeParamsV220(19, 5, 16, 19, true));
                                 PipeBarrier<PIPE_FIX>();
                                 SetAtomicAdd<int32_t>();
                                 Fixpipe(to, c, FixpipeParamsV220(19, 5, 16, 19, false));
                                 SetAtomicNone();
                               }),
            changed(problem.product(), [](double sum, int) { return sum + std::max(sum, 0.0); }));
}

TEST(Fixpipe, ScalesByOneWordOrByOneForEachColumn) {
  const Problem problem = {6, 32, 8};
  const Numbers product = problem.product();
  const auto once = [](QuantMode_t mode, uint64_t word) {
    return [=](CubeSteps&, auto to, auto c) {
      Fixpipe(to, c, FixpipeParamsV220(32, 6, 16, 32, false, mode, word));
    };
  };
  // The scale's low 13 bits do not count.
  EXPECT_EQ((results_of<int8_t, half>(problem, 192, once(DEQF16, scale_word(0.25F) | 0x1FFF))),
            changed(product, [](double sum, int) { return sum / 4; }));
  EXPECT_EQ((results_of<int8_t, uint8_t>(problem, 192, once(REQ8, scale_word(1.5F, -3)))),
            changed(product, [](double sum, int) {
              return std::clamp(std::nearbyint(sum * 1.5) - 3, 0.0, 255.0);
            }));

  const GlobalArray<uint64_t> words(numbers(32, [](int i) { return scale_word(i % 3 + 1); }));
  for (const bool uses_settings : {false, true}) {
    EXPECT_EQ((results_of<int8_t, half>(
                  problem, 192,
                  [&](CubeSteps& steps, auto to, auto c) {
                    const auto l1 = steps.nz(words, 1, 32, 1);
                    const auto table = steps.buffer<uint64_t, TPosition::C2PIPE2GM>(32);
                    if (!uses_settings)
                      return Fixpipe(to, c, l1, FixpipeParamsV220(32, 6, 16, 32, false, VDEQF16));
                    DataCopy(table, l1, {1, 2, 0, 0});
                    SetFixPipeConfig(table);
                    SetFixpipeNz2ndFlag(1, 0, 0);
                    DataCopy(to, c, DataCopyCO12DstParams(32, 6, 32, 16, VDEQF16, 0, false, true));
                  })),
              changed(product, [](double sum, int i) { return sum * (i % 32 % 3 + 1); }));
  }
}

TEST(Fixpipe, StoresSeveralMatricesAndTakesTheOlderParams) {
  const Problem problem = {32, 48, 16};
  const Numbers product = problem.product();
  EXPECT_EQ(results_of<half>(
                problem, 1536,
                [](CubeSteps&, auto to, auto c) {
                  Fixpipe(to, c, FixpipeParamsV220(16, 32, 32, 48, false, NoQuant, 0, 3, 2, 16, 0));
                }),
            product);
  for (const bool is_row_major : {false, true}) {
    EXPECT_EQ(results_of<half>(problem, 1536,
                               [&](CubeSteps&, auto to, auto c) {
                                 FixpipeParams<float> params(3, 64, 0, is_row_major ? 48 : 0);
                                 params.nz2ndParams = {is_row_major, 1, 0, 0, 48};
                                 Fixpipe(to, c, params);
                               }),
              is_row_major ? product : in_strips(product, 32, 48, 16));
  }
}

TEST(Fixpipe, WritesToL1) {
  const Problem problem = {16, 32, 8};
  EXPECT_EQ((results_of<half, half>(problem, 512,
                                    [](CubeSteps& steps, auto to, auto c) {
                                      const auto l1 = steps.buffer<half, TPosition::B1>(512);
                                      Fixpipe<half, float, CFG_NZ>(
                                          l1, c, FixpipeParamsV220(32, 16, 16, 16, false, F322F16));
                                      PipeBarrier<PIPE_ALL>();
                                      DataCopy(to, l1, 512);
                                    })),
            in_strips(problem.product(), 16, 32, 16));
}

TEST(CubeBuiltIns, TakeOffsetsAsPointers) {
  const Problem problem = {16, 32, 32};
  const GlobalArray<half> a(problem.a);
  const GlobalArray<half> b(problem.b);
  const GlobalArray<float> bias(counting(32));
  const GlobalArray<half> c(512);
  on_cube([&](CubeSteps&) {
    const auto at = [](uintptr_t offset) { return reinterpret_cast<half*>(offset); };
    auto* sums = reinterpret_cast<float*>(1024);
    copy_gm_to_cbuf_multi_nd2nz_b16(at(0), a.data(), 0, 1, 16, 32, 0, 32, 16, 1, 0);
    copy_gm_to_cbuf_multi_nd2nz_b16(at(1024), b.data(), 0, 1, 32, 32, 0, 32, 32, 1, 0);
    copy_gm_to_cbuf(at(4096), bias.data(), 0, 1, 4, 0, 0, PAD_NONE);
    pipe_barrier(PIPE_ALL);
    set_fmatrix(16 | 1 << 16);
    set_padding(0);
    img2colv2_cbuf_to_ca(at(0), at(0), 32, 16, 0, 0, 1, 1, 1, 1, 1, 1, false, false, false, false,
                         32);
    load_cbuf_to_cb(at(0), at(1024), 0, 2, 2, 0, 0, true, addr_cal_mode_t::inc);
    load_cbuf_to_cb_transpose(at(1024), at(1024), 1, 2, 2, 0, addr_cal_mode_t::inc, 0);
    copy_cbuf_to_bt(0, at(4096), false, 1, 2, 0, 0);
    pipe_barrier(PIPE_ALL);
    mad(sums, at(0), at(0), 16, 32, 32, 3, false, true, false);
    set_nd_para(1);
    copy_matrix_cc_to_gm(c.data(), sums, 0, 32, 16, 32, 16, 3, F322F16, 0, false, true);
  });
  EXPECT_EQ(c.values(), changed(problem.product(), [](double sum, int i) { return sum + i % 32; }));
}

TEST(Fixpipe, WithNoColumnsReadsNoScales) {
  const GlobalArray<int8_t> results(Numbers(32, 5));
  on_cube([&](CubeSteps& steps) {
    Fixpipe(results.tensor(), steps.buffer<int32_t, TPosition::CO1>(256),
            steps.buffer<uint64_t, TPosition::A1>(16),
            FixpipeParamsV220(0, 1, 16, 16, false, VREQ8));
  });
  EXPECT_EQ(results.values(), Numbers(32, 5));
}

TEST(Fixpipe, TakesOneScaleFromASetting) {
  const Problem problem = {16, 16, 8};
  for (const bool is_built_in : {false, true}) {
    const auto store = [&](CubeSteps& steps, auto to, auto c) {
      SetMMLayoutTransform(true);
      if (!is_built_in) {
        SetFixpipePreQuantFlag(scale_word(0.5F));
        return DataCopy(to, c, DataCopyCO12DstParams(16, 16, 16, 16, DEQF16, 0, false, false));
      }
      half* const l1 = steps.buffer<half, TPosition::A1>(256).GetPhyAddr();
      set_quant_pre(scale_word(0.5F));
      copy_matrix_cc_to_cbuf(l1, c.GetPhyAddr(), 0, 16, 16, 16, 16, 0, DEQF16, 0, false, false);
      pipe_barrier(PIPE_ALL);
      copy_cbuf_to_gm(to.GetPhyAddr(), l1, 0, 1, 16, 0, 0);
    };
    EXPECT_EQ((results_of<int8_t, half>(problem, 256, store)),
              changed(problem.product(), [](double sum, int) { return sum / 2; }));
  }
}

TEST(CubeBuiltIns, CopyEachWidthToStrips) {
  const auto check = [](auto zero, auto* copy) {
    using T = decltype(zero);
    constexpr int kColumns = 2 * kLine<T>;
    const Numbers matrix = scattered(3 * kColumns, 1);
    const GlobalArray<T> from(matrix);
    const GlobalArray<T> to(matrix.size());
    on_cube([&](CubeSteps&) {
      copy(from.data(), kColumns);
      pipe_barrier(PIPE_ALL);
      copy_cbuf_to_gm(to.data(), static_cast<T*>(nullptr), 0, 1, 6, 0, 0);
    });
    EXPECT_EQ(to.values(), in_strips(matrix, 3, kColumns, kLine<T>));
  };
  check(
      int8_t{}, +[](const void* from, int columns) {
        copy_gm_to_cbuf_multi_nd2nz_b8(nullptr, from, 0, 1, 3, columns, 0, columns, 3, 1, 0);
      });
  check(
      float{}, +[](const void* from, int columns) {
        copy_gm_to_cbuf_multi_nd2nz_b32s(nullptr, from, 0, 1, 3, columns, 0, columns, 3, 1, 0);
      });
}

// One fractal of each factor, which comes straight from global memory or is a constant.
TEST(CubeBuiltIns, FillAndLoadL0Directly) {
  constexpr uint64_t kOneFractal = 1 | 1 << 16;
  const Problem problem = {16, 16, 16};
  const GlobalArray<half> a(problem.a);
  const GlobalArray<half> b(transposed(problem.b, 16, 16));
  const auto product = [&](const auto& load) {
    return product_from<float>(problem, [&](CubeSteps& steps) {
      const auto left = steps.buffer<half, TPosition::A2>(256);
      const auto right = steps.buffer<half, TPosition::B2>(256);
      load(left.GetPhyAddr(), right.GetPhyAddr());
      return std::pair(left, right);
    });
  };
  half* const l1 = nullptr;
  EXPECT_EQ(product([&](half* left, half* right) {
              load_gm_to_ca(left, a.data(), 0, 1, 1, 0, 0);
              create_cb_matrix(right, kOneFractal, half(2));
            }),
            (Problem{16, 16, 16, problem.a, Numbers(256, 2)}.product()));
  EXPECT_EQ(product([&](half* left, half* right) {
              create_ca_matrix(left, kOneFractal, half(3));
              load_gm_to_cb(right, b.data(), 0, 1, 1, 0, 0);
            }),
            (Problem{16, 16, 16, Numbers(256, 3), problem.b}.product()));
  EXPECT_EQ(product([&](half* left, half* right) {
              load_gm_to_cbuf(l1, a.data(), 0, 1, 1, 0, 0);
              half* const constant = reinterpret_cast<half*>(512);
              create_cbuf_matrix(constant, 1 | 16 << 16, half(-1));
              pipe_barrier(PIPE_ALL);
              load_cbuf_to_ca_transpose(left, l1, 0, 1, 1, 0, addr_cal_mode_t::inc, 0);
              load_cbuf_to_cb(right, constant, 0, 1, 1, 0, 0, false);
            }),
            (Problem{16, 16, 16, transposed(problem.a, 16, 16), Numbers(256, -1)}.product()));
  EXPECT_EQ(product([&](half* left, half* right) {
              half* const image = reinterpret_cast<half*>(512);
              load_gm_to_cbuf(l1, a.data(), 0, 1, 1, 0, 0);
              load_gm_to_cbuf(image, b.data(), 0, 1, 1, 0, 0);
              pipe_barrier(PIPE_ALL);
              load_cbuf_to_ca(left, l1, 0, 1, 1, 0, 0, false);
              set_fmatrix_b(16 | 1 << 16);
              img2colv2_cbuf_to_cb(right, image, 16, 16, 0, 0, 1, 1, 1, 1, 1, 1, false, false,
                                   false, true, 16);
            }),
            (Problem{16, 16, 16, problem.a, transposed(problem.b, 16, 16)}.product()));
}

TEST(CubeBuiltIns, MultiplyFourBitIntegersAndScaleEachColumn) {
  const GlobalArray<int8_t> a(Numbers(512, 0x2F));  // -1 and 2.
  const GlobalArray<int8_t> b(Numbers(512, 0x31));  // 1 and 3.
  const GlobalArray<uint64_t> words(numbers(16, [](int i) { return scale_word(i); }));
  const GlobalArray<half> c(256);
  on_cube([&](CubeSteps& steps) {
    const auto left = steps.left(a, 16, 32);
    const auto right = steps.right(b, 16, 32);
    const auto l1 = steps.nz(words, 1, 16, 1);
    const auto table = steps.buffer<uint64_t, TPosition::C2PIPE2GM>(16);
    const auto sums = steps.buffer<int32_t, TPosition::CO1>(256);
    copy_cbuf_to_fbuf(table.GetPhyAddr(), l1.GetPhyAddr(), 1, 1, 0, 0);
    mad_s4(sums.GetPhyAddr(), left.GetPhyAddr(), right.GetPhyAddr(), 16, 64, 16, 0, false, false,
           true);
    pipe_barrier(PIPE_ALL);
    SetFixPipeConfig(table);
    DataCopy(c.tensor(), sums, DataCopyCO12DstParams(16, 16, 16, 16, VDEQF16, 0, false, false));
  });
  EXPECT_EQ(c.values(), numbers(256, [](int i) { return 32 * (-1 + 6) * (i % 16); }));
}

}  // namespace
}  // namespace foothill::test
