#include "support/session_950.h"
// The header above chooses the chip.
#include <cmath>

namespace foothill::test {
namespace {

using namespace AscendC;

template <class Body>
__simt_vf__ LAUNCH_BOUND(1024) void store_result(double* out, const Body* body) {
  const uint32_t thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[thread] = (*body)(static_cast<int>(thread));
}

// What body(thread) gives in each thread of one core.
template <class Body>
Numbers from_threads(Simt::Dim3 shape, const Body& body) {
  const GlobalArray<double> out(Numbers(shape.x * shape.y * shape.z, -1));
  on_cores(1, [&] { Simt::VF_CALL<store_result<Body>>(shape, out.data(), &body); });
  return out.values();
}

#define EXPECT_THREADS(count, call, formula)                                   \
  EXPECT_EQ(from_threads(count, [&]([[maybe_unused]] int i) { return call; }), \
            numbers(count, [&]([[maybe_unused]] int i) { return formula; }))

TEST(Threads, KnowTheirPlaces) {
  EXPECT_EQ(from_threads({5, 3, 2},
                         [](int) {
                           return Simt::GetThreadIdx() + 10 * Simt::GetThreadIdx<1>() +
                                  100 * Simt::GetThreadIdx<2>() + 1000 * Simt::GetThreadNum<1>();
                         }),
            numbers(30, [](int i) { return i % 5 + 10 * (i / 5 % 3) + 100 * (i / 15) + 3000; }));
}

__simt_vf__ void count_blocks(int32_t* totals) {
  asc_atomic_add(totals + blockIdx.x, 1);
  Simt::AtomicAdd(totals + gridDim.x, Simt::GetBlockIdx());
}

TEST(Threads, RunOnEachCore) {
  const GlobalArray<int32_t> totals(4);
  on_cores(3, [&] { asc_vf_call<count_blocks>(dim3(2048), totals.data()); });
  EXPECT_EQ(totals.values(), (Numbers{2048, 2048, 2048, 3 * 2048}));
}

// 40 threads are a whole warp and a short one.
TEST(Threads, ReduceAndVoteInWarps) {
  EXPECT_THREADS(40, Simt::WarpReduceAddSync(i * 0.5F), i < 32 ? 248 : 142);
  EXPECT_THREADS(40, Simt::WarpReduceMaxSync(-i), i < 32 ? 0 : -32);
  EXPECT_THREADS(40, asc_reduce_min(half(50 - i)), i < 32 ? 19 : 11);
  EXPECT_THREADS(40, i % 8 == 0 ? Simt::WarpReduceAddSync(1) : 0, i % 8 != 0 ? 0 : i < 32 ? 4 : 1);
  EXPECT_THREADS(40, Simt::WarpBallotSync(i % 4 == 1), i < 32 ? 0x2222'2222 : 0x22);
  EXPECT_THREADS(40, Simt::WarpAllSync(i != 35), i < 32);
  EXPECT_THREADS(40, Simt::WarpAnySync(i == 35), i >= 32);
  EXPECT_THREADS(40, Simt::WarpActiveMask(), i < 32 ? UINT32_MAX : 0xFF);
}

TEST(Threads, ShuffleWithinAWidth) {
  EXPECT_THREADS(64, Simt::WarpShflSync(i, 3), i / 32 * 32 + 3);
  EXPECT_THREADS(64, Simt::WarpShflSync(i * 1.5F, i + 1, 8), 1.5 * (i - i % 8 + (i + 1) % 8));
  EXPECT_THREADS(64, Simt::WarpShflUpSync(i, 2, 16), i % 16 < 2 ? i : i - 2);
  EXPECT_THREADS(64, Simt::WarpShflDownSync(int64_t{i} << 40, 5) >> 40, i % 32 < 27 ? i + 5 : i);
  EXPECT_THREADS(64, asc_shfl_xor(i, 6), i ^ 6);
}

TEST(Threads, MeetAtBarriers) {
  int shared[100] = {};
  const auto prefix_sum = [&](int i) {
    shared[i] = i;
    for (int step = 1; step < 100; step *= 2) {
      Simt::ThreadBarrier();
      const int below = i >= step ? shared[i - step] : 0;
      asc_syncthreads();
      shared[i] += below;
    }
    return shared[i];
  };
  EXPECT_THREADS(100, prefix_sum(i), i * (i + 1) / 2);
}

TEST(Threads, LetALaterThreadEndTheirPolling) {
  const GlobalArray<int32_t> turn(Numbers{69});
  const auto take_turn = [&](int i) {
    while (Simt::AtomicCas(turn.data(), i, i - 1) != i) Simt::ThreadFence();
    return i;
  };
  EXPECT_THREADS(70, take_turn(i), i);
  EXPECT_EQ(turn.values(), Numbers{-1});
}

TEST(Threads, AtomicCallsReturnTheOldValue) {
  const GlobalArray<uint32_t> word(1);
#define EXPECT_ATOMIC(Name, operand, after)                \
  asc_stwt(word.data(), 12);                               \
  EXPECT_THREADS(1, Simt::Name(word.data(), operand), 12); \
  EXPECT_EQ(asc_ldcg(word.data()), after##U) << #Name
  EXPECT_ATOMIC(AtomicAdd, 5, 17);
  EXPECT_ATOMIC(AtomicSub, 5, 7);
  EXPECT_ATOMIC(AtomicExch, 5, 5);
  EXPECT_ATOMIC(AtomicMax, 15, 15);
  EXPECT_ATOMIC(AtomicMin, 15, 12);
  EXPECT_ATOMIC(AtomicAnd, 5, 4);
  EXPECT_ATOMIC(AtomicOr, 5, 13);
  EXPECT_ATOMIC(AtomicXor, 5, 9);
  EXPECT_ATOMIC(AtomicInc, 12, 0);
  EXPECT_ATOMIC(AtomicInc, 20, 13);
  EXPECT_ATOMIC(AtomicDec, 5, 5);
  EXPECT_ATOMIC(AtomicDec, 20, 11);
#undef EXPECT_ATOMIC
}

TEST(Threads, MoveShortVectorsThroughVolatilePointers) {
  const GlobalArray<float> memory(counting(8));
  auto* const vectors = reinterpret_cast<volatile float4*>(memory.data());
  const float4 last = vectors[1];
  vectors[0] = make_float4(last.w, last.z, last.y, 9);
  EXPECT_EQ(memory.values(), (Numbers{7, 6, 5, 9, 4, 5, 6, 7}));
  static_assert(sizeof(half2) == 4 && std::is_trivially_copyable_v<half2>);
}

TEST(ThreadMathematics, AgreesWithDoublePrecision) {
#define EXPECT_OF(Name, reference) \
  EXPECT_FLOAT_EQ(Simt::Name(x), [](double v) { return reference; }(x)) << #Name
  for (const float x : {0.3F, 0.5F, 0.875F}) {
    EXPECT_OF(Sqrt, std::pow(v, 0.5));
    EXPECT_OF(Rsqrt, std::pow(v, -0.5));
    EXPECT_OF(Cbrt, std::pow(v, 1 / 3.0));
    EXPECT_OF(Rcbrt, std::pow(v, -1 / 3.0));
    EXPECT_OF(Exp, std::exp(v));
    EXPECT_OF(Exp2, std::pow(2, v));
    EXPECT_OF(Exp10, std::exp(v * std::log(10)));
    EXPECT_OF(Expm1, std::exp(v) - 1);
    EXPECT_OF(Log, std::log(v));
    EXPECT_OF(Log2, std::log(v) / std::log(2));
    EXPECT_OF(Log10, std::log(v) / std::log(10));
    EXPECT_OF(Log1p, std::log(1 + v));
    EXPECT_OF(Logb, std::floor(std::log2(v)));
    EXPECT_OF(Sin, std::sin(v));
    EXPECT_OF(Cos, std::cos(v));
    EXPECT_OF(Tan, std::tan(v));
    EXPECT_OF(Asin, std::asin(v));
    EXPECT_OF(Acos, std::acos(v));
    EXPECT_OF(Atan, std::atan(v));
    EXPECT_OF(Sinh, std::sinh(v));
    EXPECT_OF(Cosh, std::cosh(v));
    EXPECT_OF(Tanh, std::tanh(v));
    EXPECT_OF(Asinh, std::asinh(v));
    EXPECT_OF(Atanh, std::atanh(v));
    EXPECT_OF(Erf, std::erf(v));
    EXPECT_OF(Erfc, 1 - std::erf(v));
    EXPECT_OF(Tgamma, std::tgamma(v));
    EXPECT_OF(Lgamma, std::log(std::tgamma(v)));
  }
#undef EXPECT_OF
  float sine = 0;
  float cosine = 0;
  Simt::Sincos(0.5F, sine, cosine);
  EXPECT_FLOAT_EQ(sine, std::sin(0.5));
  EXPECT_FLOAT_EQ(cosine, std::cos(0.5));
  EXPECT_EQ((Numbers{Simt::Floor(-2.5F), Simt::Ceil(-2.5F), Simt::Trunc(-2.5F), Simt::Rint(-2.5F),
                     Simt::Round(half(-2.5)), Simt::Abs(-2.5F), Simt::Acosh(1.0F)}),
            (Numbers{-3, -2, -2, -2, -3, 2.5, 0}));
  EXPECT_EQ(
      (Numbers{Simt::Max(1.0F, NAN), Simt::Min(2.0F, 1), Simt::Pow(2.0F, 3), Simt::Hypot(3.0F, 4),
               Simt::Mod(7.0F, 4), Simt::Remainder(7.0F, 4), Simt::CopySign(2.0F, -1),
               Simt::Fdim(2.0F, 3), Simt::Fma(2.0F, 3, 4), Simt::Atan2(0.0F, 1)}),
      (Numbers{1, 1, 8, 5, 3, -1, -2, 0, 10, 0}));
  EXPECT_TRUE(Simt::IsNan(half(NAN)) && Simt::IsInf(-INFINITY) && !Simt::IsFinite(NAN));
  EXPECT_THREADS(1, (Simt::Cast<int32_t, float, RoundMode::CAST_CEIL>(2.25F)), 3);
}

TEST(ThreadMathematics, CountsBitsAndDivides) {
  EXPECT_EQ(Simt::Popc(-1), 32);
  EXPECT_EQ(Simt::Clz(5U), 29);
  EXPECT_EQ(Simt::Ffs(40), 4);
  EXPECT_EQ(Simt::Brev(6U), 0x6000'0000U);
  EXPECT_EQ(Simt::MulHi(-4, 1 << 30), -1);
  EXPECT_EQ(Simt::Max(INT64_MAX, INT64_MAX - 1), INT64_MAX);
  for (const uint32_t divisor : {1U, 2U, 7U, 1000U, 0x8000'0001U}) {
    uint32_t magic = 0;
    uint32_t shift = 0;
    GetUintDivMagicAndShift(magic, shift, divisor);
    for (const uint32_t value : {0U, divisor - 1, divisor, 123'456'789U, UINT32_MAX})
      EXPECT_EQ(Simt::UintDiv(value, magic, shift), value / divisor);
  }
}

}  // namespace
}  // namespace foothill::test
