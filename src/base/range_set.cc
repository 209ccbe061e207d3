#include "base/range_set.h"

#include <algorithm>
#include <new>

namespace foothill {

void RangeSet::insert(AddressRange range) noexcept {
  if (range.empty()) return;
  try {
    ends_.emplace(range.begin, range.end);
    by_size_.emplace(range.size(), range.begin);
    bytes_ += range.size();
  } catch (const std::bad_alloc&) {
    ends_.erase(range.begin);
  }
}

RangeSet::Ends::iterator RangeSet::erase(Ends::iterator range) noexcept {
  const size_t size = range->second - range->first;
  by_size_.erase({size, range->first});
  bytes_ -= size;
  return ends_.erase(range);
}

void RangeSet::add(AddressRange range) noexcept {
  if (range.empty()) return;
  auto next = ends_.lower_bound(range.begin);
  if (next != ends_.end() && next->first == range.end) {
    range.end = next->second;
    next = erase(next);
  }
  if (next != ends_.begin() && std::prev(next)->second == range.begin) {
    range.begin = std::prev(next)->first;
    erase(std::prev(next));
  }
  insert(range);
}

size_t RangeSet::remove(AddressRange range) noexcept {
  if (range.empty()) return 0;
  auto next = ends_.upper_bound(range.begin);
  if (next != ends_.begin() && std::prev(next)->second > range.begin) --next;
  AddressRange touched = range;
  size_t removed = 0;
  for (; next != ends_.end() && next->first < range.end; next = erase(next)) {
    removed += std::min(range.end, next->second) - std::max(range.begin, next->first);
    touched = {std::min(touched.begin, next->first), std::max(touched.end, next->second)};
  }
  insert({touched.begin, range.begin});
  insert({range.end, touched.end});
  return removed;
}

AddressRange RangeSet::around(uintptr_t address) const {
  const auto next = ends_.upper_bound(address);
  if (next == ends_.begin() || std::prev(next)->second <= address) return {};
  return {std::prev(next)->first, std::prev(next)->second};
}

AddressRange RangeSet::smallest_holding(size_t bytes) const {
  const auto found = by_size_.lower_bound({bytes, 0});
  if (found == by_size_.end()) return {};
  return {found->second, found->second + found->first};
}

AddressRange RangeSet::largest() const {
  return by_size_.empty() ? AddressRange() : smallest_holding(by_size_.rbegin()->first);
}

}  // namespace foothill
