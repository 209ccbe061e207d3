#include "kernels/dropout.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dropout.cc"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// Returns how many values it has done. Fewer than 16 are left.
int64_t drop_in_vectors(const float* values, int64_t count, const uint8_t* bits, int64_t first,
                        float scale, float* out) {
  constexpr int64_t kStep = 16;
  uint32_t lane_bits[kStep];
  for (int i = 0; i < kStep; ++i) lane_bits[i] = 1U << (first % 8 + i);
  // With a mask that starts on a byte, a third byte might lie beyond its end.
  const int64_t last = first % 8 == 0 ? 1 : 2;
  int64_t done = 0;
  for (bits += first / 8; done + kStep <= count; done += kStep, bits += kStep / 8) {
    const VBits some = hn::Set(Bits(), bits[0] | bits[1] << 8 | bits[last] << 16);
    for (size_t i = 0; i < kStep; i += kLanes) {
      const auto is_kept = hn::TestBit(some, hn::LoadU(Bits(), lane_bits + i));
      const VFloat factors =
          hn::IfThenElseZero(hn::RebindMask(Floats(), is_kept), hn::Set(Floats(), scale));
      hn::StoreU(hn::LoadU(Floats(), values + done + i) * factors, Floats(), out + done + i);
    }
  }
  return done;
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {
namespace {

template <class T>
void drop_each(const T* values, int64_t count, const uint8_t* bits, int64_t first, T scale,
               T* out) {
  const T factors[] = {0, scale};
  for (int64_t i = 0, bit = first; i < count; ++i, ++bit) {
    out[i] = values[i] * factors[bits[bit / 8] >> bit % 8 & 1];
  }
}

}  // namespace

void apply_dropout(const float* values, int64_t count, const uint8_t* bits, int64_t first,
                   float scale, float* out) {
  const int64_t done = FOOTHILL_DISPATCH(drop_in_vectors)(values, count, bits, first, scale, out);
  drop_each(values + done, count - done, bits, first + done, scale, out + done);
}

void apply_dropout(const double* values, int64_t count, const uint8_t* bits, int64_t first,
                   double scale, double* out) {
  drop_each(values, count, bits, first, scale, out);
}

}  // namespace foothill
#endif
