// Most loops are plain, and the compiler vectorises them for each target.
#include "kernels/row_math.h"

#include <cmath>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/row_math.cc"
#include <hwy/foreach_target.h>

#include "kernels/stretches-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

template <class T>
double sum(const T* x, int64_t count) {
  constexpr int64_t kParts = 16;
  double parts[kParts]{};
  int64_t done = 0;
  for (; done + kParts <= count; done += kParts) {
    for (int64_t i = 0; i < kParts; ++i) parts[i] += x[done + i];
  }
  double total = 0;
  for (int64_t i = 0; done > 0 && i < kParts; ++i) total += parts[i];
  for (; done < count; ++done) total += x[done];
  return total;
}

template <class T>
HWY_FLATTEN double sum_of_squared_differences(const T* x, const T* y, int64_t count) {
  StretchSum<double, 4> sum;
  for_each_stretch<double, 4>(0, count, [&]<class S>(S, int64_t at) HWY_ATTR {
    S::fetch(x + at, kUsualLead);
    S::fetch(y + at, kUsualLead);
    FOOTHILL_EACH(i, S::kVectors) {
      const auto difference = S::get(x + at, i) - S::get(y + at, i);
      sum.add(i, difference, difference);
    }
  });
  return sum.total();
}

template <int64_t kStep, class T>
HWY_INLINE void rotate_pairs(const T* x, const T* cos, const T* sin, int64_t gap, T* __restrict out,
                             int64_t pairs) {
  for (int64_t i = 0; i < pairs * kStep; i += kStep) {
    out[i] = x[i] * cos[i] - x[i + gap] * sin[i];
    out[i + gap] = x[i + gap] * cos[i + gap] + x[i] * sin[i + gap];
  }
}

template <class T>
void rotate(const T* x, const T* cos, const T* sin, bool adjacent_pairs, T* out, int64_t rows,
            int64_t columns) {
  if (adjacent_pairs) return rotate_pairs<2>(x, cos, sin, 1, out, rows * columns / 2);
  for (int64_t i = 0; i < rows * columns; i += columns) {
    rotate_pairs<1>(x + i, cos + i, sin + i, columns / 2, out + i, columns / 2);
  }
}

template <class T>
RowMathOf<T> functions() {
  return {sum<T>, sum_of_squared_differences<T>, rotate<T>};
}

RowMath float_functions() { return functions<float>(); }

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

template <>
RowMathOf<float> row_math() {
  return FOOTHILL_DISPATCH(float_functions)();
}

template <>
RowMathOf<double> row_math() {
  return N_SCALAR::functions<double>();
}

}  // namespace foothill
#endif
