#include "kernels/norms.h"

#include <algorithm>
#include <type_traits>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/norms.cc"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

#define FOOTHILL_EACH(i, count) _Pragma("GCC unroll 4") for (int i = 0; i < (count); ++i)

// The most terms that one lane sums in T.
constexpr int64_t kLongestRun = 32;
// Planes that lie side by side are summed down this many rows at a time.
constexpr int64_t kRowsAtOnce = 16;

// kCount vectors of D that follow each other.
template <class D, int kCount>
struct Stretch {
  using Tag = D;
  static constexpr int kVectors = kCount;
  static constexpr int64_t kWidth = hn::MaxLanes(D());
  static constexpr int64_t kSize = kCount * kWidth;

  template <class T>
  static HWY_INLINE hn::Vec<D> get(const T* from, int vector) {
    if constexpr (std::is_same_v<T, hn::TFromD<D>>) {
      return hn::LoadU(D(), from + vector * kWidth);
    } else {
      return hn::PromoteTo(D(), hn::LoadU(hn::Rebind<T, D>(), from + vector * kWidth));
    }
  }

  static HWY_INLINE void put(hn::Vec<D> value, hn::TFromD<D>* to, int vector) {
    hn::StoreU(value, D(), to + vector * kWidth);
  }

  // A lone vector or element is near a longer stretch, which fetches for it.
  template <class T>
  static HWY_INLINE void fetch(const T* from, ptrdiff_t lead) {
    if (kCount > 1) prefetch<kSize * sizeof(T)>(reinterpret_cast<const std::byte*>(from), lead);
  }
};

// Calls visit(a Stretch, where it starts) until [at, end) is covered: with kMost vectors, then with
// one, and then with single elements.
template <class T, int kMost, class Visit>
HWY_INLINE void for_each_stretch(int64_t at, int64_t end, const Visit& visit) {
  using Whole = hn::ScalableTag<T>;
  constexpr int64_t kWidth = hn::MaxLanes(Whole());
  if constexpr (kWidth > 1) {
    for (; at + kMost * kWidth <= end; at += kMost * kWidth) visit(Stretch<Whole, kMost>(), at);
    for (; at + kWidth <= end; at += kWidth) visit(Stretch<Whole, 1>(), at);
  }
  for (; at < end; ++at) visit(Stretch<hn::CappedTag<T, 1>, 1>(), at);
}

// A sum along a row, with a part for each vector of a stretch and one for single elements.
template <class T, int kMost>
class StretchSum {
 public:
  HWY_INLINE StretchSum() { FOOTHILL_EACH(i, kMost) parts_[i] = hn::Zero(Whole()); }

  template <class V>
  HWY_INLINE void add(int vector, V x, V y) {
    if constexpr (std::is_same_v<V, hn::Vec<Whole>>) {
      parts_[vector] = hn::MulAdd(x, y, parts_[vector]);
    } else {
      rest_ += hn::GetLane(x * y);
    }
  }

  HWY_INLINE T total() const {
    auto all = parts_[0];
    FOOTHILL_EACH(i, kMost - 1) all = all + parts_[i + 1];
    return hn::GetLane(hn::SumOfLanes(Whole(), all)) + rest_;
  }

 private:
  using Whole = hn::ScalableTag<T>;

  hn::Vec<Whole> parts_[kMost];
  T rest_ = 0;
};

// The most elements that a StretchSum of floats is given.
template <class T, int kMost>
constexpr int64_t kLongestSum = kLongestRun* kMost* hn::MaxLanes(hn::ScalableTag<T>());

template <class T>
HWY_FLATTEN void move_sums(T* parts, double* totals, int64_t count) {
  for_each_stretch<double, 1>(0, count, [&]<class S>(S, int64_t at) HWY_ATTR {
    S::put(S::get(totals + at, 0) + S::get(parts + at, 0), totals + at, 0);
  });
  std::fill_n(parts, count, 0);
}

template <bool kCentred, class T>
HWY_FLATTEN void add_moments_along(const PlaneTile<T> tile, const T* centres, PlaneSums sums) {
  for (int64_t plane = 0; plane < tile.planes; ++plane) {
    const double centre = kCentred ? centres[plane] : 0;
    StretchSum<double, 4> plain;
    StretchSum<double, 4> squares;
    for (int64_t row = 0; row < tile.rows; ++row) {
      const T* x = tile.x.data + row * tile.x.pitch + plane * tile.length;
      for_each_stretch<double, 4>(0, tile.length, [&]<class S>(S, int64_t at) HWY_ATTR {
        const typename S::Tag d;
        S::fetch(x + at, tile.x.lead);
        FOOTHILL_EACH(i, S::kVectors) {
          const auto distance = S::get(x + at, i) - hn::Set(d, centre);
          if (kCentred) plain.add(i, distance, hn::Set(d, 1));
          squares.add(i, distance, distance);
        }
      });
    }
    if (kCentred) sums.plain[plane] += plain.total();
    sums.products[plane] += squares.total();
  }
}

template <class T>
HWY_FLATTEN void add_moments_down(const PlaneTile<T> tile, const T* centres, PlaneSums sums) {
  for (int64_t first = 0; first < tile.rows; first += kRowsAtOnce) {
    const int64_t end = std::min(first + kRowsAtOnce, tile.rows);
    for_each_stretch<double, 4>(0, tile.planes, [&]<class S>(S, int64_t at) HWY_ATTR {
      using V = hn::Vec<typename S::Tag>;
      V centre[S::kVectors];
      V plain[S::kVectors];
      V squares[S::kVectors];
      FOOTHILL_EACH(i, S::kVectors) {
        centre[i] = S::get(centres + at, i);
        plain[i] = S::get(sums.plain + at, i);
        squares[i] = S::get(sums.products + at, i);
      }
      for (int64_t row = first; row < end; ++row) {
        const T* x = tile.x.data + row * tile.x.pitch + at;
        S::fetch(x, tile.x.lead);
        FOOTHILL_EACH(i, S::kVectors) {
          const V distance = S::get(x, i) - centre[i];
          plain[i] = plain[i] + distance;
          squares[i] = hn::MulAdd(distance, distance, squares[i]);
        }
      }
      FOOTHILL_EACH(i, S::kVectors) {
        S::put(plain[i], sums.plain + at, i);
        S::put(squares[i], sums.products + at, i);
      }
    });
  }
}

template <class T>
void add_moments(const PlaneTile<T>& tile, const T* centres, PlaneSums sums) {
  if (centres == nullptr) return add_moments_along<false>(tile, centres, sums);
  if (tile.length == 1) return add_moments_down(tile, centres, sums);
  add_moments_along<true>(tile, centres, sums);
}

template <class T>
HWY_FLATTEN void add_gradients_along(const PlaneTile<T> tile, const PlaneTerms<T> terms,
                                     PlaneSums sums) {
  constexpr int64_t kLongest = kLongestSum<T, 4>;
  const int64_t rows_at_once = std::max<int64_t>(kLongest / 4 / tile.length, 1);
  const auto add_part = [&](int64_t plane, int64_t first_row, int64_t first) HWY_ATTR {
    const T centre = terms.centre[plane];
    const T slope = terms.slope[plane];
    const int64_t end = std::min(first + kLongest, tile.length);
    StretchSum<T, 4> plain;
    StretchSum<T, 4> products;
    for (int64_t row = first_row; row < std::min(first_row + rows_at_once, tile.rows); ++row) {
      const T* x = tile.x.data + row * tile.x.pitch + plane * tile.length;
      const T* dy = tile.dy.data + row * tile.dy.pitch + plane * tile.length;
      for_each_stretch<T, 4>(first, end, [&]<class S>(S, int64_t at) HWY_ATTR {
        const typename S::Tag d;
        S::fetch(x + at, tile.x.lead);
        S::fetch(dy + at, tile.dy.lead);
        FOOTHILL_EACH(i, S::kVectors) {
          const auto gradient = S::get(dy + at, i);
          plain.add(i, gradient, hn::Set(d, 1));
          products.add(i, gradient, (S::get(x + at, i) - hn::Set(d, centre)) * hn::Set(d, slope));
        }
      });
    }
    sums.plain[plane] += plain.total();
    sums.products[plane] += products.total();
  };
  for (int64_t row = 0; row < tile.rows; row += rows_at_once) {
    for (int64_t plane = 0; plane < tile.planes; ++plane) {
      for (int64_t at = 0; at < tile.length; at += kLongest) add_part(plane, row, at);
    }
  }
}

template <class T>
HWY_FLATTEN void add_gradients_down(const PlaneTile<T> tile, const PlaneTerms<T> terms,
                                    PlaneSums sums) {
  for (int64_t first = 0; first < tile.rows; first += kRowsAtOnce) {
    const int64_t end = std::min(first + kRowsAtOnce, tile.rows);
    for_each_stretch<T, 2>(0, tile.planes, [&]<class S>(S, int64_t at) HWY_ATTR {
      using V = hn::Vec<typename S::Tag>;
      V plain[S::kVectors];
      V products[S::kVectors];
      FOOTHILL_EACH(i, S::kVectors) plain[i] = products[i] = hn::Zero(typename S::Tag());
      for (int64_t row = first; row < end; ++row) {
        const T* x = tile.x.data + row * tile.x.pitch + at;
        const T* dy = tile.dy.data + row * tile.dy.pitch + at;
        S::fetch(x, tile.x.lead);
        S::fetch(dy, tile.dy.lead);
        FOOTHILL_EACH(i, S::kVectors) {
          const V value =
              (S::get(x, i) - S::get(terms.centre + at, i)) * S::get(terms.slope + at, i);
          plain[i] = plain[i] + S::get(dy, i);
          products[i] = hn::MulAdd(S::get(dy, i), value, products[i]);
        }
      }
      const auto add_to = [](double* totals, const V* parts) HWY_ATTR {
        T lanes[S::kSize];
        FOOTHILL_EACH(i, S::kVectors) S::put(parts[i], lanes, i);
        move_sums(lanes, totals, S::kSize);
      };
      add_to(sums.plain + at, plain);
      add_to(sums.products + at, products);
    });
  }
}

template <class T>
void add_gradients(const PlaneTile<T>& tile, const PlaneTerms<T>& terms, PlaneSums sums) {
  (tile.length == 1 ? add_gradients_down<T> : add_gradients_along<T>)(tile, terms, sums);
}

// With kSideBySide each element of a row is a plane, and otherwise a plane's terms fill a vector.
template <bool kHasDy, bool kSideBySide, class T>
HWY_FLATTEN void write_planes_of(const PlaneTile<T> tile, const PlaneTerms<T> terms) {
  const int64_t runs = kSideBySide ? 1 : tile.planes;
  const int64_t length = kSideBySide ? tile.planes : tile.length;
  for (int64_t row = 0; row < tile.rows; ++row) {
    for (int64_t run = 0; run < runs; ++run) {
      const T* x = tile.x.data + row * tile.x.pitch + run * length;
      const T* dy = kHasDy ? tile.dy.data + row * tile.dy.pitch + run * length : x;
      T* out = tile.out.data + row * tile.out.pitch + run * length;
      const T centre = terms.centre[run];
      const T slope = terms.slope[run];
      const T shift = terms.shift[run];
      const T gain = kHasDy ? terms.gain[run] : 0;
      for_each_stretch<T, 2>(0, length, [&]<class S>(S, int64_t at) HWY_ATTR {
        S::fetch(x + at, tile.x.lead);
        if (kHasDy) S::fetch(dy + at, tile.dy.lead);
        S::fetch(out + at, tile.out.lead);
        FOOTHILL_EACH(i, S::kVectors) {
          const auto term = [&](const T* each, T one) HWY_ATTR {
            return kSideBySide ? S::get(each + at, i) : hn::Set(typename S::Tag(), one);
          };
          auto result = hn::MulAdd(S::get(x + at, i) - term(terms.centre, centre),
                                   term(terms.slope, slope), term(terms.shift, shift));
          if (kHasDy) result = hn::MulAdd(S::get(dy + at, i), term(terms.gain, gain), result);
          S::put(result, out + at, i);
        }
      });
    }
  }
}

template <class T>
void write_planes(const PlaneTile<T>& tile, const PlaneTerms<T>& terms) {
  if (tile.dy.data != nullptr) {
    (tile.length == 1 ? write_planes_of<true, true, T> : write_planes_of<true, false, T>)(tile,
                                                                                          terms);
  } else {
    (tile.length == 1 ? write_planes_of<false, true, T> : write_planes_of<false, false, T>)(tile,
                                                                                            terms);
  }
}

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

#undef FOOTHILL_EACH

template <class T>
NormKernels<T> functions() {
  return {add_moments<T>,       add_gradients<T>,       write_planes<T>, normalise_row<T>,
          sum_row_gradients<T>, write_row_gradients<T>, move_sums<T>};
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
