// The addresses of one kind of page, for the pool. It decides where blocks go, and the pool decides
// how much to keep. The caller locks.
#pragma once

#include <cstddef>

#include "base/range_set.h"

namespace foothill {

enum class PageKind { kNormal, kHuge, kInaccessible };

// Replaces whole pages, whatever is mapped there, with fresh ones.
void map_afresh(AddressRange pages, PageKind kind) noexcept;

// Free addresses are warm if they have been used and still have their pages, and otherwise cold.
class Heap {
 public:
  explicit Heap(PageKind kind) : kind_(kind) {}

  PageKind kind() const { return kind_; }
  size_t warm_bytes() const { return warm_.bytes(); }
  size_t cold_bytes() const { return cold_.bytes(); }

  // Where a block would get the most warm pages. Empty if there is no room.
  AddressRange place_for(size_t bytes) const;
  // Returns how many of its bytes were cold.
  size_t take(AddressRange place);
  void put_back(AddressRange block);

  // Makes room for a block, and returns the new addresses. Empty if the system has none.
  AddressRange grow(size_t bytes);
  // Gives the system the pages of about that many warm bytes, or of all if there are fewer.
  void cool(size_t bytes);
  // The most cold addresses that can go back to the system in one piece.
  AddressRange largest_spare() const;
  bool unmap(AddressRange spare);

 private:
  PageKind kind_;
  RangeSet free_;  // Both of the others.
  RangeSet warm_;
  RangeSet cold_;
};

}  // namespace foothill
