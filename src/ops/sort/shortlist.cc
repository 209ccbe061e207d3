// The line is seen as a matrix, and each column has a leader. If `wanted` leaders are at least as
// good as some bound, no element that is worse can be wanted. NaN never leads, and is always kept.
#include "ops/sort/shortlist.h"

#include <algorithm>
#include <functional>
#include <limits>

#include "base/arithmetic.h"
#include "kernels/true_flags.h"
#include "loops/ordered_type.h"

namespace foothill {
namespace {

// With twice as many leaders as are wanted, the list has about 1.4 times as many elements.
int64_t leaders_for(int64_t wanted) { return round_up<int64_t>(2 * wanted, 16); }

// The one of `leaders` that has `wanted - 1` before it. Counting needs no branch.
template <class T, class Before>
T bound_among(std::span<T> leaders, int64_t wanted, Before before) {
  constexpr size_t kMostCounted = 64;
  if (leaders.size() > kMostCounted) {
    std::nth_element(leaders.begin(), leaders.begin() + wanted - 1, leaders.end(), before);
    return leaders[wanted - 1];
  }
  T bound = leaders[0];
  int32_t most = -1;
  for (const T leader : leaders) {
    int32_t better = 0;
    for (const T other : leaders) better += before(other, leader) ? 1 : 0;
    const int32_t score = better < wanted ? better : -1;
    bound = score > most ? leader : bound;
    most = std::max(most, score);
  }
  return bound;
}

template <class T, class Before>
int64_t shortlist_of(const T* line, int64_t length, int64_t wanted, Before before, T worst,
                     int64_t* positions, void* spare) {
  const int64_t columns = leaders_for(wanted);
  const auto better = [before](T leader, T value) {
    return before(value, leader) ? value : leader;
  };
  T* __restrict leaders = static_cast<T*>(spare);
  std::fill_n(leaders, columns, worst);
  for (const T* rows = line; line + length - rows >= 4 * columns; rows += 4 * columns) {
    for (int64_t i = 0; i < columns; ++i) {
      leaders[i] = better(
          better(better(better(leaders[i], rows[i]), rows[i + columns]), rows[i + 2 * columns]),
          rows[i + 3 * columns]);
    }
  }
  const T bound = bound_among(std::span<T>(leaders, columns), wanted, before);
  auto* flags = reinterpret_cast<uint8_t*>(leaders);
  for (int64_t i = 0; i < length; ++i) flags[i] = before(bound, line[i]) ? 0 : UINT8_MAX;
  return list_true({flags, static_cast<size_t>(length)}, positions);
}

}  // namespace

bool shortlist_pays(int64_t length, int64_t wanted) {
  return wanted > 0 && length / 4 >= leaders_for(wanted);
}

int64_t shortlist(aclDataType type, const std::byte* line, int64_t length, int64_t wanted,
                  bool descending, int64_t* positions, void* spare) {
  return with_ordered_type(type, [=]<class T>(T /*zero*/) {
    using Limits = std::numeric_limits<T>;
    const T least = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
    const T greatest = Limits::has_infinity ? Limits::infinity() : Limits::max();
    const auto* values = reinterpret_cast<const T*>(line);
    return descending
               ? shortlist_of(values, length, wanted, std::greater(), least, positions, spare)
               : shortlist_of(values, length, wanted, std::less(), greatest, positions, spare);
  });
}

}  // namespace foothill
