// The loops that line kernels are made of. Included once for each SIMD target.
//
// A Formula gives, for vectors x and y from the two inputs (with one input, both are the same):
//   kInputs      1 or 2
//   kShifts      whether its guard is the line's maximum. If not, its results must be linear in x
//   kKeepsTerms  whether a result is just a term times the factor
//   term(x, y, guard), which is summed
//   factor(sum)
//   result(x, y, guard, factor)
#if defined(FOOTHILL_KERNELS_LINES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_KERNELS_LINES_INL_H_
#undef FOOTHILL_KERNELS_LINES_INL_H_
#else
#define FOOTHILL_KERNELS_LINES_INL_H_
#endif

#include <algorithm>
#include <limits>
#include <type_traits>

#include "kernels/codecs-inl.h"
#include "kernels/line_tile.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

static_assert(kLineGroup % kLanes == 0);

// A formula that is linear in x, for lines whose x must be scaled down by their guard. With a guard
// of 1 it gives the same bits as the formula itself.
template <class Formula>
struct ScaledDown : Formula {
  static HWY_INLINE VFloat term(VFloat x, VFloat y, VFloat scale) {
    return Formula::term(x * scale, y, scale);
  }
  static HWY_INLINE VFloat result(VFloat x, VFloat y, VFloat scale, VFloat factor) {
    return Formula::result(x * scale, y, scale, factor) / scale;
  }
};

// Each step is finished for the whole tile before the next, so that short lines do not wait on
// their own sums. A row's last vector may overlap the one before, but has a slot of its own in
// the terms, and in the sums of columns.
template <class Formula, class Codec>
class LineLoops {
 public:
  static constexpr LineKernels kernels() {
    return {sum_up, map, Formula::kShifts ? LineGuard::kMaximum : LineGuard::kScale,
            Formula::kKeepsTerms};
  }

 private:
  template <class, class>
  friend class LineLoops;

  static constexpr int64_t kStep = kLanes;
  // Longer sums are made of partial sums this long, which keeps their error small.
  static constexpr int64_t kLongestPlainSum = 128;
  // The maximum of nothing but -inf, which then adds 0 to the sum of its line and not NaN.
  static constexpr float kLeastMaximum = std::numeric_limits<float>::lowest();
  // A line whose sum reaches kLargeSum is summed again at kSmallScale. Either way, no later step
  // can overflow unless its result does. Float16 values are too small to need that.
  static constexpr bool kMayOverflow = !Formula::kShifts && !std::is_same_v<Codec, Float16>;
  static constexpr float kLargeSum = 0x1p80F;
  static constexpr float kSmallScale = 0x1p-40F;

  static HWY_INLINE VFloat get(const float* from) { return hn::LoadU(Floats(), from); }
  static HWY_INLINE void put(VFloat value, float* to) { hn::StoreU(value, Floats(), to); }

  struct TileRow {
    HWY_INLINE TileRow(const LineTile& given, int64_t row)
        : first(given.in[0] + row * given.in_pitch[0]),
          second(Formula::kInputs == 2 ? given.in[1] + row * given.in_pitch[1] : first),
          out(given.out + row * given.out_pitch),
          last(given.columns - kStep),
          last_slot((given.columns - 1) & -kStep),
          terms(Formula::kKeepsTerms && given.terms != nullptr
                    ? given.terms + row * ((given.columns + kLineGroup - 1) & -kLineGroup)
                    : nullptr),
          lead(given.lead) {}

    HWY_INLINE VFloat x(int64_t at) const { return Codec::load(first + at * Codec::kBytes); }
    HWY_INLINE VFloat y(int64_t at) const { return Codec::load(second + at * Codec::kBytes); }

    // Memory would be idle during a step that only reads the tile again. Without a maximum to find,
    // each step is the first to touch a tensor, and prefetching only slows it down.
    HWY_INLINE void fetch_ahead(int64_t at) const {
      prefetch<1>(first + at * Codec::kBytes, lead[0]);
      if constexpr (Formula::kInputs == 2) prefetch<1>(second + at * Codec::kBytes, lead[1]);
      prefetch<1>(out + at * Codec::kBytes, 0);
    }

    HWY_INLINE VFloat term(int64_t at, int64_t slot, VFloat guard) const {
      if constexpr (Formula::kShifts) fetch_ahead(at);
      const VFloat value = Formula::term(x(at), y(at), guard);
      if (Formula::kKeepsTerms && terms != nullptr) put(value, terms + slot);
      return value;
    }

    HWY_INLINE VFloat result(int64_t at, int64_t slot, VFloat guard, VFloat factor) const {
      if (Formula::kKeepsTerms && terms != nullptr) return get(terms + slot) * factor;
      return Formula::result(x(at), y(at), guard, factor);
    }

    // In place, the last vector must be read before the one that it overlaps is written.
    template <class Entries>
    HWY_INLINE void write_results(Entries guard, Entries factor) const {
      const VFloat last_result = result(last, last_slot, guard(last_slot), factor(last_slot));
      for (int64_t at = 0; at < last; at += kStep) {
        Codec::store_one(result(at, at, guard(at), factor(at)), out + at * Codec::kBytes, false);
      }
      Codec::store_one(last_result, out + last * Codec::kBytes, false);
    }

    const std::byte* first;
    const std::byte* second;
    std::byte* out;
    int64_t last;
    int64_t last_slot;
    float* terms;
    std::array<ptrdiff_t, kMaxLineInputs> lead;
  };

  struct SameForAll {
    VFloat value;
    HWY_INLINE VFloat operator()(int64_t /*slot*/) const { return value; }
  };

  struct OneForEach {
    const float* values;
    HWY_INLINE VFloat operator()(int64_t slot) const { return get(values + slot); }
  };

  // A NaN may or may not show, but it does in the sum.
  static HWY_INLINE float maximum_of(const TileRow& row) {
    VFloat even = row.x(row.last);
    VFloat odd = hn::Set(Floats(), kLeastMaximum);
    int64_t at = 0;
    for (; at + 3 * kStep < row.last; at += 4 * kStep) {
      even = hn::Max(even, hn::Max(row.x(at), row.x(at + kStep)));
      odd = hn::Max(odd, hn::Max(row.x(at + 2 * kStep), row.x(at + 3 * kStep)));
    }
    for (; at < row.last; at += kStep) even = hn::Max(even, row.x(at));
    return hn::GetLane(hn::MaxOfLanes(Floats(), hn::Max(even, odd)));
  }

  static HWY_INLINE float sum_of(const TileRow& row, VFloat guard) {
    const auto repeated = hn::FirstN(Floats(), row.last_slot - row.last);
    VFloat total = hn::IfThenZeroElse(repeated, row.term(row.last, row.last_slot, guard));
    for (int64_t at = 0; at < row.last;) {
      const int64_t end = std::min(row.last, at + kLongestPlainSum * kStep);
      VFloat part = hn::Zero(Floats());
      for (; at + kStep < end; at += 2 * kStep) {
        part = part + (row.term(at, at, guard) + row.term(at + kStep, at + kStep, guard));
      }
      if (at < end) {
        part = part + row.term(at, at, guard);
        at += kStep;
      }
      total = total + part;
    }
    return hn::GetLane(hn::SumOfLanes(Floats(), total));
  }

  static void sum_up_rows(const LineTile tile, LineSums sums) {
    for (int64_t i = 0; Formula::kShifts && i < tile.rows; ++i) {
      sums.guard[i] = maximum_of(TileRow(tile, i));
    }
    for (int64_t i = 0; i < tile.rows; ++i) {
      sums.sum[i] = sum_of(TileRow(tile, i), hn::Set(Floats(), sums.guard[i]));
    }
  }

  static void sum_up_columns(const LineTile tile, LineSums sums, int64_t entries) {
    for (int64_t i = 0; Formula::kShifts && i < tile.rows; ++i) {
      const TileRow row(tile, i);
      for (int64_t slot = 0; slot <= row.last_slot; slot += kStep) {
        put(hn::Max(get(sums.guard + slot), row.x(std::min(slot, row.last))), sums.guard + slot);
      }
    }
    for (int64_t first = 0; first < tile.rows; first += kLongestPlainSum) {
      std::fill_n(sums.spare, entries, 0.0F);
      for (int64_t i = first; i < std::min(tile.rows, first + kLongestPlainSum); ++i) {
        const TileRow row(tile, i);
        for (int64_t slot = 0; slot <= row.last_slot; slot += kStep) {
          const VFloat term = row.term(std::min(slot, row.last), slot, get(sums.guard + slot));
          put(get(sums.spare + slot) + term, sums.spare + slot);
        }
      }
      for (int64_t slot = 0; slot < entries; ++slot) sums.sum[slot] += sums.spare[slot];
    }
  }

  static int64_t entries_of(const LineTile& tile) {
    return round_up(tile.lines_are_columns ? tile.columns : tile.rows, kLineGroup);
  }

  static HWY_INLINE void add_terms(const LineTile& tile, LineSums sums, int64_t entries) {
    std::fill_n(sums.sum, entries, 0.0F);
    tile.lines_are_columns ? sum_up_columns(tile, sums, entries) : sum_up_rows(tile, sums);
  }

  // Returns whether any line has a large sum. NaN counts as one, as two overflows can make it.
  static HWY_INLINE bool scale_down_large_sums(LineSums sums, int64_t entries) {
    bool found = false;
    for (int64_t slot = 0; slot < entries; slot += kStep) {
      const auto small = hn::Abs(get(sums.sum + slot)) < hn::Set(Floats(), kLargeSum);
      if (HWY_LIKELY(hn::AllTrue(Floats(), small))) continue;
      put(hn::IfThenElse(small, hn::Set(Floats(), 1), hn::Set(Floats(), kSmallScale)),
          sums.guard + slot);
      found = true;
    }
    return found;
  }

  static void sum_up(const LineTile& tile, LineSums sums) {
    const int64_t entries = entries_of(tile);
    std::fill_n(sums.guard, entries, Formula::kShifts ? kLeastMaximum : 1.0F);
    add_terms(tile, sums, entries);
    if constexpr (kMayOverflow) {
      if (scale_down_large_sums(sums, entries)) {
        LineLoops<ScaledDown<Formula>, Codec>::add_terms(tile, sums, entries);
      }
    }
  }

  static void write_results(const LineTile& given, LineSums sums) {
    const LineTile tile = given;
    for (int64_t i = 0; i < tile.rows; ++i) {
      if (tile.lines_are_columns) {
        TileRow(tile, i).write_results(OneForEach{sums.guard}, OneForEach{sums.spare});
      } else {
        TileRow(tile, i).write_results(SameForAll{hn::Set(Floats(), sums.guard[i])},
                                       SameForAll{hn::Set(Floats(), sums.spare[i])});
      }
    }
  }

  static void map(const LineTile& tile, LineSums sums) {
    const VFloat one = hn::Set(Floats(), 1);
    VFloat least_scale = one;
    for (int64_t slot = 0, entries = entries_of(tile); slot < entries; slot += kStep) {
      put(Formula::factor(get(sums.sum + slot)), sums.spare + slot);
      if constexpr (kMayOverflow) least_scale = hn::Min(least_scale, get(sums.guard + slot));
    }
    if constexpr (kMayOverflow) {
      if (!hn::AllTrue(Floats(), least_scale == one)) {
        return LineLoops<ScaledDown<Formula>, Codec>::write_results(tile, sums);
      }
    }
    write_results(tile, sums);
  }
};

template <class Formula>
LineKernels line_kernels_of(aclDataType dtype) {
  if (dtype == ACL_FLOAT) return LineLoops<Formula, Float32>::kernels();
  return dtype == ACL_FLOAT16 ? LineLoops<Formula, Float16>::kernels()
                              : LineLoops<Formula, BFloat16>::kernels();
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
