#include "ops/reduce/best_elements.h"

#include "kernels/extremes.h"
#include "loops/promotion.h"
#include "loops/reduce/reduction.h"

namespace foothill {
namespace {

static_assert(kMostTileElements <= 1 << 15, "A row's number must fit a rank");

// The narrowest type that holds the elements and has a kernel.
aclDataType ranked_type(aclDataType dtype) {
  if (category_of(dtype) == Category::kFloat) return bits_of(dtype) < 16 ? ACL_FLOAT : dtype;
  return bits_of(dtype) < 16 ? ACL_INT16 : dtype;
}

template <class Rank>
Ranking<Rank> ranking_for(Best best, aclDataType dtype) {
  using Limits = std::numeric_limits<Rank>;
  Ranking<Rank> ranking;
  if (best == Best::kLeast || best == Best::kLeastMagnitude) ranking.flipped = -1;
  if (category_of(dtype) != Category::kFloat) {
    if (DTypeSet{ACL_UINT16, ACL_UINT32, ACL_UINT64}.contains(dtype)) {
      ranking.flipped ^= Limits::lowest();
    }
    return ranking;
  }
  const int mantissa_bits = dtype == ACL_BF16      ? 7
                            : dtype == ACL_FLOAT16 ? 10
                            : dtype == ACL_FLOAT   ? 23
                                                   : 52;
  const auto nans_of_a_sign = static_cast<Rank>((int64_t{1} << mantissa_bits) - 1);
  const bool keeps_sign = best == Best::kGreatest || best == Best::kLeast;
  ranking.flipped_if_negative = keeps_sign ? Limits::max() : Limits::lowest();
  ranking.added = -nans_of_a_sign;
  ranking.first_nan = Limits::max() - 2 * nans_of_a_sign + 1;
  const Rank zero = ranking.rank_of(0);
  const Rank negative_zero = ranking.rank_of(Limits::lowest());
  ranking.better_zero = std::max(zero, negative_zero);
  ranking.worse_zero = std::min(zero, negative_zero);
  return ranking;
}

// Elements come and go as the bits of `dtype`.
template <class Rank>
struct RankReducer {
  using In = std::tuple<Rank>;
  static constexpr Rank kWorst = std::numeric_limits<Rank>::lowest();
  static constexpr double kNanosecondsPerElement = 0.025 * sizeof(Rank);

  static RankedMatrix matrix_of(const ReductionTile& tile) {
    return {tile.inputs[0].data, tile.inputs[0].pitch, tile.rows,
            tile.columns,        tile.keeps_columns,   tile.first_position};
  }

  aclDataType dtype;
  Ranking<Rank> ranking;
  Extremes<Rank> kernels = extremes<Rank>();
};

template <class Rank>
struct BestValue : RankReducer<Rank> {
  using Out = std::tuple<Rank>;
  using State = Rank;

  void adjust(TileReducer::Traits& traits) const {
    traits.inputs[0] = traits.outputs[0] = this->dtype;
  }
  State identity() const { return this->kWorst; }
  void add(const ReductionTile& tile, State* best) const {
    this->kernels.ranks(this->ranking, this->matrix_of(tile), best);
  }
  State merge(State a, State b) const { return std::max(a, b); }
  Out finish(State rank, int64_t /*count*/) const { return this->ranking.bits_at(rank); }
};

template <class Rank>
struct BestPosition : RankReducer<Rank> {
  using Out = std::tuple<int64_t, Rank>;
  using State = RankAt<Rank>;

  void adjust(TileReducer::Traits& traits) const {
    traits.inputs[0] = traits.outputs[1] = this->dtype;
    traits.uses_positions = true;
  }
  // If nothing beats this, all are equal to it and the first is the answer.
  State identity() const { return {this->kWorst, 0}; }
  void add(const ReductionTile& tile, State* best) const {
    this->kernels.positions(this->ranking, this->matrix_of(tile), best);
  }
  State merge(State earlier, State later) const {
    return this->ranking.lowest_tie(later.rank) > earlier.rank ? later : earlier;
  }
  Out finish(State best, int64_t /*count*/) const {
    return {best.position, this->ranking.bits_at(best.rank)};
  }
};

template <template <class> class Reducer>
Work reduce_ranks(Best best, const Operand& self, uint32_t axes,
                  std::initializer_list<Operand> outputs) {
  const aclDataType dtype = ranked_type(self.dtype);
  const auto in = [&]<class Rank>(Rank /*zero*/) {
    return reduce(Reducer<Rank>{{dtype, ranking_for<Rank>(best, dtype)}}, {self}, axes, outputs,
                  Reducer<Rank>::kNanosecondsPerElement);
  };
  return bits_of(dtype) == 16   ? in(int16_t{})
         : bits_of(dtype) == 32 ? in(int32_t{})
                                : in(int64_t{});
}

}  // namespace

Work best_values(Best best, const Operand& self, uint32_t axes, const Operand& out) {
  return reduce_ranks<BestValue>(best, self, axes, {out});
}

Work best_positions(Best best, const Operand& self, uint32_t axes, const Operand& positions,
                    const Operand* values) {
  return values ? reduce_ranks<BestPosition>(best, self, axes, {positions, *values})
                : reduce_ranks<BestPosition>(best, self, axes, {positions});
}

}  // namespace foothill
