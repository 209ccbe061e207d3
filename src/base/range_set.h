#pragma once

#include <cstddef>
#include <cstdint>
#include <ext/malloc_allocator.h>
#include <map>
#include <set>
#include <utility>

#include "base/export.h"

namespace foothill {

struct AddressRange {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  static AddressRange of(const void* start, size_t bytes) {
    return {reinterpret_cast<uintptr_t>(start), reinterpret_cast<uintptr_t>(start) + bytes};
  }

  std::byte* start() const { return reinterpret_cast<std::byte*>(begin); }
  size_t size() const { return end > begin ? end - begin : 0; }
  bool empty() const { return end <= begin; }
  bool operator==(const AddressRange&) const = default;
};

// Free addresses, for an allocator. Neighbours are joined, and can be found by place or by size in
// logarithmic time. A search that finds nothing gives an empty range.
//
// Freeing must not fail, so a range that there is no memory to record drops out of the set.
class FOOTHILL_API RangeSet {
 public:
  size_t bytes() const { return bytes_; }

  // None of it may be in the set.
  void add(AddressRange range) noexcept;
  // Returns how many of its bytes were in the set.
  size_t remove(AddressRange range) noexcept;

  AddressRange around(uintptr_t address) const;
  AddressRange smallest_holding(size_t bytes) const;
  AddressRange largest() const;

 private:
  // The number of records follows fragmentation, and not what is live. They come from malloc, so
  // that counting the calls of operator new still finds a leak.
  template <class T>
  using Allocator = __gnu_cxx::malloc_allocator<T>;
  using Ends =
      std::map<uintptr_t, uintptr_t, std::less<>, Allocator<std::pair<const uintptr_t, uintptr_t>>>;
  using SizeAndBegin = std::pair<size_t, uintptr_t>;

  void insert(AddressRange range) noexcept;
  Ends::iterator erase(Ends::iterator range) noexcept;

  Ends ends_;  // By where each range begins.
  std::set<SizeAndBegin, std::less<>, Allocator<SizeAndBegin>> by_size_;
  size_t bytes_ = 0;
};

}  // namespace foothill
