#include "base/heap.h"

#include <sys/mman.h>

#include <algorithm>

#include "base/arithmetic.h"
#include "base/block_pool.h"

namespace foothill {
namespace {

// Blocks are packed into mappings of about this size, so that their number costs no mappings.
constexpr size_t kChunkBytes = size_t{16} << 20;

AddressRange rounded_in(AddressRange range, size_t unit) {
  return {round_up(range.begin, unit), range.end / unit * unit};
}

AddressRange rounded_out(AddressRange range, size_t unit) {
  return {range.begin / unit * unit, round_up(range.end, unit)};
}

void* map_pages(void* address, size_t bytes, PageKind kind, int flags) {
  const bool is_accessible = kind != PageKind::kInaccessible;
  void* mapping = mmap(address, bytes, is_accessible ? PROT_READ | PROT_WRITE : PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  // Some systems make every page huge unless told not to, and would fill the holes that we free.
  if (mapping != MAP_FAILED && is_accessible) {
    madvise(mapping, bytes, kind == PageKind::kHuge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  }
  return mapping;
}

// The system places each mapping below the last, so the highest aligned place joins the two.
AddressRange map_chunk(size_t bytes, PageKind kind) {
  bytes = round_up(bytes, kHugePageBytes);
  void* mapping = map_pages(nullptr, bytes + kHugePageBytes, kind, 0);
  if (mapping == MAP_FAILED) return {};
  const AddressRange whole = AddressRange::of(mapping, bytes + kHugePageBytes);
  const uintptr_t end = rounded_in(whole, kHugePageBytes).end;
  for (const AddressRange slack : {AddressRange{whole.begin, end - bytes}, {end, whole.end}}) {
    if (!slack.empty()) munmap(slack.start(), slack.size());
  }
  return {end - bytes, end};
}

}  // namespace

// It fails only at the limit of mappings, and then leaves the old pages.
void map_afresh(AddressRange pages, PageKind kind) noexcept {
  map_pages(pages.start(), pages.size(), kind, MAP_FIXED);
}

AddressRange Heap::place_for(size_t bytes) const {
  AddressRange room = warm_.smallest_holding(bytes);
  if (room.empty()) {
    // A buffer that grows takes its old pages, and cold ones beside them.
    const AddressRange warmest = warm_.largest();
    room = free_.around(warmest.begin);
    if (room.size() >= bytes) {
      room.begin = std::min(warmest.begin, room.end - bytes);
    } else {
      room = free_.smallest_holding(bytes);
    }
  }
  return room.empty() ? room : AddressRange{room.begin, room.begin + bytes};
}

size_t Heap::take(AddressRange place) {
  free_.remove(place);
  warm_.remove(place);
  return cold_.remove(place);
}

void Heap::put_back(AddressRange block) {
  free_.add(block);
  (kind_ == PageKind::kInaccessible ? cold_ : warm_).add(block);
}

AddressRange Heap::grow(size_t bytes) {
  AddressRange chunk = map_chunk(std::max<size_t>(kChunkBytes / bytes, 1) * bytes, kind_);
  if (chunk.empty()) chunk = map_chunk(bytes, kind_);
  free_.add(chunk);
  cold_.add(chunk);
  return chunk;
}

// The smallest ranges go first, since the others can serve the same blocks.
void Heap::cool(size_t bytes) {
  const size_t unit = kind_ == PageKind::kHuge ? kHugePageBytes : page_bytes();
  const size_t kept = warm_.bytes() - std::min(bytes, warm_.bytes());
  while (warm_.bytes() > kept) {
    AddressRange chosen = warm_.smallest_holding(1);
    chosen.begin = chosen.end - std::min(chosen.size(), warm_.bytes() - kept);
    // Cold neighbours on the same page have been resident with it.
    if (const AddressRange room = free_.around(chosen.begin); room.end >= chosen.end) {
      const AddressRange wider = rounded_out(chosen, unit);
      chosen = {std::max(wider.begin, room.begin), std::min(wider.end, room.end)};
    }
    if (const AddressRange pages = rounded_in(chosen, page_bytes()); !pages.empty()) {
      madvise(pages.start(), pages.size(), MADV_DONTNEED);
    }
    warm_.remove(chosen);
    cold_.remove(chosen);
    cold_.add(chosen);
  }
}

AddressRange Heap::largest_spare() const { return rounded_in(cold_.largest(), kHugePageBytes); }

bool Heap::unmap(AddressRange spare) {
  if (munmap(spare.start(), spare.size()) != 0) return false;
  take(spare);
  return true;
}

}  // namespace foothill
