// Seeing an element twice changes no result, so the last vector of a row overlaps the one before.
#include "kernels/extremes.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/extremes.cc"
#include <hwy/foreach_target.h>

#include "kernels/lane_folds-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// For a matrix whose rows fill a vector of D.
template <class D>
class Contest {
  using Rank = hn::TFromD<D>;
  using V = hn::Vec<D>;
  static constexpr int64_t kWidth = hn::MaxLanes(D());
  static constexpr int64_t kBytes = sizeof(Rank);

 public:
  Contest(const Ranking<Rank>& ranking, const RankedMatrix& matrix)
      : ranking_(ranking), matrix_(matrix), last_(matrix.columns - kWidth) {}

  HWY_INLINE void improve(Rank* best) const {
    if (!matrix_.keeps_columns) {
      for (int64_t row = 0; row < matrix_.rows; ++row) {
        best[row] = std::max(best[row], best_of_row(row));
      }
      return;
    }
    int64_t row = 0;
    for (; row + 4 <= matrix_.rows; row += 4) improve_by_rows<4>(row, best);
    for (; row < matrix_.rows; ++row) improve_by_rows<1>(row, best);
  }

  // A row is read a second time only if it holds a better element.
  HWY_INLINE void improve(RankAt<Rank>* best) const {
    if (matrix_.keeps_columns) {
      for (int64_t next = 0; next < matrix_.columns; next += kWidth) {
        improve_columns(std::min(next, last_), best);
      }
      return;
    }
    for (int64_t row = 0; row < matrix_.rows; ++row) {
      const Rank least = ranking_.lowest_tie(best_of_row(row));
      if (least <= best[row].rank) continue;
      const int64_t column = first_above(row, least - 1);
      best[row] = {ranking_.rank_of(load_unaligned<Rank>(address(row, column))),
                   matrix_.first_position + column};
    }
  }

 private:
  static HWY_INLINE V all(Rank value) { return hn::Set(D(), value); }

  HWY_INLINE const std::byte* address(int64_t row, int64_t column) const {
    return matrix_.data + (row * matrix_.pitch + column) * kBytes;
  }

  HWY_INLINE V flips_for(V given) const {
    const V usual = all(ranking_.flipped);
    const V more = all(ranking_.flipped_if_negative);
    if constexpr (HWY_TARGET == HWY_AVX2 && kBytes >= 4) {  // It selects by the sign in one step.
      return hn::IfNegativeThenElse(given, hn::Xor(usual, more), usual);
    } else {
      return hn::Xor(usual, hn::And(hn::BroadcastSignBit(given), more));
    }
  }

  HWY_INLINE V ranks_at(int64_t row, int64_t column) const {
    const V given = load(D(), address(row, column));
    return hn::Add(hn::Xor(given, flips_for(given)), all(ranking_.added));
  }

  HWY_INLINE Rank best_of_row(int64_t row) const {
    V best = all(std::numeric_limits<Rank>::lowest());
    int64_t column = 0;
    for (; column + 3 * kWidth < last_; column += 4 * kWidth) {
      prefetch<4 * kWidth * kBytes>(address(row, column), kUsualLead);
      const V left = hn::Max(ranks_at(row, column), ranks_at(row, column + kWidth));
      const V right =
          hn::Max(ranks_at(row, column + 2 * kWidth), ranks_at(row, column + 3 * kWidth));
      best = hn::Max(best, hn::Max(left, right));
    }
    for (; column < last_; column += kWidth) best = hn::Max(best, ranks_at(row, column));
    return fold_halves<LaneFold::kMax>(D(), hn::Max(best, ranks_at(row, last_)));
  }

  template <int64_t kRows>
  HWY_INLINE void improve_by_rows(int64_t first, Rank* best) const {
    const auto improve_at = [&](int64_t column) HWY_ATTR {
      V leaders = hn::LoadU(D(), best + column);
      for (int64_t row = first; row < first + kRows; ++row) {
        prefetch<1>(address(row, column), kRows * matrix_.pitch * kBytes);
        leaders = hn::Max(leaders, ranks_at(row, column));
      }
      hn::StoreU(leaders, D(), best + column);
    };
    for (int64_t column = 0; column < last_; column += kWidth) improve_at(column);
    improve_at(last_);
  }

  HWY_INLINE int64_t first_above(int64_t row, Rank bound) const {
    for (int64_t column = 0; column < last_; column += kWidth) {
      const auto above = hn::Gt(ranks_at(row, column), all(bound));
      if (!hn::AllFalse(D(), above)) return column + hn::FindFirstTrue(D(), above);
    }
    return last_ +
           std::max<int64_t>(hn::FindFirstTrue(D(), hn::Gt(ranks_at(row, last_), all(bound))), 0);
  }

  HWY_INLINE void improve_columns(int64_t column, RankAt<Rank>* best) const {
    V leaders = ranks_at(0, column);
    V their_rows = hn::Zero(D());
    V this_row = hn::Zero(D());
    for (int64_t row = 1; row < matrix_.rows; ++row) {
      prefetch<1>(address(row, column), 2 * kCacheLineBytes);
      this_row = hn::Add(this_row, all(1));
      const V ranks = ranks_at(row, column);
      const V ties =
          hn::IfThenElse(hn::Eq(ranks, all(ranking_.better_zero)), all(ranking_.worse_zero),
                         hn::Min(ranks, all(ranking_.first_nan)));
      const auto wins = hn::Gt(ties, leaders);
      leaders = hn::IfThenElse(wins, ranks, leaders);
      their_rows = hn::IfThenElse(wins, this_row, their_rows);
    }
    Rank ranks[kWidth];
    Rank rows[kWidth];
    hn::StoreU(leaders, D(), ranks);
    hn::StoreU(their_rows, D(), rows);
#pragma GCC unroll 1
    for (int64_t i = 0; i < kWidth; ++i) {
      if (ranking_.lowest_tie(ranks[i]) > best[column + i].rank) {
        best[column + i] = {ranks[i], matrix_.first_position + rows[i]};
      }
    }
  }

  // These are copies, so that writing a result cannot seem to change them.
  Ranking<Rank> ranking_;
  RankedMatrix matrix_;
  int64_t last_;  // Where a row's last vector starts.
};

template <class Rank, class Best>
void improve(const Ranking<Rank>& ranking, const RankedMatrix& matrix, Best* best) {
  using Widest = hn::ScalableTag<Rank>;
  using Narrow = hn::CappedTag<Rank, 16 / sizeof(Rank)>;
  const auto columns = static_cast<size_t>(matrix.columns);
  if (columns >= hn::MaxLanes(Widest())) return Contest<Widest>(ranking, matrix).improve(best);
  if (columns >= hn::MaxLanes(Narrow())) return Contest<Narrow>(ranking, matrix).improve(best);
  Contest<hn::CappedTag<Rank, 1>>(ranking, matrix).improve(best);
}

template <class Rank>
Extremes<Rank> extremes_of() {
  return {improve<Rank, Rank>, improve<Rank, RankAt<Rank>>};
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

template <class Rank>
Extremes<Rank> extremes() {
  return FOOTHILL_DISPATCH(extremes_of<Rank>)();
}

template Extremes<int16_t> extremes();
template Extremes<int32_t> extremes();
template Extremes<int64_t> extremes();

}  // namespace foothill
#endif
