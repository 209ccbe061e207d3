#include "kernels/plane_norms.h"

#include <algorithm>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/plane_norms.cc"
#include <hwy/foreach_target.h>

#include "kernels/stretches-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// Planes that lie side by side are summed down this many rows at a time.
constexpr int64_t kPlaneRowsAtOnce = 16;

// E is the type of the tiles' elements, and T that of the arithmetic.

// A loop that goes down some rows, and then across, defeats the processor's prefetcher. If the rows
// follow each other, this fetches the next ones in the order of their addresses.
template <class E>
class NextRows {
 public:
  HWY_INLINE NextRows(const PlaneRows<const void>& rows, int64_t first, int64_t columns)
      : start_(rows.row<const E>(first)),
        moves_(rows.pitch == columns ? 1 : 0),
        lead_(moves_ * kPlaneRowsAtOnce * columns * static_cast<ptrdiff_t>(sizeof(E))) {}

  template <class S>
  HWY_INLINE void fetch() {
    S::fetch(start_, lead_);
    lead_ += moves_ * S::kSize * static_cast<ptrdiff_t>(sizeof(E));
  }

 private:
  const E* start_;
  ptrdiff_t moves_;
  ptrdiff_t lead_;
};

template <bool kCentred, class E, class T>
HWY_FLATTEN void add_moments_along(const PlaneTile tile, const T* centres, PlaneSums sums) {
  for (int64_t plane = 0; plane < tile.planes; ++plane) {
    const double centre = kCentred ? centres[plane] : 0;
    StretchSum<double, 4> plain;
    StretchSum<double, 4> squares;
    for (int64_t row = 0; row < tile.rows; ++row) {
      const E* x = tile.x.row<const E>(row) + plane * tile.length;
      for_each_stretch<double, 4>(0, tile.length, [&]<class S>(S, int64_t at) HWY_ATTR {
        const typename S::Tag d;
        S::fetch(x + at, tile.x.lead);
        FOOTHILL_EACH(i, S::kVectors) {
          const auto distance = S::get_in_any_order(x + at, i) - hn::Set(d, centre);
          if (kCentred) plain.add(i, distance, hn::Set(d, 1));
          squares.add(i, distance, distance);
        }
      });
    }
    if (kCentred) sums.plain[plane] += plain.total();
    sums.products[plane] += squares.total();
  }
}

template <class E, class T>
HWY_FLATTEN void add_moments_down(const PlaneTile tile, const T* centres, PlaneSums sums) {
  for (int64_t first = 0; first < tile.rows; first += kPlaneRowsAtOnce) {
    const int64_t end = std::min(first + kPlaneRowsAtOnce, tile.rows);
    NextRows<E> next(tile.x, first, tile.planes);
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
        const E* x = tile.x.row<const E>(row) + at;
        next.template fetch<S>();
        FOOTHILL_EACH(i, S::kVectors) {
          const V distance = S::get(x, i) - centre[i];
          // The adders are busy with converting and subtracting.
          plain[i] = hn::MulAdd(distance, hn::Set(typename S::Tag(), 1), plain[i]);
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

template <class E, class T>
void add_moments(const PlaneTile& tile, const T* centres, PlaneSums sums) {
  if (centres == nullptr) return add_moments_along<false, E>(tile, centres, sums);
  if (tile.length == 1) return add_moments_down<E>(tile, centres, sums);
  add_moments_along<true, E>(tile, centres, sums);
}

template <class E, class T>
HWY_FLATTEN void add_gradients_along(const PlaneTile tile, const PlaneTerms<T> terms,
                                     PlaneSums sums) {
  constexpr int64_t kLongest = kLongestSum<T, 2>;
  const int64_t rows_at_once = std::max<int64_t>(kLongest / 2 / tile.length, 1);
  const auto add_part = [&](int64_t plane, int64_t first_row, int64_t first) HWY_ATTR {
    const T centre = terms.centre[plane];
    const T slope = terms.slope[plane];
    const int64_t end = std::min(first + kLongest, tile.length);
    StretchSum<T, 2> plain;
    StretchSum<T, 2> products;
    for (int64_t row = first_row; row < std::min(first_row + rows_at_once, tile.rows); ++row) {
      const E* x = tile.x.row<const E>(row) + plane * tile.length;
      const E* dy = tile.dy.row<const E>(row) + plane * tile.length;
      for_each_stretch<T, 2>(first, end, [&]<class S>(S, int64_t at) HWY_ATTR {
        const typename S::Tag d;
        S::fetch(x + at, tile.x.lead);
        S::fetch(dy + at, tile.dy.lead);
        FOOTHILL_EACH(i, S::kVectors) {
          const auto gradient = S::get_in_any_order(dy + at, i);
          plain.add(i, gradient, hn::Set(d, 1));
          products.add(i, gradient,
                       (S::get_in_any_order(x + at, i) - hn::Set(d, centre)) * hn::Set(d, slope));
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

template <class E, class T>
HWY_FLATTEN void add_gradients_down(const PlaneTile tile, const PlaneTerms<T> terms,
                                    PlaneSums sums) {
  for (int64_t first = 0; first < tile.rows; first += kPlaneRowsAtOnce) {
    const int64_t end = std::min(first + kPlaneRowsAtOnce, tile.rows);
    NextRows<E> next_x(tile.x, first, tile.planes);
    NextRows<E> next_dy(tile.dy, first, tile.planes);
    for_each_stretch<T, 2>(0, tile.planes, [&]<class S>(S, int64_t at) HWY_ATTR {
      using V = hn::Vec<typename S::Tag>;
      V plain[S::kVectors];
      V products[S::kVectors];
      FOOTHILL_EACH(i, S::kVectors) plain[i] = products[i] = hn::Zero(typename S::Tag());
      for (int64_t row = first; row < end; ++row) {
        const E* x = tile.x.row<const E>(row) + at;
        const E* dy = tile.dy.row<const E>(row) + at;
        next_x.template fetch<S>();
        next_dy.template fetch<S>();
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

template <class E, class T>
void add_gradients(const PlaneTile& tile, const PlaneTerms<T>& terms, PlaneSums sums) {
  (tile.length == 1 ? add_gradients_down<E, T> : add_gradients_along<E, T>)(tile, terms, sums);
}

// With kSideBySide each element of a row is a plane, and otherwise a plane's terms fill a vector.
template <bool kHasDy, bool kSideBySide, class E, class T>
HWY_FLATTEN void write_planes_of(const PlaneTile tile, const PlaneTerms<T> terms) {
  const int64_t runs = kSideBySide ? 1 : tile.planes;
  const int64_t length = kSideBySide ? tile.planes : tile.length;
  for (int64_t row = 0; row < tile.rows; ++row) {
    for (int64_t run = 0; run < runs; ++run) {
      const E* x = tile.x.row<const E>(row) + run * length;
      const E* dy = kHasDy ? tile.dy.row<const E>(row) + run * length : x;
      E* out = tile.out.row<E>(row) + run * length;
      const T centre = terms.centre[run];
      const T slope = terms.slope[run];
      const T shift = terms.shift[run];
      const T gain = kHasDy ? terms.gain[run] : 0;
      for_each_stretch<T, 4>(0, length, [&]<class S>(S, int64_t at) HWY_ATTR {
        S::fetch(x + at, tile.x.lead);
        if (kHasDy) S::fetch(dy + at, tile.dy.lead);
        S::fetch(out + at, tile.out.lead);
        hn::Vec<typename S::Tag> results[S::kVectors];
        FOOTHILL_EACH(i, S::kVectors) {
          const auto term = [&](const T* each, T one) HWY_ATTR {
            return kSideBySide ? S::get(each + at, i) : hn::Set(typename S::Tag(), one);
          };
          const auto get = [&](const E* from) HWY_ATTR {
            return kSideBySide ? S::get(from + at, i) : S::get_in_any_order(from + at, i);
          };
          results[i] = hn::MulAdd(get(x) - term(terms.centre, centre), term(terms.slope, slope),
                                  term(terms.shift, shift));
          if (kHasDy) results[i] = hn::MulAdd(get(dy), term(terms.gain, gain), results[i]);
        }
        kSideBySide ? S::put_all(results, out + at) : S::put_in_that_order(results, out + at);
      });
    }
  }
}

template <class E, class T>
void write_planes(const PlaneTile& tile, const PlaneTerms<T>& terms) {
  constexpr void (*kVersions[2][2])(PlaneTile, PlaneTerms<T>) = {
      {write_planes_of<false, false, E, T>, write_planes_of<false, true, E, T>},
      {write_planes_of<true, false, E, T>, write_planes_of<true, true, E, T>}};
  kVersions[tile.dy.data != nullptr ? 1 : 0][tile.length == 1 ? 1 : 0](tile, terms);
}

template <class E, class T>
PlaneKernels<T> functions() {
  return {add_moments<E, T>, add_gradients<E, T>, write_planes<E, T>};
}

PlaneKernels<float> float_functions(aclDataType dtype) {
  return dtype == ACL_BF16 ? functions<Bf16Code, float>() : functions<float, float>();
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

template <>
PlaneKernels<float> plane_kernels(aclDataType dtype) {
  return FOOTHILL_DISPATCH(float_functions)(dtype);
}

template <>
PlaneKernels<double> plane_kernels(aclDataType /*dtype*/) {
  return N_SCALAR::functions<double, double>();
}

}  // namespace foothill
#endif
