#include "runtime/memory.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/fork.h"
#include "base/interval_map.h"
#include "base/settings.h"
#include "base/spin_lock.h"
#include "runtime/allocation_ids.h"
#include "runtime/block_pool.h"
#include "runtime/facade.h"
#include "runtime/findings.h"
#include "runtime/observer.h"
#include "runtime/page_faults.h"

namespace foothill {
namespace {

constexpr size_t kSizeGranule = 32;

struct Entry {
  Allocation allocation;
  Block block;
  size_t span = 0;               // The addresses that lead to it.
  IntervalMap<int> mapped = {};  // Of a reservation: the device of each part.
  std::map<int64_t, std::shared_ptr<Region>> regions = {};  // By where they end.

  int64_t offset_of(const void* address) const {
    return static_cast<int64_t>(reinterpret_cast<uintptr_t>(address) -
                                reinterpret_cast<uintptr_t>(allocation.address));
  }

  std::shared_ptr<Region> region_at(int64_t offset) const {
    const auto found = regions.upper_bound(offset);
    return found != regions.end() && found->second->bytes.begin <= offset ? found->second : nullptr;
  }

  // Where the mapped bytes that follow `offset` end, if they do before `limit`.
  int64_t end_of_mapped(int64_t offset, int64_t limit) const {
    mapped.for_each(offset, limit, [&](int64_t begin, int64_t end, int /*device*/) {
      if (begin == offset) offset = end;
    });
    return offset;
  }
};

struct Table {
  ForkSafe<SpinLock> mutex;
  std::map<uintptr_t, Entry> entries;  // One for each block or facade, by address.
  std::array<uint64_t, kMaxDevices> used{};

  // The entry whose block holds `address`, live or not.
  Entry* around(uintptr_t address) {
    auto after = entries.upper_bound(address);
    if (after == entries.begin()) return nullptr;
    --after;
    return address - after->first < after->second.span ? &after->second : nullptr;
  }

  Entry* around(uintptr_t address, int64_t offset) {
    Entry* entry = around(address);
    return entry != nullptr ? entry : around(address + offset);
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
    if (block.whole_pages) release_block_behind_facade(block);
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

const CallSite* observed_site() { return any_observer() ? current_call_site() : nullptr; }

bool needs_facade(const MemoryRequest& request) {
  return !request.is_for_host_too &&
         is_checked(request.kind == MemoryKind::kDevice ? Check::kHostAccess : Check::kPinnedInUse);
}

void enter_in_table(Entry& entry) {
  Allocation& made = entry.allocation;
  const std::lock_guard lock(table().mutex);
  const bool takes_room = made.kind == MemoryKind::kDevice && !made.is_reservation;
  // Again, since another thread may have taken the room while the block was being mapped.
  if (takes_room) require_room(made.device, made.size, table().free_bytes(made.device));
  made.id = ++newest_allocation_id;
  table().entries[number(made.address)] = entry;
  if (takes_room) table().used[made.device] += made.size;
}

void require_freeable(const Entry* entry, MemoryKind kind, void* address, const char* name) {
  const Misuse bad_free{Check::kBadFree, address};
  if (entry == nullptr)
    refuse(bad_free, "{} is {}, which the runtime did not allocate", name, address);
  const Allocation& allocation = entry->allocation;
  if (!allocation.is_live) {
    refuse({Check::kDoubleFree, address}, "{} is {}, which has already been freed", name, address);
  }
  if (allocation.is_reservation) {
    refuse(bad_free,
           "{} is {}, which is reserved: unmap it, and release it with aclrtReleaseMemAddress",
           name, address);
  }
  if (allocation.address != address) {
    refuse(bad_free, "{} is {}, which is {} bytes into an allocation, but must be its start", name,
           address, number(address) - number(allocation.address));
  }
  if (allocation.kind != kind) {
    refuse(bad_free, "{} is {}, which is {}", name, address,
           kind == MemoryKind::kDevice ? "pinned host memory: free it with aclrtFreeHost"
                                       : "device memory: free it with aclrtFree");
  }
}

}  // namespace

void* allocate(const MemoryRequest& request) {
  const size_t size = request.size;
  const bool is_pinned = request.kind == MemoryKind::kPinned;
  if (size == 0) refuse("size is 0, but must be positive");
  if (is_pinned && size > physical_memory_bytes()) {
    fail(ACL_ERROR_RT_MEMORY_ALLOCATION, "size is {}, but the host has only {} bytes", size,
         physical_memory_bytes());
  }
  if (!is_pinned) require_room(request.device, size, free_device_memory(request.device));

  const size_t padded_size = round_up(size, kSizeGranule) + request.spare_bytes;
  const bool has_facade = needs_facade(request);
  // One byte more, so that the address just past the end still leads to this allocation.
  Lease lease{take_block(std::max(padded_size, size + 1), request.allow_huge_pages, has_facade)};
  Entry entry{{.kind = request.kind,
               .device = request.device,
               .size = size,
               .padded_size = padded_size,
               .huge_pages = lease.block.huge_pages,
               .address = lease.block.address,
               .data = lease.block.address,
               .is_live = true,
               .is_for_host_too = request.is_for_host_too,
               .allocated_at = observed_site()},
              lease.block,
              has_facade ? facade_span(padded_size) : lease.block.capacity};
  if (has_facade) {
    catch_page_faults();
    entry.allocation.address = build_facade(lease.block, padded_size, is_pinned);
  }
  try {
    enter_in_table(entry);
  } catch (...) {
    if (has_facade) close_facade(entry.allocation.address);
    throw;
  }
  lease.block = {};
  notify(&Observer::on_allocate, entry.allocation);
  return entry.allocation.address;
}

Freed deallocate(MemoryKind kind, void* address, const char* name) {
  require_not_null(address, name);
  auto lease = std::make_shared<Lease>();
  const CallSite* site = observed_site();
  Allocation allocation;
  {
    const std::lock_guard lock(table().mutex);
    Entry* entry = table().around(number(address));
    require_freeable(entry, kind, address, name);
    entry->allocation.is_live = false;
    entry->allocation.freed_at = site;
    allocation = entry->allocation;
    lease->block = entry->block;
    held_bytes += lease->freed_bytes = allocation.size;
    if (kind == MemoryKind::kDevice) table().used[allocation.device] -= allocation.size;
  }
  notify(&Observer::on_free, allocation);
  if (allocation.address != allocation.data) close_facade(allocation.address);
  return {allocation.id, std::move(lease)};
}

void begin_region(const void* address, size_t size) {
  auto region = std::make_shared<Region>(Region{{}, observed_site()});
  const std::lock_guard lock(table().mutex);
  Entry* entry = table().around(number(address));
  if (entry == nullptr) return;
  const int64_t begin = entry->offset_of(address);
  const int64_t end = std::min(begin + size, entry->allocation.size);
  region->bytes = {begin, end};
  entry->regions[end] = std::move(region);
}

void end_region(const void* address) noexcept {
  const std::lock_guard lock(table().mutex);
  Entry* entry = table().around(number(address));
  if (entry == nullptr) return;
  if (const auto region = entry->region_at(entry->offset_of(address))) {
    entry->regions.erase(region->bytes.end);
  }
}

void enter_reservation(std::byte* address, std::byte* data, size_t size) {
  Entry entry{{.size = size,
               .padded_size = size,
               .huge_pages = true,
               .address = address,
               .data = data,
               .is_live = true,
               .is_reservation = true,
               .allocated_at = observed_site()},
              {},
              size};
  enter_in_table(entry);
  notify(&Observer::on_allocate, entry.allocation);
}

Allocation set_mapped(std::byte* reservation, ByteRange bytes, std::optional<int> device) {
  const std::lock_guard lock(table().mutex);
  Entry& entry = table().entries.at(number(reservation));
  if (device) {
    entry.mapped.update(bytes.begin, bytes.end,
                        [&](uint64_t, uint64_t, int& owner) { owner = *device; });
  } else {
    entry.mapped.erase(bytes.begin, bytes.end);
  }
  return entry.allocation;
}

void end_reservation(std::byte* address) {
  const CallSite* site = observed_site();
  std::unique_lock lock(table().mutex);
  Allocation& entered = table().entries.at(number(address)).allocation;
  entered.is_live = false;
  entered.freed_at = site;
  const Allocation ended = entered;
  lock.unlock();
  notify(&Observer::on_free, ended);
}

void forget_reservation(std::byte* address) noexcept {
  const std::lock_guard lock(table().mutex);
  table().entries.erase(number(address));
}

void charge_device(int device, size_t bytes) {
  const std::lock_guard lock(table().mutex);
  require_room(device, bytes, table().free_bytes(device));
  table().used[device] += bytes;
}

void refund_device(int device, size_t bytes) noexcept {
  const std::lock_guard lock(table().mutex);
  table().used[device] -= bytes;
}

std::optional<Allocation> find_past_allocation(const void* address, int64_t offset) {
  const std::lock_guard lock(table().mutex);
  const Entry* entry = table().around(number(address), offset);
  if (entry == nullptr) return std::nullopt;
  Allocation found = entry->allocation;
  found.region = entry->region_at(entry->offset_of(address));
  const int64_t start = entry->offset_of(address) + offset;
  if (found.is_reservation && start >= 0) {
    entry->mapped.for_each(start, start + 1, [&](uint64_t, uint64_t, int device) {
      found.device = device;
      found.size = found.padded_size = entry->end_of_mapped(start, found.size);
    });
  }
  return found;
}

std::optional<Allocation> find_allocation(const void* address, int64_t offset) {
  const std::optional<Allocation> found = find_past_allocation(address, offset);
  return found && found->is_live ? found : std::nullopt;
}

std::vector<Allocation> live_allocations() {
  std::vector<Allocation> found;
  const std::lock_guard lock(table().mutex);
  for (const auto& [address, entry] : table().entries) {
    if (entry.allocation.is_live) found.push_back(entry.allocation);
  }
  return found;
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
  const Entry* entry = table().around(number(address), bytes.begin);
  if (entry == nullptr) return static_cast<std::byte*>(address);
  const Allocation& home = entry->allocation;
  if (!home.is_live) {
    refuse({Check::kUseAfterFree, home.address}, "{} is at {}, in memory that has been freed", name,
           address);
  }
  const int64_t start = entry->offset_of(address);
  if (const auto region = entry->region_at(start)) {
    const int64_t inside = start - region->bytes.begin;
    if (inside + bytes.begin < 0 || inside + bytes.end > region->bytes.size()) {
      refuse({Check::kOutOfBounds, address},
             "{} spans bytes [{}, {}) of a tensor's block, but must stay within its {} bytes", name,
             inside + bytes.begin, inside + bytes.end, region->bytes.size());
    }
  }
  if (start + bytes.begin < 0 || start + bytes.end > static_cast<int64_t>(home.size)) {
    refuse({Check::kOutOfBounds, home.address},
           "{} spans bytes [{}, {}) of the allocation at {}, but must stay within its {} bytes",
           name, start + bytes.begin, start + bytes.end, static_cast<void*>(home.address),
           home.size);
  }
  if (home.is_reservation) {
    if (const int64_t end = entry->end_of_mapped(start + bytes.begin, start + bytes.end);
        end < start + bytes.end) {
      refuse({Check::kOutOfBounds, home.address},
             "{} spans bytes [{}, {}) of the reservation at {}, but nothing is mapped at byte {}",
             name, start + bytes.begin, start + bytes.end, static_cast<void*>(home.address), end);
    }
  }
  return reinterpret_cast<std::byte*>(number(home.data) + start);
}

}  // namespace foothill
