#include "loops/index/pick_groups.h"

#include <bit>
#include <numeric>

namespace foothill {

// A hash table numbers the groups, and a counting sort lists their picks.
PickGroups::PickGroups(std::span<const int64_t> offsets) : picks_(offsets.size()) {
  constexpr uint64_t kGoldenRatio = 0x9E37'79B9'7F4A'7C15;
  constexpr int64_t kFree = -1;
  const int bits = static_cast<int>(std::bit_width(offsets.size())) + 1;
  std::vector<int64_t> first_picks(size_t{1} << bits, kFree);
  std::vector<int64_t> group_of(offsets.size());
  for (int64_t pick = 0; pick < std::ssize(offsets); ++pick) {
    size_t place = static_cast<uint64_t>(offsets[pick]) * kGoldenRatio >> (64 - bits);
    while (first_picks[place] != kFree && offsets[first_picks[place]] != offsets[pick]) {
      place = (place + 1) & (first_picks.size() - 1);
    }
    if (first_picks[place] == kFree) {
      first_picks[place] = pick;
      group_of[pick] = std::ssize(starts_);
      starts_.push_back(0);
    }
    group_of[pick] = group_of[first_picks[place]];
    ++starts_[group_of[pick]];
  }
  starts_.push_back(0);
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (int64_t pick = std::ssize(offsets) - 1; pick >= 0; --pick) {
    picks_[--starts_[group_of[pick]]] = pick;
  }
}

}  // namespace foothill
