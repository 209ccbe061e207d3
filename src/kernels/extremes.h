// The best element of each row or column of a matrix. Elements are compared as integers of their
// own width, so one kernel serves both directions and every type of that width.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace foothill {

// Turns an element's bits into a rank, which is greater for a better element. `Rank` is int16_t,
// int32_t or int64_t. As it is made, it suits signed integers of which the greatest is best.
template <class Rank>
struct Ranking {
  using Limits = std::numeric_limits<Rank>;

  Rank flipped_if_negative = 0;
  Rank flipped = 0;
  Rank added = 0;  // It wraps, which moves the NaNs from below the numbers to above them.
  Rank first_nan = Limits::max();
  Rank better_zero = 0;
  Rank worse_zero = 0;

  Rank rank_of(Rank bits) const { return plus(straightened(bits) ^ flipped, added); }
  Rank bits_at(Rank rank) const { return straightened(plus(rank, -added) ^ flipped); }

  // The lowest rank of an element that ties with this one. All NaNs tie, and so do both zeros.
  Rank lowest_tie(Rank rank) const {
    return rank == better_zero ? worse_zero : std::min(rank, first_nan);
  }

 private:
  Rank straightened(Rank bits) const { return bits ^ (bits < 0 ? flipped_if_negative : 0); }
  static Rank plus(Rank a, Rank b) {
    return static_cast<Rank>(static_cast<std::make_unsigned_t<Rank>>(a) + b);
  }
};

template <class Rank>
struct RankAt {
  Rank rank;
  int64_t position;
};

struct RankedMatrix {
  const std::byte* data;
  int64_t pitch;  // Elements from one row to the next.
  int64_t rows;   // At most 2^15.
  int64_t columns;
  bool keeps_columns;      // There is a best element for each column, or else for each row.
  int64_t first_position;  // Of the first element of each.
};

// Each function replaces those of `best` that an element beats. Of ties, the first stays.
template <class Rank>
struct Extremes {
  void (*ranks)(const Ranking<Rank>&, const RankedMatrix&, Rank* best);
  void (*positions)(const Ranking<Rank>&, const RankedMatrix&, RankAt<Rank>* best);
};

template <class Rank>
Extremes<Rank> extremes();

}  // namespace foothill
