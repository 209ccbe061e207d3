// The loops that row kernels are made of. Included once for each SIMD target.
#if defined(FOOTHILL_KERNELS_ROWS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_KERNELS_ROWS_INL_H_
#undef FOOTHILL_KERNELS_ROWS_INL_H_
#else
#define FOOTHILL_KERNELS_ROWS_INL_H_
#endif

#include "acl/acl_base.h"
#include "kernels/codecs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

// Decodes a row with From, applies `formula` to each vector, and encodes it with To.
template <class From, class To, class Formula>
HWY_INLINE void map_row(const Row row, const Formula formula) {
  constexpr size_t kStep = kLanes * From::kBytes;
  // HiFloat8 is gathered from tables. Among streamed stores, that is five times slower on Ice Lake.
  constexpr bool kGathers = std::is_same_v<From, HiFloat8> || std::is_same_v<To, HiFloat8>;
  for (size_t i = 0; i < row.count; i += kQuad) {
    const std::byte* in = row.in[0] + i * From::kBytes;
    prefetch<4 * kStep>(in, row.lead[0]);
    To::store(formula(From::load(in)), formula(From::load(in + kStep)),
              formula(From::load(in + 2 * kStep)), formula(From::load(in + 3 * kStep)),
              row.out + i * To::kBytes, row.stream && !kGathers);
  }
}

// Applies `formula` to whole vectors of T, one from each input, without decoding them.
// Elements are kElementBytes wide, which may be less than T.
template <class T, int kInputs, size_t kElementBytes = sizeof(T), class Formula>
HWY_INLINE void map_raw_row(const Row row, const Formula formula) {
  const hn::ScalableTag<T> d;
  for (size_t line = 0; line < row.count * kElementBytes; line += kCacheLineBytes) {
    // With two inputs in the cache, the extra instructions cost more than they save.
    for (int input = 0; (kInputs == 1 || row.stream) && input < kInputs; ++input) {
      prefetch<kCacheLineBytes>(row.in[input] + line, row.lead[input]);
    }
    for (size_t i = 0; i < kCacheLineBytes; i += hn::MaxLanes(d) * sizeof(T)) {
      const auto first = load(d, row.in[0] + line + i);
      if constexpr (kInputs == 1) {
        store(formula(first), row.out + line + i, row.stream);
      } else {
        store(formula(first, load(d, row.in[1] + line + i)), row.out + line + i, row.stream);
      }
    }
  }
}

// A formula on the two bfloat16 in each lane, which saves moving them between lanes. Arithmetic
// on such inputs makes no NaN that BFloat16::round would damage.
template <class Formula>
struct OnBFloat16Pairs {
  Formula formula;

  HWY_INLINE VBits operator()(VBits pairs) const {
    const VBits high_half = bits(0xFFFF'0000);
    const VFloat low = formula(hn::BitCast(Floats(), hn::ShiftLeft<16>(pairs)));
    const VFloat high = formula(hn::BitCast(Floats(), pairs & high_half));
    return hn::ShiftRight<16>(BFloat16::round(low)) | (BFloat16::round(high) & high_half);
  }
};

// The kernel that computes Formula{attribute}(x) in float32 and rounds it to `dtype`, which is
// FLOAT, FLOAT16 or BF16.
template <class Formula>
struct UnaryFloatKernels {
  template <class Codec>
  static void run(const Row& row) {
    map_row<Codec, Codec>(row, Formula{hn::Set(Floats(), row.attributes->get<float>(0))});
  }
  static void run_bfloat16(const Row& row) {
    map_raw_row<uint32_t, 1, 2>(
        row, OnBFloat16Pairs<Formula>{{hn::Set(Floats(), row.attributes->get<float>(0))}});
  }
  static RowKernel of(aclDataType dtype) {
    return dtype == ACL_FLOAT ? run<Float32> : dtype == ACL_FLOAT16 ? run<Float16> : run_bfloat16;
  }
};

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
