#include "runtime/memory.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/settings.h"
#include "base/spin_lock.h"
#include "runtime/block_pool.h"
#include "runtime/observer.h"

namespace foothill {
namespace {

constexpr size_t kSizeGranule = 32;

struct Entry {
  Allocation allocation;
  Block block;
  bool live = false;
};

struct Table {
  SpinLock mutex;
  std::map<uintptr_t, Entry> entries;  // One for each block of the pool, by address.
  std::array<uint64_t, kMaxDevices> used{};

  // The entry whose block holds `address`, live or not.
  Entry* around(uintptr_t address) {
    auto after = entries.upper_bound(address);
    if (after == entries.begin()) return nullptr;
    --after;
    return address - after->first < after->second.block.capacity ? &after->second : nullptr;
  }

  uint64_t free_bytes(int device) const {
    return settings().device_memory - std::min(used[device], settings().device_memory);
  }
};

Table& table() {
  static Table& instance = *new Table;
  return instance;
}

std::atomic<uint64_t> held_bytes{0};

// Returns its block to the pool when the last holder lets go.
struct Lease {
  Block block;
  size_t freed_bytes = 0;
  ~Lease() {
    if (block.address != nullptr) return_block(block);
    held_bytes -= freed_bytes;
  }
};

void require_room(int device, size_t size, uint64_t free_bytes) {
  if (size > free_bytes) {
    fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
         "size is {}, but device {} has only {} of its {} bytes free (see FOOTHILL_MEMORY)", size,
         device, free_bytes, settings().device_memory);
  }
}

uintptr_t number(const void* address) { return reinterpret_cast<uintptr_t>(address); }

}  // namespace

void* allocate(MemoryKind kind, int device, size_t size, size_t spare_bytes,
               bool allow_huge_pages) {
  if (size == 0) refuse("size is 0, but must be positive");
  if (kind == MemoryKind::kPinned && size > physical_memory_bytes()) {
    fail(ACL_ERROR_RT_MEMORY_ALLOCATION, "size is {}, but the host has only {} bytes", size,
         physical_memory_bytes());
  }
  if (kind == MemoryKind::kDevice) require_room(device, size, free_device_memory(device));

  const size_t padded_size = round_up(size, kSizeGranule) + spare_bytes;
  // One byte more, so that the address just past the end still leads to this allocation.
  Lease lease{take_block(std::max(padded_size, size + 1), allow_huge_pages)};
  const Allocation allocation{
      kind, device, size, padded_size, lease.block.huge_pages, lease.block.address};
  {
    const std::lock_guard lock(table().mutex);
    // Again, since another thread may have taken the room while the block was being mapped.
    if (kind == MemoryKind::kDevice) require_room(device, size, table().free_bytes(device));
    table().entries[number(allocation.address)] = {allocation, lease.block, true};
    lease.block = {};
    if (kind == MemoryKind::kDevice) table().used[device] += size;
  }
  notify(&Observer::on_allocate, allocation);
  return allocation.address;
}

std::shared_ptr<void> deallocate(MemoryKind kind, void* address, const char* name) {
  require_not_null(address, name);
  auto lease = std::make_shared<Lease>();
  Allocation allocation;
  {
    const std::lock_guard lock(table().mutex);
    Entry* entry = table().around(number(address));
    if (entry == nullptr) refuse("{} is {}, which the runtime did not allocate", name, address);
    if (!entry->live) refuse("{} is {}, which has already been freed", name, address);
    allocation = entry->allocation;
    if (allocation.address != address) {
      refuse("{} is {}, which is {} bytes into an allocation, but must be its start", name, address,
             number(address) - number(allocation.address));
    }
    if (allocation.kind != kind) {
      refuse("{} is {}, which is {}", name, address,
             kind == MemoryKind::kDevice ? "pinned host memory: free it with aclrtFreeHost"
                                         : "device memory: free it with aclrtFree");
    }
    entry->live = false;
    lease->block = entry->block;
    held_bytes += lease->freed_bytes = allocation.size;
    if (kind == MemoryKind::kDevice) table().used[allocation.device] -= allocation.size;
  }
  notify(&Observer::on_free, allocation);
  return lease;
}

std::optional<Allocation> find_allocation(const void* address) {
  const std::lock_guard lock(table().mutex);
  const Entry* entry = table().around(number(address));
  if (entry == nullptr || !entry->live) return std::nullopt;
  return entry->allocation;
}

uint64_t freed_but_held_memory() { return held_bytes; }

uint64_t free_device_memory(int device) {
  const std::lock_guard lock(table().mutex);
  return table().free_bytes(device);
}

std::byte* resolve(const char* name, void* address, ByteRange bytes) {
  if (bytes.size() == 0) return static_cast<std::byte*>(address);
  if (address == nullptr) {
    fail(ACLNN_ERR_PARAM_NULLPTR, "the address of {} is null, but it spans {} bytes", name,
         bytes.size());
  }
  const std::lock_guard lock(table().mutex);
  const Entry* entry = table().around(number(address));
  if (entry == nullptr) entry = table().around(number(address) + bytes.begin);
  if (entry != nullptr) {
    const Allocation& home = entry->allocation;
    if (!entry->live) refuse("{} is at {}, in memory that has been freed", name, address);
    const auto start = static_cast<int64_t>(number(address) - number(home.address));
    if (start + bytes.begin < 0 || start + bytes.end > static_cast<int64_t>(home.size)) {
      refuse("{} spans bytes [{}, {}) of the allocation at {}, but must stay within its {} bytes",
             name, start + bytes.begin, start + bytes.end, static_cast<void*>(home.address),
             home.size);
    }
  }
  return static_cast<std::byte*>(address);
}

}  // namespace foothill
