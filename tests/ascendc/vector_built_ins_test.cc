#include <bit>
#include <cmath>

#include "support/kernel_checks.h"

namespace foothill::test {
namespace {

using namespace AscendC;

TEST(VectorBuiltins, EachHasItsCallsFormula) {
  with_locals([](Locals& locals) {
    const auto x = [](int i) { return (i % 9 - 4) / 2.0; };
    const auto y = [](int i) { return i % 5 + 1.0; };
    const auto result = locals.empty<float>(128);
    float* a = locals.of<float>(numbers(128, x)).GetPhyAddr();
    float* b = locals.of<float>(numbers(128, y)).GetPhyAddr();
    float* c = result.GetPhyAddr();
    const auto expect = [&](const char* name, double (*formula)(double, double)) {
      const Numbers found = values_of(result);
      for (int i = 0; i < 128; ++i) EXPECT_FLOAT_EQ(found[i], formula(x(i), y(i))) << name;
    };
#define CHECK_CALL(call, formula)  \
  vector_dup(c, 3, 2, 1, 1, 8, 8); \
  call;                            \
  expect(#call,                    \
         []([[maybe_unused]] double p, [[maybe_unused]] double q) -> double { return formula; })
#define CHECK_BINARY(name, formula) CHECK_CALL(name(c, a, b, 2, 1, 1, 1, 8, 8, 8), formula)
#define CHECK_SCALAR(name, formula) CHECK_CALL(name(c, a, 0.5F, 2, 1, 1, 8, 8), formula)
    CHECK_CALL(vabs(c, a, 2, 1, 1, 8, 8), std::abs(p));
    CHECK_CALL(vexp(c, a, 2, 1, 1, 8, 8), std::exp(p));
    CHECK_CALL(vln(c, b, 2, 1, 1, 8, 8), std::log(q));
    CHECK_CALL(vsqrt(c, b, 2, 1, 1, 8, 8), std::sqrt(q));
    CHECK_CALL(vrelu(c, a, 2, 1, 1, 8, 8), std::max(p, 0.0));
    CHECK_CALL(vcopy(c, a, 2, 1, 1, 8, 8), p);
    CHECK_BINARY(vadd, p + q);
    CHECK_BINARY(vsub, p - q);
    CHECK_BINARY(vmul, p * q);
    CHECK_BINARY(vdiv, p / q);
    CHECK_BINARY(vmax, std::max(p, q));
    CHECK_BINARY(vmin, std::min(p, q));
    CHECK_BINARY(vaddrelu, std::max(p + q, 0.0));
    CHECK_BINARY(vsubrelu, std::max(p - q, 0.0));
    CHECK_BINARY(vmla, 3 + p * q);
    CHECK_BINARY(vmadd, 3 * p + q);
    CHECK_BINARY(vmaddrelu, std::max(3 * p + q, 0.0));
    CHECK_SCALAR(vadds, p + 0.5);
    CHECK_SCALAR(vmuls, p / 2);
    CHECK_SCALAR(vmaxs, std::max(p, 0.5));
    CHECK_SCALAR(vmins, std::min(p, 0.5));
    CHECK_SCALAR(vlrelu, std::max(p, p / 2));
    CHECK_SCALAR(vaxpy, 3 + p / 2);
#undef CHECK_CALL
#undef CHECK_BINARY
#undef CHECK_SCALAR
  });
}

TEST(VectorBuiltins, FollowTheCoresMaskAndTheirStrides) {
  with_locals([](Locals& locals) {
    const auto result = locals.filled<float>(128, -1);
    float* a = locals.of<float>(counting(256)).GetPhyAddr();
    float* c = result.GetPhyAddr();
    set_vector_mask(0, 0x3FF);
    vadd(c, a, a + 8, 2, 1, 2, 0, 8, 16, 1);
    EXPECT_EQ(values_of(result), numbers(128, [](int i) {
                const int lane = i % 64;
                return lane < 10
                           ? (i / 64 * 128 + lane / 8 * 16 + lane % 8) + (8 + i / 64 * 8 + lane % 8)
                           : -1;
              }));
    set_mask_count();
    set_vector_mask(0, 70);
    vector_dup(c, 2, 1, 1, 1, 8, 8);
    set_mask_norm();
    set_vector_mask(-1, -1);
    EXPECT_EQ(values_of(result[64], 8), (Numbers{2, 2, 2, 2, 2, 2, 156, 158}));
  });
}

TEST(VectorBuiltins, IntegersAndConversions) {
  with_locals([](Locals& locals) {
    set_vector_mask(0, 0xF);
    float* a = locals.of<float>(Numbers{-2.5, -0.25, 1.5, 2.5}).GetPhyAddr();
    const auto whole = locals.empty<int16_t>(4);
    int16_t* w = whole.GetPhyAddr();
#define CHECK_CALL(call, ...) \
  call;                       \
  EXPECT_EQ(values_of(whole), (Numbers{__VA_ARGS__}))
    CHECK_CALL(vconv_f322s16r(w, a, 1, 1, 1, 4, 8), -2, 0, 2, 2);
    CHECK_CALL(vconv_f322s16f(w, a, 1, 1, 1, 4, 8), -3, -1, 1, 2);
    CHECK_CALL(vconv_f322s16c(w, a, 1, 1, 1, 4, 8), -2, 0, 2, 3);
    CHECK_CALL(vconv_f322s16z(w, a, 1, 1, 1, 4, 8), -2, 0, 1, 2);
    CHECK_CALL(vconv_f322s16a(w, a, 1, 1, 1, 4, 8), -3, 0, 2, 3);
    CHECK_CALL(vshl(w, w, 2, 1, 1, 1, 8, 8), -12, 0, 8, 12);
    CHECK_CALL(vshr(w, w, 3, 1, 1, 1, 8, 8, true), -1, 0, 1, 2);
    CHECK_CALL(vnot(w, w, 1, 1, 1, 8, 8), 0, -1, -2, -3);
    int16_t* six = locals.filled<int16_t>(4, 6).GetPhyAddr();
    CHECK_CALL(vand(w, w, six, 1, 1, 1, 1, 8, 8, 8), 0, 6, 6, 4);
    CHECK_CALL(vshr(w, w, 2, 1, 1, 1, 8, 8), 0, 1, 1, 1);
    CHECK_CALL(vor(w, w, six, 1, 1, 1, 1, 8, 8, 8), 6, 7, 7, 7);
#undef CHECK_CALL
    half* h = locals.empty<half>(4).GetPhyAddr();
    const auto back = locals.empty<float>(4);
    void* nibbles = locals.empty<uint8_t>(2).GetPhyAddr();
    vconv_f322f16(h, a, 1, 1, 1, 4, 8);
    vconv_f162s4z(nibbles, h, 1, 1, 1, 2, 8);
    vconv_s42f16(h, nibbles, 1, 1, 1, 8, 2);
    vconv_f162f32(back.GetPhyAddr(), h, 1, 1, 1, 8, 4);
    EXPECT_EQ(values_of(back), (Numbers{-2, 0, 1, 2}));
    set_deqscale(0.25);
    vconv_deq(h, locals.of<int32_t>(Numbers{-8, 1, 2, 40}).GetPhyAddr(), 1, 1, 1, 4, 8);
    vconv_f162f32(back.GetPhyAddr(), h, 1, 1, 1, 8, 4);
    EXPECT_EQ(values_of(back), (Numbers{-2, 0.25, 0.5, 10}));
  });
}

TEST(VectorBuiltins, ReduceAndSpread) {
  with_locals([](Locals& locals) {
    const auto result = locals.empty<float>(64);
    float* a = locals.of<float>(counting(128)).GetPhyAddr();
    float* c = result.GetPhyAddr();
    vcadd(c, a, 2, 1, 1, 8, false);
    EXPECT_EQ(values_of(result, 2), (Numbers{2016, 6112}));
    vcadd(c, a + 64, 1, 1, 1, 8, true);
    EXPECT_EQ(values_of(result, 1), (Numbers{2016}));
    EXPECT_EQ(get_acc_val(), std::bit_cast<uint32_t>(6112.0F));
    vcmax(c, a, 2, 1, 1, 8, ONLY_VALUE);
    EXPECT_EQ(values_of(result, 2), (Numbers{63, 127}));
    EXPECT_EQ(get_max_min_cnt(), int64_t{127} << 32 | std::bit_cast<uint32_t>(127.0F));
    vcmin(c, a + 8, 1, 1, 1, 8, VALUE_INDEX);
    EXPECT_EQ(values_of(result, 2), (Numbers{8, 0}));
    vcgadd(c, a, 1, 1, 1, 8);
    EXPECT_EQ(values_of(result, 8), numbers(8, [](int i) { return 64 * i + 28; }));
    vcgmax(c, a, 1, 1, 1, 8);
    EXPECT_EQ(values_of(result, 8), numbers(8, [](int i) { return 8 * i + 7; }));
    vcgmin(c, a, 1, 1, 2, 8);
    EXPECT_EQ(values_of(result, 8), numbers(8, [](int i) { return 16 * i; }));
    vcpadd(c, a, 1, 1, 1, 8);
    EXPECT_EQ(values_of(result, 32), numbers(32, [](int i) { return 4 * i + 1; }));
    vbrcb(c, a, 1, 8, 1);
    EXPECT_EQ(values_of(result), numbers(64, [](int i) { return i / 8; }));
    vbitsort(c, a, locals.of<uint32_t>(counting(32)).GetPhyAddr(), 1);
    EXPECT_EQ(values_of(result)[2], 30);
    const auto square = locals.of<uint16_t>(counting(256));
    vtranspose(square.GetPhyAddr(), square.GetPhyAddr());
    EXPECT_EQ(values_of(square, 3), (Numbers{0, 16, 32}));
  });
}

TEST(VectorBuiltins, GatherAndCompact) {
  with_locals([](Locals& locals) {
    const auto result = locals.empty<uint32_t>(64);
    uint32_t* a = locals.of<uint32_t>(counting(128)).GetPhyAddr();
    uint32_t* c = result.GetPhyAddr();
    uint32_t* offsets =
        locals.of<uint32_t>(numbers(64, [](int i) { return i % 2 * 64; })).GetPhyAddr();
    vgather(c, offsets, reinterpret_cast<uint64_t>(a + 8), 8, 1);
    EXPECT_EQ(values_of(result), numbers(64, [](int i) { return 8 + i % 2 * 16; }));
    vgatherb(c, offsets, reinterpret_cast<uint64_t>(a), 8, 1, 1);
    EXPECT_EQ(values_of(result), numbers(64, [](int i) { return i / 8 % 2 * 16 + i % 8; }));
    vreducev2(c, a, nullptr, 2, 1, 2, 8, 0);
    EXPECT_EQ(values_of(result), numbers(64, [](int i) { return 2 * i + 1; }));
    set_mask_count();
    set_vector_mask(0, 5);
    vreducev2(c, a, locals.filled<uint32_t>(1, 0b110110).GetPhyAddr(), 1, 1, 0, 8, 0);
    EXPECT_EQ(get_rsvd_cnt(), 3);
    EXPECT_EQ(values_of(result, 4), (Numbers{1, 2, 4, 7}));
  });
}

TEST(VectorBuiltins, CompareAndSelect) {
  with_locals([](Locals& locals) {
    const auto result = locals.empty<float>(64);
    const auto bits = locals.empty<uint8_t>(16);
    float* a = locals.of<float>(counting(64)).GetPhyAddr();
    float* b = locals.filled<float>(64, 2).GetPhyAddr();
    vcmpv_le(bits.GetPhyAddr(), a, b, 1, 1, 1, 1, 8, 8, 8);
    EXPECT_EQ(values_of(bits, 2), (Numbers{0b111, 0}));
    vcmpvs_ne(bits.GetPhyAddr(), a, 1, 1, 1, 1, 8, 8);
    set_cmpmask(b);
    vsel(result.GetPhyAddr(), a, bits.GetPhyAddr(), 1, 1, 1, 1, 8, 8, 8, 1);
    EXPECT_EQ(values_of(result, 4), (Numbers{0, 2, 2, 3}));
    vcmp_gt(a, b, 1, 1, 1, 1, 8, 8, 8);
    vsel(result.GetPhyAddr(), b, a, 1, 1, 1, 1, 8, 8, 8);
    EXPECT_EQ(values_of(result, 5), (Numbers{0, 1, 2, 2, 2}));
    get_cmpmask(bits.GetPhyAddr());
    EXPECT_EQ(values_of(bits, 2), (Numbers{0b11111000, 255}));
  });
}

}  // namespace
}  // namespace foothill::test
