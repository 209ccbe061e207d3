#include "runtime/facade.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <map>
#include <mutex>
#include <new>
#include <tuple>

#include "base/arithmetic.h"
#include "base/fork.h"

namespace foothill {
namespace {

constexpr size_t kLeastGapBytes = size_t{64} << 10;
// A freed facade is reused once this many of its size, or this many addresses, rest behind it.
constexpr size_t kMostResting = 4096;
constexpr size_t kMostRestingBytes = size_t{16} << 30;

constexpr int kReadWrite = PROT_READ | PROT_WRITE;
// Mapping these over old pages fails only at the limit of mappings, and leaves the old ones.
constexpr int kFresh = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

struct Facade {
  std::byte* address = nullptr;
  size_t span = 0;
  Block block = {};  // Empty once it is closed.
  size_t bytes = 0;
  bool is_open = false;
  bool has_host_in = false;
  Facade* next_resting = nullptr;
};

// The start of a block, while it is shared memory.
struct SharedPages {
  size_t bytes;
  Facade* facade;  // Null once that is closed.
};

struct RestingQueue {
  Facade* oldest = nullptr;
  Facade* newest = nullptr;
  size_t count = 0;
};

void copy_for_child();
void drop_childs_copy();
void adopt_childs_copy();

struct Facades {
  ForkSafe<std::mutex> mutex{LockRank::kLeaf,
                             {copy_for_child, drop_childs_copy, adopt_childs_copy}};
  std::map<const std::byte*, Facade> all;
  std::map<std::byte*, SharedPages, std::less<>> shared;
  std::array<RestingQueue, 64> resting;  // By the span's power of two.
  std::atomic<bool> has_host_in{false};
  int childs_copy = -1;
};

Facades& facades() {
  static Facades& instance = *new Facades;
  return instance;
}

RestingQueue& queue_for(size_t span) { return facades().resting[std::countr_zero(span)]; }

bool write_at(int file, const std::byte* data, size_t bytes, size_t offset) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t written = pwrite(file, data + done, bytes - done, offset + done);
    if (written < 0 && errno != EINTR) return false;
    done += std::max<ssize_t>(written, 0);
  }
  return true;
}

bool map_at(std::byte* address, size_t bytes, int rights, int file, size_t offset) {
  return mmap(address, bytes, rights, MAP_SHARED | MAP_FIXED, file, offset) != MAP_FAILED;
}

void blank(Facade& facade) {
  std::ignore = mmap(facade.address, facade.span, PROT_NONE, kFresh | MAP_FIXED, -1, 0);
  facade.has_host_in = false;
}

// Tasks may be writing the block. They fault, and wait for the lock.
void share(Facade& facade, bool keeps_contents) {
  std::byte* const data = facade.block.address;
  if (!facades().shared.emplace(data, SharedPages{facade.bytes, &facade}).second) return;
  const int file = memfd_create("foothill", MFD_CLOEXEC);
  const bool is_shared = file >= 0 && ftruncate(file, facade.bytes) == 0 &&
                         (!keeps_contents || (mprotect(data, facade.bytes, PROT_READ) == 0 &&
                                              write_at(file, data, facade.bytes, 0))) &&
                         map_at(data, facade.bytes, kReadWrite, file, 0) &&
                         map_at(facade.address, facade.bytes, kReadWrite, file, 0);
  if (file >= 0) close(file);
  if (is_shared) return;
  mprotect(data, facade.bytes, kReadWrite);
  throw std::bad_alloc();
}

// A child must not share memory with its parent, so it is given a copy.
void copy_for_child() {
  if (facades().shared.empty()) return;
  int& file = facades().childs_copy = memfd_create("foothill", MFD_CLOEXEC);
  size_t offset = 0;
  for (const auto& [data, shared] : facades().shared) {
    if (file >= 0 && !write_at(file, data, shared.bytes, offset)) drop_childs_copy();
    offset += shared.bytes;
  }
}

void drop_childs_copy() {
  if (facades().childs_copy >= 0) close(std::exchange(facades().childs_copy, -1));
}

void adopt_childs_copy() {
  const int file = facades().childs_copy;
  if (file < 0) return;
  size_t offset = 0;
  for (const auto& [data, shared] : facades().shared) {
    map_at(data, shared.bytes, kReadWrite, file, offset);
    if (const Facade* facade = shared.facade) {
      map_at(facade->address, shared.bytes, facade->is_open ? kReadWrite : PROT_NONE, file, offset);
    }
    offset += shared.bytes;
  }
  drop_childs_copy();
}

Facade& take_facade(size_t span) {
  RestingQueue& queue = queue_for(span);
  if (queue.count > std::clamp<size_t>(kMostRestingBytes / span, 2, kMostResting)) {
    --queue.count;
    Facade& facade = *std::exchange(queue.oldest, queue.oldest->next_resting);
    if (facade.has_host_in) blank(facade);
    return facade;
  }
  auto* address = static_cast<std::byte*>(mmap(nullptr, span, PROT_NONE, kFresh, -1, 0));
  if (address == MAP_FAILED) throw std::bad_alloc();
  try {
    return facades().all[address] = {address, span};
  } catch (const std::bad_alloc&) {
    munmap(address, span);
    throw;
  }
}

void put_to_rest(Facade& facade) {
  const auto shared = facades().shared.find(facade.block.address);
  if (shared != facades().shared.end()) shared->second.facade = nullptr;
  if (shared != facades().shared.end() || facade.has_host_in) blank(facade);
  facade = {facade.address, facade.span};
  RestingQueue& queue = queue_for(facade.span);
  (queue.count++ > 0 ? queue.newest->next_resting : queue.oldest) = &facade;
  queue.newest = &facade;
}

}  // namespace

size_t page_bytes() {
  static const size_t bytes = sysconf(_SC_PAGESIZE);
  return bytes;
}

size_t facade_span(size_t size) { return std::bit_ceil(size + std::max(size / 2, kLeastGapBytes)); }

std::byte* build_facade(const Block& block, size_t size, bool is_open) {
  const std::lock_guard lock(facades().mutex);
  Facade& facade = take_facade(facade_span(size));
  facade = {facade.address, facade.span, block, round_up(size, page_bytes()), is_open};
  try {
    if (is_open) share(facade, false);
  } catch (const std::bad_alloc&) {
    put_to_rest(facade);
    throw;
  }
  return facade.address;
}

void close_facade(std::byte* facade) noexcept {
  const std::lock_guard lock(facades().mutex);
  put_to_rest(facades().all.find(facade)->second);
}

void release_block_behind_facade(const Block& block) noexcept {
  const std::lock_guard lock(facades().mutex);
  const auto shared = facades().shared.find(block.address);
  if (shared == facades().shared.end()) return;
  std::ignore = mmap(block.address, shared->second.bytes, kReadWrite, kFresh | MAP_FIXED, -1, 0);
  if (block.huge_pages) madvise(block.address, block.capacity, MADV_HUGEPAGE);
  facades().shared.erase(shared);
}

void set_host_rights(std::byte* facade, ByteRange pages, HostRights rights) noexcept {
  constexpr int kProtections[] = {PROT_NONE, PROT_READ, kReadWrite};
  const std::lock_guard lock(facades().mutex);
  const Facade& found = facades().all.find(facade)->second;
  if (!found.is_open) return;
  // It fails if the process has too many mappings, and a right must never be withheld for that.
  if (mprotect(facade + pages.begin, pages.size(), kProtections[static_cast<int>(rights)]) != 0) {
    mprotect(facade, found.bytes, kReadWrite);
  }
}

void let_host_in(std::byte* facade) {
  const std::lock_guard lock(facades().mutex);
  Facade& found = facades().all.find(facade)->second;
  if (found.block.address != nullptr) share(found, true);
  if (mprotect(facade, found.span, kReadWrite) != 0) throw std::bad_alloc();
  facades().has_host_in = found.has_host_in = true;
}

void shut_host_out() noexcept {
  if (!facades().has_host_in.load(std::memory_order_relaxed)) return;
  const std::lock_guard lock(facades().mutex);
  facades().has_host_in = false;
  for (const auto& [data, shared] : facades().shared) {
    Facade* facade = shared.facade;
    if (facade == nullptr || facade->is_open || !facade->has_host_in) continue;
    mprotect(facade->address, facade->span, PROT_NONE);
    facade->has_host_in = false;
  }
}

bool was_being_moved(const void* address) {
  const auto* byte = static_cast<const std::byte*>(address);
  const std::lock_guard lock(facades().mutex);
  auto after = facades().shared.upper_bound(byte);
  if (after == facades().shared.begin()) return false;
  --after;
  return byte < after->first + after->second.bytes;
}

}  // namespace foothill
