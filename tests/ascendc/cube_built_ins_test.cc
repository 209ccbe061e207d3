// The cube's built-in functions, against plain loops.
#include "support/cube_steps.h"

namespace foothill::test::cube {
namespace {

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
}  // namespace foothill::test::cube
