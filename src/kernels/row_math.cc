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

enum class Term { kValue, kSquare };

template <Term kTerm>
HWY_INLINE double term(double x, double centre) {
  if constexpr (kTerm == Term::kSquare) return (x - centre) * (x - centre);
  return x;
}

template <Term kTerm, class T>
HWY_INLINE double sum_terms(const T* x, int64_t count, double centre) {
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

template <class T>
double sum(const T* x, int64_t count) {
  return sum_terms<Term::kValue>(x, count, 0);
}

template <class T>
double sum_of_squares(const T* x, int64_t count, double centre) {
  return sum_terms<Term::kSquare>(x, count, centre);
}

template <class T>
void normalise(const T* x, T centre, T scale, const T* weight, const T* bias, T* out,
               int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    T value = (x[i] - centre) * scale;
    if (weight != nullptr) value *= weight[i];
    out[i] = bias != nullptr ? value + bias[i] : value;
  }
}

template <bool kWeighted, class T>
HWY_INLINE GradientSums sum_gradient_terms(const T* dy, const T* weight, const T* x, double centre,
                                           int64_t count) {
  constexpr int64_t kParts = 16;
  double plain[kParts]{};
  double centred[kParts]{};
  GradientSums total;
  int64_t done = 0;
  for (; done + kParts <= count; done += kParts) {
    for (int64_t i = 0; i < kParts; ++i) {
      const double g = kWeighted ? dy[done + i] * weight[done + i] : dy[done + i];
      plain[i] += g;
      centred[i] += g * (x[done + i] - centre);
    }
  }
  for (int64_t i = 0; done > 0 && i < kParts; ++i) {
    total.plain += plain[i];
    total.centred += centred[i];
  }
  for (; done < count; ++done) {
    const double g = kWeighted ? dy[done] * weight[done] : dy[done];
    total.plain += g;
    total.centred += g * (x[done] - centre);
  }
  return total;
}

template <class T>
GradientSums sum_gradients(const T* dy, const T* weight, const T* x, double centre, int64_t count) {
  return weight != nullptr ? sum_gradient_terms<true>(dy, weight, x, centre, count)
                           : sum_gradient_terms<false>(dy, weight, x, centre, count);
}

template <class T>
void input_gradients(const T* dy, const T* weight, const T* x, T centre, T scale, T shift, T slope,
                     T* __restrict out, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const T g = weight != nullptr ? dy[i] * weight[i] : dy[i];
    out[i] = (g - shift - (x[i] - centre) * scale * slope) * scale;
  }
}

template <class T>
void add_weight_gradients(const T* dy, const T* x, double centre, double scale,
                          double* __restrict of_weight, double* __restrict of_bias, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    of_weight[i] += dy[i] * ((x[i] - centre) * scale);
    of_bias[i] += dy[i];
  }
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
  return {sum<T>,           sum_of_squares<T>,  normalise<T>,
          sum_gradients<T>, input_gradients<T>, add_weight_gradients<T>,
          rotate<T>};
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
