#include "ops/sort/ranking.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "base/arithmetic.h"

namespace foothill {
namespace {

constexpr size_t kMostInserted = 16;
constexpr size_t kMostCountedKeys = 128;
constexpr size_t kShortestRadixSort = 128;
constexpr int kWidestDigit = 11;
constexpr int kMostSortedBits = 3 * kWidestDigit;
// Selecting is faster than sorting if at most one key in so many is wanted.
constexpr size_t kKeysPerSelected = 16;

struct Ranked {
  Key key;
  int64_t position;

  bool operator<(const Ranked& other) const {
    return key != other.key ? key < other.key : position < other.position;
  }
};
static_assert(sizeof(Ranked) <= kSpareBytesPerKey);

std::span<Ranked> with_positions(std::span<const Key> keys, void* spare) {
  const std::span entries(static_cast<Ranked*>(spare), keys.size());
  for (int64_t i = 0; i < std::ssize(keys); ++i) entries[i] = {keys[i], i};
  return entries;
}

void write_sorted(std::span<Ranked> entries, std::span<int64_t> positions) {
  std::sort(entries.begin(), entries.end());
  for (size_t i = 0; i < positions.size(); ++i) positions[i] = entries[i].position;
}

// Keeps the least keys so far in order.
void insert_least(std::span<const Key> keys, std::span<int64_t> positions) {
  std::array<Key, kMostInserted> least;
  const size_t last = positions.size() - 1;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (i > last && keys[i] >= least[last]) [[likely]]
      continue;
    size_t place = std::min(i, last);
    for (; place > 0 && keys[i] < least[place - 1]; --place) {
      least[place] = least[place - 1];
      positions[place] = positions[place - 1];
    }
    least[place] = keys[i];
    positions[place] = static_cast<int64_t>(i);
  }
}

// A key's place is the number of keys below it, and of equal ones before it. Counting takes no
// branch, and goes in vectors. Returns false unless the keys differ only in their high halves, as
// those of floats do.
bool place_by_counting(std::span<const Key> keys, std::span<int64_t> positions) {
  constexpr size_t kGroup = 4;
  std::array<int32_t, kMostCountedKeys + kGroup> halves;
  Key differences = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    halves[i] = static_cast<int32_t>(keys[i] >> 32) ^ INT32_MIN;
    differences |= keys[i] ^ keys[0];
  }
  if (static_cast<uint32_t>(differences) != 0) return false;
  std::fill_n(&halves[keys.size()], kGroup, INT32_MAX);
  const size_t padded = round_up(keys.size(), kGroup);
  std::array<int32_t, kMostCountedKeys> below;
  for (size_t first = 0; first < padded; first += kGroup) {
    std::array<int32_t, kGroup> counts{};
    for (size_t other = 0; other < padded; ++other) {
      for (size_t i = 0; i < kGroup; ++i) counts[i] += halves[other] < halves[first + i] ? 1 : 0;
    }
    std::ranges::copy(counts, &below[first]);
  }
  std::array<uint8_t, kMostCountedKeys> ties{};
  std::array<uint8_t, kMostCountedKeys> order;
  for (size_t i = 0; i < keys.size(); ++i) {
    order[below[i] + ties[below[i]]++] = static_cast<uint8_t>(i);
  }
  std::copy_n(order.begin(), positions.size(), positions.begin());
  return true;
}

// Keeps the keys that may be among the least, and halves them whenever they are twice too many.
// Most keys then cost one comparison.
void select_least(std::span<const Key> keys, std::span<int64_t> positions, void* spare) {
  const size_t wanted = positions.size();
  const std::span kept = with_positions(keys.first(2 * wanted), spare);
  size_t count = 0;
  const auto halve = [&] {
    std::nth_element(kept.begin(), kept.begin() + wanted - 1, kept.end());
    count = wanted;
    return kept[wanted - 1].key;
  };
  Key bound = halve();
  for (auto i = std::ssize(kept); i < std::ssize(keys); ++i) {
    if (keys[i] >= bound) [[likely]]
      continue;
    kept[count++] = {keys[i], i};
    if (count == kept.size()) bound = halve();
  }
  write_sorted(kept.first(count), positions);
}

// A stable sort by `bits` bits from `lowest` on, a digit at a time. Returns where the result lies.
uint64_t* radix_sorted(uint64_t* words, uint64_t* other, size_t count, int lowest, int bits) {
  if (bits == 0) return words;
  const int widest = std::min<int>(kWidestDigit, std::bit_width(count));
  const int width = ceil_div(bits, ceil_div(bits, widest));
  const uint64_t mask = (uint64_t{1} << width) - 1;
  std::array<size_t, size_t{1} << kWidestDigit> all_starts;
  const std::span starts = std::span(all_starts).first(mask + 1);
  for (int shift = lowest; shift < lowest + bits; shift += width) {
    std::ranges::fill(starts, 0);
    for (size_t i = 0; i < count; ++i) ++starts[words[i] >> shift & mask];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), size_t{0});
    for (size_t i = 0; i < count; ++i) other[starts[words[i] >> shift & mask]++] = words[i];
    std::swap(words, other);
  }
  return words;
}

// Words that agree in all but `position_bits` are put in the order of their whole keys.
void settle_ties(std::span<uint64_t> words, std::span<const Key> keys, int position_bits) {
  const uint64_t mask = (uint64_t{1} << position_bits) - 1;
  const auto is_before = [&](uint64_t a, uint64_t b) {
    return std::pair(keys[a & mask], a) < std::pair(keys[b & mask], b);
  };
  for (auto first = words.begin(), last = first; first != words.end(); first = last) {
    last =
        std::find_if(first + 1, words.end(), [&](uint64_t word) { return (word ^ *first) > mask; });
    if (!std::is_sorted(first, last, is_before)) std::sort(first, last, is_before);
  }
}

// It sorts words that hold a position, and the bits in which keys differ, or the highest of those.
void sort_all(std::span<const Key> keys, std::span<int64_t> positions, void* spare) {
  Key least = keys[0];
  Key greatest = keys[0];
  Key differences = kNanKey;  // So that it has a lowest bit.
  for (const Key key : keys) {
    least = std::min(least, key);
    greatest = std::max(greatest, key);
    differences |= key - keys[0];
  }
  const int position_bits = std::bit_width(keys.size());
  const int top = std::bit_width(greatest - least);
  const int unchanging = std::countr_zero(differences);
  const int skipped = std::max(unchanging, top - std::min(kMostSortedBits, 64 - position_bits));
  const int key_bits = std::max(top - skipped, 0);

  auto* words = static_cast<uint64_t*>(spare);
  for (size_t i = 0; i < keys.size(); ++i) {
    words[i] = (keys[i] - least) >> skipped << position_bits | i;
  }
  uint64_t* sorted = words;
  if (keys.size() < kShortestRadixSort) {
    std::sort(words, words + keys.size());
  } else {
    sorted = radix_sorted(words, words + keys.size(), keys.size(), position_bits, key_bits);
  }
  if (skipped > unchanging) settle_ties({sorted, keys.size()}, keys, position_bits);
  const uint64_t mask = (uint64_t{1} << position_bits) - 1;
  for (size_t i = 0; i < positions.size(); ++i) {
    positions[i] = static_cast<int64_t>(sorted[i] & mask);
  }
}

}  // namespace

void rank_least(std::span<const Key> keys, std::span<int64_t> positions, void* spare) {
  if (positions.empty()) return;
  const size_t most_counted = std::min(kMostCountedKeys, kKeysPerSelected * positions.size());
  if (keys.size() <= most_counted && place_by_counting(keys, positions)) return;
  if (positions.size() <= kMostInserted) return insert_least(keys, positions);
  const bool wants_few = positions.size() <= keys.size() / kKeysPerSelected;
  (wants_few ? select_least : sort_all)(keys, positions, spare);
}

int64_t position_of_rank(std::span<const Key> keys, int64_t rank, void* spare) {
  const std::span entries = with_positions(keys, spare);
  std::nth_element(entries.begin(), entries.begin() + rank, entries.end());
  return entries[rank].position;
}

}  // namespace foothill
