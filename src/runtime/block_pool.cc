#include "runtime/block_pool.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>
#include <mutex>
#include <new>
#include <tuple>
#include <vector>

#include "base/arithmetic.h"
#include "base/fork.h"

namespace foothill {
namespace {

constexpr size_t kAlignment = 512;
constexpr size_t kLargestPage = size_t{64} << 10;
constexpr size_t kSmallestMapping = 4 * kLargestPage;
constexpr size_t kMostKeptBytes = size_t{512} << 20;

// Four sizes to each doubling.
size_t capacity_for(size_t bytes, bool huge_pages) {
  return round_up(bytes,
                  std::max(std::bit_floor(bytes) / 4, huge_pages ? kHugePageBytes : kAlignment));
}

std::byte* new_addresses(size_t capacity, bool huge_pages, bool whole_pages) {
  if (capacity < kSmallestMapping && !whole_pages) {
    void* small = std::aligned_alloc(kAlignment, capacity);
    if (small == nullptr) throw std::bad_alloc();
    return static_cast<std::byte*>(small);
  }
  const size_t slack = huge_pages ? kHugePageBytes : 0;
  void* mapping = mmap(nullptr, capacity + slack, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  auto* start = static_cast<std::byte*>(mapping);
  if (huge_pages) {
    start += -reinterpret_cast<uintptr_t>(start) % kHugePageBytes;
    madvise(start, capacity, MADV_HUGEPAGE);
  }
  return start;
}

class Pool {
 public:
  Block take(size_t capacity, bool huge_pages, bool whole_pages) {
    const std::lock_guard lock(mutex_);
    Shelf& shelf = shelves_[{capacity, huge_pages, whole_pages}];
    if (shelf.free.empty()) {
      // Room to return every block, so that returning one cannot fail.
      if (shelf.free.capacity() <= shelf.blocks) shelf.free.reserve(2 * shelf.blocks + 1);
      shelf.free.push_back(new_addresses(capacity, huge_pages, whole_pages));
      ++shelf.blocks;
    } else if (shelf.with_pages > 0) {
      --shelf.with_pages;
      kept_bytes_ -= capacity;
    }
    const Block block{shelf.free.back(), capacity, huge_pages, whole_pages};
    shelf.free.pop_back();
    return block;
  }

  void put_back(const Block& block) noexcept {
    const std::lock_guard lock(mutex_);
    Shelf& shelf = shelves_.find({block.capacity, block.huge_pages, block.whole_pages})->second;
    shelf.free.push_back(block.address);
    if (block.capacity < kSmallestMapping) return;
    ++shelf.with_pages;
    kept_bytes_ += block.capacity;
    if (kept_bytes_ > kMostKeptBytes) release_pages();
  }

 private:
  struct Shelf {
    std::vector<std::byte*> free;
    size_t with_pages = 0;  // This many, at the end of `free`.
    size_t blocks = 0;
  };

  void release_pages() {
    for (auto& [size_class, shelf] : shelves_) {
      for (; shelf.with_pages > 0; --shelf.with_pages) {
        madvise(shelf.free[shelf.free.size() - shelf.with_pages], std::get<0>(size_class),
                MADV_DONTNEED);
      }
    }
    kept_bytes_ = 0;
  }

  ForkSafe<std::mutex> mutex_;
  std::map<std::tuple<size_t, bool, bool>, Shelf> shelves_;
  size_t kept_bytes_ = 0;
};

Pool& pool() {
  static Pool& instance = *new Pool;
  return instance;
}

}  // namespace

Block take_block(size_t bytes, bool allow_huge_pages, bool whole_pages) {
  const bool huge_pages = allow_huge_pages && bytes >= kHugePageBytes / 2;
  const size_t capacity = capacity_for(bytes, huge_pages);
  return pool().take(whole_pages ? round_up<size_t>(capacity, getpagesize()) : capacity, huge_pages,
                     whole_pages);
}

void return_block(const Block& block) noexcept { pool().put_back(block); }

}  // namespace foothill
