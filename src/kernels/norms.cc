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

template <class T>
struct LayerRow {
  HWY_INLINE LayerRow(const LayerRows<T>& all, int64_t row)
      : start(row * all.columns),
        x(all.x + start),
        weight(all.weight),
        centre(all.centres != nullptr ? all.centres[row] : 0),
        scale(all.scales[row]) {}

  template <class S>
  HWY_INLINE auto normalised(S /*stretch*/, int64_t at, int vector) const {
    const typename S::Tag d;
    return (S::get(x + at, vector) - hn::Set(d, centre)) * hn::Set(d, scale);
  }

  template <class S, class V>
  HWY_INLINE V weighted(S /*stretch*/, int64_t at, int vector, V value) const {
    return weight != nullptr ? value * S::get(weight + at, vector) : value;
  }

  int64_t start;
  const T* x;
  const T* weight;
  T centre;
  T scale;
};

template <class T>
HWY_FLATTEN void normalise_layer_rows(const LayerRows<T>& given, const T* bias, T* out) {
  const LayerRows<T> all = given;
  for (int64_t index = 0; index < all.rows; ++index) {
    const LayerRow<T> row(all, index);
    for_each_stretch<T, 2>(0, all.columns, [&]<class S>(S s, int64_t at) HWY_ATTR {
      S::fetch(row.x + at, all.lead);
      FOOTHILL_EACH(i, S::kVectors) {
        const auto value = row.weighted(s, at, i, row.normalised(s, at, i));
        S::put(bias != nullptr ? value + S::get(bias + at, i) : value, out + row.start + at, i);
      }
    });
  }
}

template <class T>
HWY_FLATTEN void sum_row_gradients(const LayerRows<T>& given, const T* dy, SumPair* sums,
                                   T* of_weight, T* of_bias) {
  constexpr int64_t kLongest = kLongestSum<T, 2>;
  const LayerRows<T> all = given;
  for (int64_t index = 0; index < all.rows; ++index) {
    const LayerRow<T> row(all, index);
    for (int64_t first = 0; first < all.columns; first += kLongest) {
      StretchSum<T, 2> plain;
      StretchSum<T, 2> products;
      const int64_t end = std::min(first + kLongest, all.columns);
      for_each_stretch<T, 2>(first, end, [&]<class S>(S s, int64_t at) HWY_ATTR {
        S::fetch(row.x + at, all.lead);
        FOOTHILL_EACH(i, S::kVectors) {
          const auto gradient = S::get(dy + row.start + at, i);
          const auto value = row.normalised(s, at, i);
          const auto g = row.weighted(s, at, i, gradient);
          plain.add(i, g);
          products.add(i, g, value);
          S::put(hn::MulAdd(gradient, value, S::get(of_weight + at, i)), of_weight + at, i);
          S::put(gradient + S::get(of_bias + at, i), of_bias + at, i);
        }
      });
      sums[index].plain += plain.total();
      sums[index].products += products.total();
    }
  }
}

template <class T>
HWY_FLATTEN void write_row_gradients(const LayerRows<T>& given, const T* dy, const SumPair* sums,
                                     double length, T* out) {
  const LayerRows<T> all = given;
  for (int64_t index = 0; index < all.rows; ++index) {
    const LayerRow<T> row(all, index);
    const auto shift = static_cast<T>(all.centres != nullptr ? sums[index].plain / length : 0);
    const auto slope = static_cast<T>(sums[index].products / length);
    for_each_stretch<T, 2>(0, all.columns, [&]<class S>(S s, int64_t at) HWY_ATTR {
      const typename S::Tag d;
      S::fetch(row.x + at, all.lead);
      S::fetch(dy + row.start + at, all.lead);
      FOOTHILL_EACH(i, S::kVectors) {
        const auto excess =
            row.weighted(s, at, i, S::get(dy + row.start + at, i)) - hn::Set(d, shift);
        const auto rest = hn::NegMulAdd(row.normalised(s, at, i), hn::Set(d, slope), excess);
        S::put(rest * hn::Set(d, row.scale), out + row.start + at, i);
      }
    });
  }
}

template <class T>
NormKernels<T> functions() {
  return {normalise_layer_rows<T>, sum_row_gradients<T>, write_row_gradients<T>, move_sums<T>};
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
