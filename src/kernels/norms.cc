#include "kernels/norms.h"

#include <algorithm>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/norms.cc"
#include <hwy/foreach_target.h>

#include "kernels/stretches-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

template <class S, class T>
HWY_INLINE auto normalised(const LayerRow<T>& row, int64_t at, int vector) {
  const typename S::Tag d;
  return (S::get(row.x + at, vector) - hn::Set(d, row.centre)) * hn::Set(d, row.scale);
}

template <class S, class T, class V>
HWY_INLINE V weighted(const LayerRow<T>& row, int64_t at, int vector, V value) {
  return row.weight != nullptr ? value * S::get(row.weight + at, vector) : value;
}

template <class T>
HWY_FLATTEN void normalise_row(const LayerRow<T>& given, const T* bias, T* out) {
  const LayerRow<T> row = given;
  for_each_stretch<T, 2>(0, row.count, [&]<class S>(S, int64_t at) HWY_ATTR {
    S::fetch(row.x + at, row.lead);
    FOOTHILL_EACH(i, S::kVectors) {
      const auto value = weighted<S>(row, at, i, normalised<S>(row, at, i));
      S::put(bias != nullptr ? value + S::get(bias + at, i) : value, out + at, i);
    }
  });
}

template <class T>
HWY_FLATTEN SumPair sum_row_gradients(const LayerRow<T>& given, const T* dy, T* of_weight,
                                      T* of_bias) {
  constexpr int64_t kLongest = kLongestSum<T, 2>;
  const LayerRow<T> row = given;
  SumPair sums;
  for (int64_t first = 0; first < row.count; first += kLongest) {
    StretchSum<T, 2> plain;
    StretchSum<T, 2> products;
    const int64_t end = std::min(first + kLongest, row.count);
    for_each_stretch<T, 2>(first, end, [&]<class S>(S, int64_t at) HWY_ATTR {
      S::fetch(row.x + at, row.lead);
      FOOTHILL_EACH(i, S::kVectors) {
        const auto gradient = S::get(dy + at, i);
        const auto value = normalised<S>(row, at, i);
        const auto g = weighted<S>(row, at, i, gradient);
        plain.add(i, g, hn::Set(typename S::Tag(), 1));
        products.add(i, g, value);
        S::put(hn::MulAdd(gradient, value, S::get(of_weight + at, i)), of_weight + at, i);
        S::put(gradient + S::get(of_bias + at, i), of_bias + at, i);
      }
    });
    sums.plain += plain.total();
    sums.products += products.total();
  }
  return sums;
}

template <class T>
HWY_FLATTEN void write_row_gradients(const LayerRow<T>& given, const T* dy, T shift, T slope,
                                     T* out) {
  const LayerRow<T> row = given;
  for_each_stretch<T, 2>(0, row.count, [&]<class S>(S, int64_t at) HWY_ATTR {
    const typename S::Tag d;
    S::fetch(row.x + at, row.lead);
    S::fetch(dy + at, row.lead);
    FOOTHILL_EACH(i, S::kVectors) {
      const auto excess = weighted<S>(row, at, i, S::get(dy + at, i)) - hn::Set(d, shift);
      const auto rest = hn::NegMulAdd(normalised<S>(row, at, i), hn::Set(d, slope), excess);
      S::put(rest * hn::Set(d, row.scale), out + at, i);
    }
  });
}

template <class T>
NormKernels<T> functions() {
  return {normalise_row<T>, sum_row_gradients<T>, write_row_gradients<T>, move_sums<T>};
}

NormKernels<float> float_functions() { return functions<float>(); }

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

template <>
NormKernels<float> norm_kernels() {
  return FOOTHILL_DISPATCH(float_functions)();
}

template <>
NormKernels<double> norm_kernels() {
  return N_SCALAR::functions<double>();
}

}  // namespace foothill
#endif
