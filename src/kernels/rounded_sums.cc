#include "kernels/rounded_sums.h"

#include <cstring>

#include "kernels/bf16_instructions.h"
#include "kernels/copy_plane.h"
#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rounded_sums.cc"
#include <hwy/foreach_target.h>

#include "kernels/codecs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_AVX3
// The instruction would flush subnormal numbers, and give other NaNs than the codec does.
struct BFloat16ByInstruction : BFloat16 {
  static HWY_INLINE void store(VFloat a, VFloat b, VFloat c, VFloat d, std::byte* to, bool stream) {
    if (HWY_UNLIKELY(has_unusual(a, b) || has_unusual(c, d))) {
      return BFloat16::store(a, b, c, d, to, stream);
    }
    store_usual(a, to);
    store_usual(b, to + kLanes * kBytes);
    store_usual(c, to + 2 * kLanes * kBytes);
    store_usual(d, to + 3 * kLanes * kBytes);
  }

 private:
  static HWY_INLINE bool has_unusual(VFloat a, VFloat b) {
    constexpr int kNanOrSubnormal = 0xA1;
    return _kortestz_mask16_u8(_mm512_fpclass_ps_mask(a.raw, kNanOrSubnormal),
                               _mm512_fpclass_ps_mask(b.raw, kNanOrSubnormal)) == 0;
  }

  static HWY_INLINE void store_usual(VFloat values, std::byte* to) {
    __m256i codes;
    asm("vcvtneps2bf16 %1, %0" : "=v"(codes) : "v"(values.raw));
    std::memcpy(to, &codes, sizeof(codes));
  }
};
#endif

template <class Codec>
void round_rows_to(FinishedSums job, std::byte* out, int64_t pitch) {
  constexpr int64_t kWidth = kLanes;
  constexpr int64_t kBytes = Codec::kBytes;
  for (int64_t row = 0; row < job.rows; ++row) {
    const auto* sums = reinterpret_cast<const std::byte*>(job.sums + row * job.sums_pitch);
    const auto* bias = reinterpret_cast<const std::byte*>(
        job.bias == nullptr ? nullptr : job.bias + row * job.bias_pitch);
    std::byte* to = out + row * pitch;
    const auto total = [&](int64_t i) HWY_ATTR {
      const VFloat sum = Float32::load(sums + i * kPackedWordBytes);
      return bias == nullptr ? sum
                             : sum + Float32::load(bias + (i & job.bias_mask) * kPackedWordBytes);
    };
    int64_t i = 0;
    for (; i + 4 * kWidth <= job.columns; i += 4 * kWidth) {
      Codec::store(total(i), total(i + kWidth), total(i + 2 * kWidth), total(i + 3 * kWidth),
                   to + i * kBytes, false);
    }
    for (; i + kWidth <= job.columns; i += kWidth) {
      Codec::store_one(total(i), to + i * kBytes, false);
    }
    if (const int64_t rest = job.columns - i; kWidth > 1 && rest > 0) {
      VFloat sum = hn::IfThenElseZero(hn::FirstN(Floats(), rest),
                                      Float32::load(sums + i * kPackedWordBytes));
      std::byte padded[sizeof(VFloat)]{};
      if (bias != nullptr) {
        std::memcpy(padded, bias + (i & job.bias_mask) * kPackedWordBytes, rest * kPackedWordBytes);
        sum = sum + Float32::load(padded);
      }
      Codec::store_one(sum, padded, false);
      std::memcpy(to + i * kBytes, padded, rest * kBytes);
    }
  }
}

// `out` may lie on the sums.
void round_rows(const FinishedSums& job, aclDataType dtype, std::byte* out, int64_t pitch) {
  if (dtype == ACL_FLOAT) return round_rows_to<Float32>(job, out, pitch);
  if (dtype == ACL_FLOAT16) return round_rows_to<Float16>(job, out, pitch);
#if HWY_TARGET == HWY_AVX3
  if (has_bf16_dots()) return round_rows_to<BFloat16ByInstruction>(job, out, pitch);
#endif
  round_rows_to<BFloat16>(job, out, pitch);
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

void write_rounded(const FinishedSums& finished, const OutputMatrix& out) {
  const auto round = FOOTHILL_DISPATCH(round_rows);
  const int64_t bytes = out.element_bytes();
  if (out.column_stride == 1) return round(finished, out.dtype, out.data, out.row_stride * bytes);
  auto* const rounded = reinterpret_cast<std::byte*>(finished.sums);
  const int64_t pitch = finished.sums_pitch * kPackedWordBytes;
  if (out.dtype != ACL_FLOAT || finished.bias != nullptr)
    round(finished, out.dtype, rounded, pitch);
  copy_plane_kernel(static_cast<int>(8 * bytes))({out.data, 0, out.row_stride, out.column_stride},
                                                 {rounded, 0, pitch / bytes, 1}, finished.rows,
                                                 finished.columns);
}

}  // namespace foothill
#endif
