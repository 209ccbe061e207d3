// The loops are plain, and the compiler vectorises them for each target.
#include "kernels/row_math.h"

#include <cmath>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/row_math.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

enum class Term { kValue, kMagnitude, kSquare };

template <Term kTerm>
HWY_INLINE double term(double x, double centre) {
  if constexpr (kTerm == Term::kSquare) return (x - centre) * (x - centre);
  return kTerm == Term::kValue ? x : std::abs(x);
}

template <Term kTerm>
HWY_INLINE double sum_terms(const float* x, int64_t count, double centre) {
  constexpr int64_t kParts = 16;
  double parts[kParts]{};
  int64_t done = 0;
  for (; done + kParts <= count; done += kParts) {
    for (int64_t i = 0; i < kParts; ++i) parts[i] += term<kTerm>(x[done + i], centre);
  }
  double total = 0;
  for (int64_t i = 0; done > 0 && i < kParts; ++i) total += parts[i];
  for (; done < count; ++done) total += term<kTerm>(x[done], centre);
  return total;
}

double sum(const float* x, int64_t count) { return sum_terms<Term::kValue>(x, count, 0); }

double sum_of_magnitudes(const float* x, int64_t count) {
  return sum_terms<Term::kMagnitude>(x, count, 0);
}

double sum_of_squares(const float* x, int64_t count, double centre) {
  return sum_terms<Term::kSquare>(x, count, centre);
}

void normalise(const float* x, float centre, float scale, const float* weight, const float* bias,
               float* out, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    float value = (x[i] - centre) * scale;
    if (weight != nullptr) value *= weight[i];
    out[i] = bias != nullptr ? value + bias[i] : value;
  }
}

template <int64_t kStep>
HWY_INLINE void rotate_pairs(const float* x, const float* cos, const float* sin, int64_t gap,
                             float* __restrict out, int64_t pairs) {
  for (int64_t i = 0; i < pairs * kStep; i += kStep) {
    out[i] = x[i] * cos[i] - x[i + gap] * sin[i];
    out[i + gap] = x[i + gap] * cos[i + gap] + x[i] * sin[i + gap];
  }
}

void rotate(const float* x, const float* cos, const float* sin, bool adjacent_pairs, float* out,
            int64_t count) {
  adjacent_pairs ? rotate_pairs<2>(x, cos, sin, 1, out, count / 2)
                 : rotate_pairs<1>(x, cos, sin, count / 2, out, count / 2);
}

RowMath functions() { return {sum, sum_of_magnitudes, sum_of_squares, normalise, rotate}; }

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

RowMath row_math() { return FOOTHILL_DISPATCH(functions)(); }

}  // namespace foothill
#endif
