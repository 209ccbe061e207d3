#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>

namespace foothill {

// A value for each address in some ranges. Neighbours with equal values are kept as one range, so
// its size follows the number of accesses, not their bytes. All ranges are [begin, end).
template <class Value>
class IntervalMap {
 public:
  bool empty() const { return ranges_.empty(); }
  size_t size() const { return ranges_.size(); }
  void clear() { ranges_.clear(); }

  // Whether all of the range has one value. It takes logarithmic time.
  bool is_uniform(uint64_t begin, uint64_t end) const {
    const auto after = ranges_.upper_bound(begin);
    return begin >= end || (after != ranges_.begin() && std::prev(after)->second.end >= end);
  }

  // Calls visit(begin, end, value) for each part of the range that has a value.
  template <class Visit>
  void for_each(uint64_t begin, uint64_t end, const Visit& visit) const {
    all_of(begin, end, [&](uint64_t first, uint64_t last, const Value& value) {
      visit(first, last, value);
      return true;
    });
  }

  // The same, but it stops, and returns false, when `visit` does.
  template <class Visit>
  bool all_of(uint64_t begin, uint64_t end, const Visit& visit) const {
    if (begin >= end) return true;
    auto range = ranges_.upper_bound(begin);
    if (range != ranges_.begin() && std::prev(range)->second.end > begin) --range;
    for (; range != ranges_.end() && range->first < end; ++range) {
      const Range& part = range->second;
      if (!visit(std::max(begin, range->first), std::min(end, part.end), part.value)) return false;
    }
    return true;
  }

  // Calls change(begin, end, value&) for each part of the range. Gaps start as Value{}.
  template <class Change>
  void update(uint64_t begin, uint64_t end, const Change& change) {
    if (begin >= end) return;
    auto range = split_at(begin);
    for (uint64_t next = begin; next < end; ++range) {
      if (range == ranges_.end() || range->first > next) {
        const uint64_t gap_end = range == ranges_.end() ? end : std::min(end, range->first);
        range = ranges_.emplace_hint(range, next, Range{gap_end, Value{}});
      } else if (range->second.end > end) {
        cut(range, end);
      }
      change(next, range->second.end, range->second.value);
      next = range->second.end;
      range = join_with_previous(range);
    }
    if (range != ranges_.end()) join_with_previous(range);
  }

  void erase(uint64_t begin, uint64_t end) {
    if (ranges_.empty() || begin >= end) return;
    const auto first = split_at(begin);
    ranges_.erase(first, split_at(end));
  }

 private:
  struct Range {
    uint64_t end;
    Value value;
  };
  using Iterator = typename std::map<uint64_t, Range>::iterator;

  Iterator cut(Iterator range, uint64_t at) {
    const Iterator rest = ranges_.emplace_hint(std::next(range), at, range->second);
    range->second.end = at;
    return rest;
  }

  // Returns the first range that starts at `at` or later.
  Iterator split_at(uint64_t at) {
    const Iterator after = ranges_.lower_bound(at);
    const bool inside = after != ranges_.begin() && std::prev(after)->second.end > at;
    return inside ? cut(std::prev(after), at) : after;
  }

  Iterator join_with_previous(Iterator range) {
    if (range == ranges_.begin()) return range;
    const Iterator previous = std::prev(range);
    if (previous->second.end != range->first || !(previous->second.value == range->second.value)) {
      return range;
    }
    previous->second.end = range->second.end;
    ranges_.erase(range);
    return previous;
  }

  std::map<uint64_t, Range> ranges_;
};

}  // namespace foothill
