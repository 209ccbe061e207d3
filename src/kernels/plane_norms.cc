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

enum class Moments { kSquares, kAboutZero, kAboutCentres };

template <Moments kWhich, class E, class T>
HWY_FLATTEN void add_moments_along(const PlaneTile tile, const T* centres, PlaneSums sums) {
  for (int64_t plane = 0; plane < tile.planes; ++plane) {
    const double centre = kWhich == Moments::kAboutCentres ? centres[plane] : 0;
    StretchSum<double, 4> plain;
    StretchSum<double, 4> squares;
    for (int64_t row = 0; row < tile.rows; ++row) {
      const E* x = tile.x.row<const E>(row) + plane * tile.length;
      for_each_stretch<double, 4>(0, tile.length, [&]<class S>(S, int64_t at) HWY_ATTR {
        const typename S::Tag d;
        S::fetch(x + at, tile.x.lead);
        FOOTHILL_EACH(i, S::kVectors) {
          auto distance = S::get(x + at, i);
          if (kWhich == Moments::kAboutZero) plain.add(i, distance);
          if (kWhich == Moments::kAboutCentres) {
            distance = distance - hn::Set(d, centre);
            plain.add(i, distance, hn::Set(d, 1));  // The adders are busy with subtracting.
          }
          squares.add(i, distance, distance);
        }
      });
    }
    if (kWhich != Moments::kSquares) sums.plain[plane] += plain.total();
    sums.products[plane] += squares.total();
  }
}

template <Moments kWhich, class E, class T>
HWY_FLATTEN void add_moments_down(const PlaneTile tile, const T* centres, PlaneSums sums) {
  constexpr bool kCentred = kWhich == Moments::kAboutCentres;
  for (int64_t first = 0; first < tile.rows; first += kPlaneRowsAtOnce) {
    const int64_t end = std::min(first + kPlaneRowsAtOnce, tile.rows);
    NextRows<E> next(tile.x, first, tile.planes);
    for_each_stretch<double, 4>(0, tile.planes, [&]<class S>(S, int64_t at) HWY_ATTR {
      const typename S::Tag d;
      using V = hn::Vec<typename S::Tag>;
      V centre[S::kVectors];
      V plain[S::kVectors];
      V squares[S::kVectors];
      FOOTHILL_EACH(i, S::kVectors) {
        centre[i] = kCentred ? S::get(centres + at, i) : hn::Zero(d);
        plain[i] = S::get(sums.plain + at, i);
        squares[i] = S::get(sums.products + at, i);
      }
      for (int64_t row = first; row < end; ++row) {
        const E* x = tile.x.row<const E>(row) + at;
        next.template fetch<S>();
        FOOTHILL_EACH(i, S::kVectors) {
          const V distance = kCentred ? S::get(x, i) - centre[i] : S::get(x, i);
          plain[i] = kCentred ? hn::MulAdd(distance, hn::Set(d, 1), plain[i]) : plain[i] + distance;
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
  constexpr Moments kBoth = std::is_same_v<E, T> ? Moments::kAboutCentres : Moments::kAboutZero;
  if constexpr (std::is_same_v<E, T>) {
    if (centres == nullptr) return add_moments_along<Moments::kSquares, E>(tile, centres, sums);
  }
  (tile.length == 1 ? add_moments_down<kBoth, E, T> : add_moments_along<kBoth, E, T>)(tile, centres,
                                                                                      sums);
}

template <class E, class T>
HWY_FLATTEN void add_gradients_along(const PlaneTile tile, const PlaneTerms<T> terms,
                                     PlaneSums sums) {
  constexpr int64_t kLongest = kLongestSum<T, 2>;
  const auto add_part = [&](int64_t plane, int64_t first_row, int64_t end_row, int64_t first,
                            int64_t end) HWY_ATTR {
    const T centre = terms.centre[plane];
    const T slope = terms.slope[plane];
    StretchSum<T, 2> plain;
    StretchSum<T, 2> products;
    for (int64_t row = first_row; row < end_row; ++row) {
      const E* x = tile.x.row<const E>(row) + plane * tile.length;
      const E* dy = tile.dy.row<const E>(row) + plane * tile.length;
      for_each_stretch<T, 2>(first, end, [&]<class S>(S, int64_t at) HWY_ATTR {
        const typename S::Tag d;
        S::fetch(x + at, tile.x.lead);
        S::fetch(dy + at, tile.dy.lead);
        FOOTHILL_EACH(i, S::kVectors) {
          const auto gradient = S::get_in_any_order(dy + at, i);
          plain.add(i, gradient);
          products.add(i, gradient,
                       (S::get_in_any_order(x + at, i) - hn::Set(d, centre)) * hn::Set(d, slope));
        }
      });
    }
    sums.plain[plane] += plain.total();
    sums.products[plane] += products.total();
  };
  // The loops below would take longer to set up than a small plane takes to sum.
  if (tile.rows == 1 && tile.length <= kLongest) {
    for (int64_t plane = 0; plane < tile.planes; ++plane) add_part(plane, 0, 1, 0, tile.length);
    return;
  }
  const int64_t rows_at_once = std::max<int64_t>(kLongest / 2 / tile.length, 1);
  for (int64_t row = 0; row < tile.rows; row += rows_at_once) {
    const int64_t end_row = std::min(row + rows_at_once, tile.rows);
    for (int64_t plane = 0; plane < tile.planes; ++plane) {
      for (int64_t at = 0; at < tile.length; at += kLongest) {
        add_part(plane, row, end_row, at, std::min(at + kLongest, tile.length));
      }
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

// One row of a tile.
template <bool kHasDy, bool kFetches, class E>
struct WrittenRow {
  HWY_INLINE WrittenRow(const PlaneTile& given, int64_t row)
      : tile(given),
        x(tile.x.row<const E>(row)),
        dy(kHasDy ? tile.dy.row<const E>(row) : x),
        out(tile.out.row<E>(row)) {}

  // term(one of the arrays of terms, a vector's number) gives that vector's terms.
  template <class S, class T, class Term>
  HWY_INLINE void write(int64_t at, const PlaneTerms<T>& terms, const Term& term) const {
    if (kFetches) {
      S::fetch(x + at, tile.x.lead);
      if (kHasDy) S::fetch(dy + at, tile.dy.lead);
      S::fetch(out + at, tile.out.lead);
    }
    hn::Vec<typename S::Tag> results[S::kVectors];
    FOOTHILL_EACH(i, S::kVectors) {
      results[i] = hn::MulAdd(S::get_in_any_order(x + at, i) - term(terms.centre, i),
                              term(terms.slope, i), term(terms.shift, i));
      if (kHasDy)
        results[i] = hn::MulAdd(S::get_in_any_order(dy + at, i), term(terms.gain, i), results[i]);
    }
    S::put_in_that_order(results, out + at);
  }

  const PlaneTile& tile;
  const E* x;
  const E* dy;
  E* out;
};

// A plane's terms fill a vector.
template <bool kHasDy, bool kFetches, class E, class T>
HWY_FLATTEN void write_along(const PlaneTile tile, const PlaneTerms<T> terms) {
  for (int64_t i = 0; i < tile.rows; ++i) {
    const WrittenRow<kHasDy, kFetches, E> row(tile, i);
    for (int64_t plane = 0; plane < tile.planes; ++plane) {
      T own[] = {terms.centre[plane], terms.slope[plane], terms.shift[plane],
                 kHasDy ? terms.gain[plane] : 0};
      for_each_overlapping_stretch<T>(tile.length, [&]<class S>(S, int64_t at) HWY_ATTR {
        row.template write<S>(
            plane * tile.length + at, PlaneTerms<T>{own, own + 1, own + 2, own + 3},
            [](const T* one, int) HWY_ATTR { return hn::Set(typename S::Tag(), *one); });
      });
    }
  }
}

// Each element of a row is a plane. The terms are first put in the order that the elements come in.
template <bool kHasDy, class E, class T>
HWY_FLATTEN void write_across(const PlaneTile tile, PlaneTerms<T> terms) {
  HWY_ALIGN T ordered[4][kMostPlanesAcross + kLanes];
  const auto reorder = [&](T*& each, T* room) HWY_ATTR {
    for_each_stretch<T, 4>(0, tile.planes, [&]<class S>(S, int64_t at) HWY_ATTR {
      FOOTHILL_EACH(i, S::kVectors)
      S::put(S::template get_in_order_of<E>(each + at, i), room + at, i);
    });
    each = room;
  };
  if constexpr (std::is_same_v<E, Bf16Code> && kLanes > 1) {
    reorder(terms.centre, ordered[0]);
    reorder(terms.slope, ordered[1]);
    reorder(terms.shift, ordered[2]);
    if (kHasDy) reorder(terms.gain, ordered[3]);
  }
  for (int64_t i = 0; i < tile.rows; ++i) {
    const WrittenRow<kHasDy, true, E> row(tile, i);
    for_each_stretch<T, 4>(0, tile.planes, [&]<class S>(S, int64_t at) HWY_ATTR {
      row.template write<S>(
          at, terms, [=](const T* each, int vector) HWY_ATTR { return S::get(each + at, vector); });
    });
  }
}

template <bool kHasDy, class E, class T>
void write_planes_with(const PlaneTile& tile, const PlaneTerms<T>& terms) {
  if (tile.length == 1) return write_across<kHasDy, E>(tile, terms);
  // Short planes keep the processor busy enough, and it finds its own way along one row.
  constexpr int64_t kShortPlane = 64;
  const bool fetches = tile.rows > 1 || tile.length > kShortPlane;
  (fetches ? write_along<kHasDy, true, E, T> : write_along<kHasDy, false, E, T>)(tile, terms);
}

template <class E, class T>
void write_planes(const PlaneTile& tile, const PlaneTerms<T>& terms) {
  (tile.dy.data != nullptr ? write_planes_with<true, E, T> : write_planes_with<false, E, T>)(tile,
                                                                                             terms);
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
