// Fixpipe against plain loops.
#include "support/cube_steps.h"

namespace foothill::test::cube {
namespace {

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

}  // namespace
}  // namespace foothill::test::cube
