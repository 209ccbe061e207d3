#include "base/block_pool.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <mutex>
#include <new>
#include <span>

#include "base/arithmetic.h"
#include "base/fork.h"
#include "base/heap.h"
#include "base/machine.h"

namespace foothill {
namespace {

constexpr size_t kPoolMiB = size_t{1} << 20;
constexpr size_t kBlockAlignment = 512;
constexpr size_t kLargestBlock = size_t{1} << 60;
// Smaller blocks share pages.
constexpr size_t kLeastOwnPages = 16;

// The latest small blocks are kept whole, which spares a loop the joining and splitting.
constexpr size_t kMostRecent = 16;
constexpr size_t kLargestRecent = size_t{256} << 10;

constexpr size_t kLeastWarmBytes = 16 * kPoolMiB;
constexpr size_t kFirstWarmBytes = 64 * kPoolMiB;
constexpr size_t kMostWarmBytes = 512 * kPoolMiB;
constexpr size_t kLeastColdBytes = 32 * kPoolMiB;
constexpr size_t kMostColdBytes = 1024 * kPoolMiB;

// The first three are Foothill's own, and the client has one of each after them.
enum HeapIndex : uint8_t { kSmallBlocks, kWholePages, kHugePages, kOwnHeaps, kAddressesOnly = 6 };

bool is_unmapped(uintptr_t address) {
  unsigned char is_resident = 0;
  const AddressRange page{address / page_bytes() * page_bytes()};
  return mincore(page.start(), 1, &is_resident) != 0 && errno == ENOMEM;
}

class Pool {
 public:
  Block take(size_t capacity, uint8_t index) {
    const std::lock_guard lock(mutex_);
    last_used_[index] = ++clock_;
    for (size_t i = recent_count_; i-- > 0;) {
      const Block block = recent_[i];
      if (block.capacity != capacity || block.heap != index) continue;
      drop_recent(i);
      return block;
    }
    Heap& heap = heaps_[index];
    AddressRange place = heap.place_for(capacity);
    if (place.empty()) place = grow(index, capacity);
    const size_t cold_bytes = heap.take(place);
    if (index != kAddressesOnly) count_taken(capacity, cold_bytes);
    trim();
    return {place.start(), capacity, heap.kind() == PageKind::kHuge, index};
  }

  void put_back(const Block& block) noexcept {
    const std::lock_guard lock(mutex_);
    last_used_[block.heap] = ++clock_;
    if (block.capacity > kLargestRecent) {
      if (block.capacity > kLeastWarmBytes) address_limit_ = address_limit();
      return_to_heap(block);
    } else if (recent_count_ < kMostRecent) {
      recent_[recent_count_++] = block;
      return;
    } else {
      return_to_heap(recent_[0]);
      drop_recent(0);
      recent_[recent_count_++] = block;
    }
    trim();
  }

  PageKind kind_of(const Block& block) const { return heaps_[block.heap].kind(); }

  bool is_clients(uintptr_t address) {
    const std::lock_guard lock(mutex_);
    return !clients_.around(address).empty() ||
           (!once_clients_.around(address).empty() && is_unmapped(address));
  }

  void release_idle() noexcept {
    const std::lock_guard lock(mutex_);
    release_all_idle();
  }

 private:
  void drop_recent(size_t i) {
    std::copy(recent_.begin() + i + 1, recent_.begin() + recent_count_, recent_.begin() + i);
    --recent_count_;
  }

  void return_to_heap(const Block& block) {
    heaps_[block.heap].put_back(AddressRange::of(block.address, block.capacity));
    if (block.heap != kAddressesOnly) live_bytes_ -= block.capacity;
  }

  AddressRange grow(uint8_t index, size_t capacity) {
    address_limit_ = address_limit();
    AddressRange chunk = heaps_[index].grow(capacity);
    if (chunk.empty()) {
      release_all_idle();
      chunk = heaps_[index].grow(capacity);
    }
    once_clients_.remove(chunk);
    if (index >= kOwnHeaps) clients_.add(chunk);
    const AddressRange place = heaps_[index].place_for(capacity);
    if (place.empty()) throw std::bad_alloc();
    return place;
  }

  // A program that needs pages again after we gave them up is in a loop, so more are kept for it.
  void count_taken(size_t bytes, size_t cold_bytes) {
    live_bytes_ += bytes;
    peak_bytes_ = std::max(peak_bytes_, live_bytes_);
    const size_t missed = std::min(cold_bytes, cooled_bytes_);
    cooled_bytes_ -= missed;
    wanted_warm_bytes_ = std::min(wanted_warm_bytes_ + missed, kMostWarmBytes);
  }

  size_t most_warm_bytes() const {
    const size_t spare_memory = memory_bytes_ - std::min(live_bytes_, memory_bytes_);
    return std::max(kLeastWarmBytes,
                    std::min({wanted_warm_bytes_, 2 * peak_bytes_ - live_bytes_, spare_memory / 2,
                              address_limit_.value_or(SIZE_MAX) / 8}));
  }

  size_t total(size_t (Heap::*bytes)() const) const {
    size_t sum = 0;
    for (const Heap& heap : heaps_) sum += (heap.*bytes)();
    return sum;
  }

  void trim() {
    // A little more than is needed, so that not every small block costs a system call.
    if (const size_t most = most_warm_bytes(); total(&Heap::warm_bytes) > most) {
      cool_down_to(most - kHugePageBytes);
    }
    unmap_down_to(
        std::clamp(address_limit_.value_or(SIZE_MAX) / 32, kLeastColdBytes, kMostColdBytes));
  }

  void cool_down_to(size_t kept) {
    for (size_t warm = total(&Heap::warm_bytes); warm > kept;) {
      size_t idlest = heaps_.size();
      for (size_t i = 0; i < heaps_.size(); ++i) {
        if (heaps_[i].warm_bytes() == 0) continue;
        if (idlest == heaps_.size() || last_used_[i] < last_used_[idlest]) idlest = i;
      }
      heaps_[idlest].cool(warm - kept);
      const size_t left = total(&Heap::warm_bytes);
      cooled_bytes_ = std::min(cooled_bytes_ + warm - left, kMostWarmBytes);
      warm = left;
    }
  }

  void unmap_down_to(size_t kept) {
    for (size_t cold = total(&Heap::cold_bytes); cold > kept; cold = total(&Heap::cold_bytes)) {
      Heap& heap = *std::ranges::max_element(
          heaps_, {}, [](const Heap& each) { return each.largest_spare().size(); });
      AddressRange spare = heap.largest_spare();
      spare.begin = spare.end - std::min(spare.size(), round_up(cold - kept, kHugePageBytes));
      if (spare.empty() || !heap.unmap(spare)) return;
      if (clients_.remove(spare) > 0) once_clients_.add(spare);
    }
  }

  void release_all_idle() {
    for (const Block& block : std::span(recent_).first(recent_count_)) return_to_heap(block);
    recent_count_ = 0;
    cool_down_to(0);
    unmap_down_to(0);
  }

  ForkSafe<std::mutex> mutex_;
  std::array<Heap, kAddressesOnly + 1> heaps_{Heap(PageKind::kNormal),      Heap(PageKind::kNormal),
                                              Heap(PageKind::kHuge),        Heap(PageKind::kNormal),
                                              Heap(PageKind::kNormal),      Heap(PageKind::kHuge),
                                              Heap(PageKind::kInaccessible)};
  std::array<uint64_t, kAddressesOnly + 1> last_used_{};
  uint64_t clock_ = 0;

  std::array<Block, kMostRecent> recent_;  // The oldest first. They count as live.
  size_t recent_count_ = 0;

  RangeSet clients_;
  RangeSet once_clients_;  // They have gone back to the system.

  const size_t memory_bytes_ = physical_memory_bytes();
  std::optional<size_t> address_limit_;
  size_t live_bytes_ = 0;
  size_t peak_bytes_ = 0;
  size_t cooled_bytes_ = 0;
  size_t wanted_warm_bytes_ = kFirstWarmBytes;
};

Pool& pool() {
  static Pool& instance = *new Pool;
  return instance;
}
[[maybe_unused]] const auto& pool_at_load = pool();

size_t capacity_for(size_t bytes, size_t unit) {
  if (bytes > kLargestBlock) throw std::bad_alloc();
  return round_up(std::max<size_t>(bytes, 1), unit);
}

}  // namespace

size_t page_bytes() {
  static const size_t bytes = sysconf(_SC_PAGESIZE);
  return bytes;
}

std::optional<size_t> address_limit() {
  rlimit all{RLIM_INFINITY, RLIM_INFINITY};
  rlimit writable = all;
  getrlimit(RLIMIT_AS, &all);
  getrlimit(RLIMIT_DATA, &writable);
  const rlim_t least = std::min(all.rlim_cur, writable.rlim_cur);
  return least != RLIM_INFINITY ? std::optional<size_t>(least) : std::nullopt;
}

Block take_block(size_t bytes, bool allow_huge_pages) {
  return take_block(bytes, BlockOptions{.allow_huge_pages = allow_huge_pages});
}

Block take_block(size_t bytes, const BlockOptions& options) {
  HeapIndex heap = kSmallBlocks;
  if (options.whole_pages || bytes >= kLeastOwnPages * page_bytes()) heap = kWholePages;
  if (options.allow_huge_pages && bytes >= kHugePageBytes / 2) heap = kHugePages;
  return pool().take(capacity_for(bytes, heap == kSmallBlocks ? kBlockAlignment : page_bytes()),
                     options.is_clients ? kOwnHeaps + heap : heap);
}

Block take_addresses(size_t bytes) {
  return pool().take(capacity_for(bytes, page_bytes()), kAddressesOnly);
}

void return_block(const Block& block) noexcept { pool().put_back(block); }

void restore_mapping(const Block& block) noexcept {
  map_afresh(AddressRange::of(block.address, block.capacity), pool().kind_of(block));
}

bool is_clients_address(const void* address) {
  return pool().is_clients(reinterpret_cast<uintptr_t>(address));
}

void release_idle_blocks() noexcept { pool().release_idle(); }

}  // namespace foothill
