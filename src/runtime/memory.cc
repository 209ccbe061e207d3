// The life of an allocation: it is live, then held while queued work or a graph may use it, then in
// checking mode it rests, and at last its addresses go back to the pool.
#include "runtime/memory.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <new>

#include "base/arithmetic.h"
#include "base/error.h"
#include "runtime/allocation_table.h"
#include "runtime/facade.h"
#include "runtime/findings.h"
#include "runtime/observer.h"
#include "runtime/page_faults.h"

namespace foothill {
namespace {

constexpr size_t kSizeGranule = 32;
constexpr size_t kSmallestPageBytes = 4096;

// Or as many as were ever live at once, if that is more.
constexpr size_t kMostResting = 16384;
constexpr size_t kMostRestingBytes = size_t{64} << 30;
// A block without a facade keeps its pages while it rests.
constexpr size_t kWeightOfPages = 256;

std::atomic<uint64_t> held_bytes{0};

// Freed allocations whose addresses are not used again yet, so that a stale pointer leads to its
// own allocation. The table's lock guards this.
struct RestingQueue {
  AllocationEntry* oldest = nullptr;
  AllocationEntry* newest = nullptr;
  size_t count = 0;
  size_t weight = 0;
  size_t most_live = 0;
} resting_queue;

bool has_facade(const AllocationEntry& entry) { return entry.block.address == nullptr; }

size_t weight_of(const AllocationEntry& entry) {
  return entry.span * (has_facade(entry) ? 1 : kWeightOfPages);
}

int account_of(MemoryKind kind, int device) {
  return kind == MemoryKind::kPinned ? kOnHost : device;
}

void give_back_addresses(const AllocationEntry& entry) noexcept {
  has_facade(entry) ? remove_facade(entry.allocation.address) : return_block(entry.block);
}

void forget(const AllocationEntry& entry) noexcept {
  std::unique_lock lock(allocation_table().mutex);
  const auto node = allocation_table().take_out(address_number(entry.allocation.address));
  lock.unlock();
  give_back_addresses(node.mapped());
}

void end_rests_beyond(size_t most_weight) noexcept {
  for (;;) {
    std::unique_lock lock(allocation_table().mutex);
    if (resting_queue.weight <= most_weight &&
        resting_queue.count <= std::max(kMostResting, resting_queue.most_live)) {
      return;
    }
    const AllocationEntry& oldest =
        *std::exchange(resting_queue.oldest, resting_queue.oldest->next_resting);
    --resting_queue.count;
    resting_queue.weight -= weight_of(oldest);
    lock.unlock();
    forget(oldest);
  }
}

void put_to_rest(AllocationEntry& entry) noexcept {
  const size_t most_weight = std::min(kMostRestingBytes, address_limit().value_or(SIZE_MAX) / 16);
  if (weight_of(entry) > most_weight) return forget(entry);
  {
    const std::lock_guard lock(allocation_table().mutex);
    (resting_queue.count++ > 0 ? resting_queue.newest->next_resting : resting_queue.oldest) =
        &entry;
    resting_queue.newest = &entry;
    resting_queue.weight += weight_of(entry);
  }
  end_rests_beyond(most_weight);
}

// Freed memory, until the last holder lets go.
struct Lease {
  AllocationEntry* entry = nullptr;
  ~Lease() {
    if (entry == nullptr) return;
    held_bytes -= entry->allocation.size;
    if (has_facade(*entry)) release_memory_behind(entry->allocation.address);
    const bool rests =
        has_facade(*entry) || is_checked(Check::kUseAfterFree) || is_checked(Check::kDoubleFree);
    rests ? put_to_rest(*entry) : forget(*entry);
  }
};

bool needs_facade(const MemoryRequest& request) {
  return !request.is_for_host_too &&
         is_checked(request.kind == MemoryKind::kDevice ? Check::kHostAccess : Check::kPinnedInUse);
}

void find_room(AllocationEntry& entry, const MemoryRequest& request) {
  Allocation& made = entry.allocation;
  const bool is_pinned = made.kind == MemoryKind::kPinned;
  if (needs_facade(request)) {
    catch_page_faults();
    const Facade facade = build_facade(made.padded_size, is_pinned, request.allow_huge_pages);
    made.address = facade.address;
    made.data = facade.data;
    made.huge_pages = facade.huge_pages;
    entry.span = facade.span;
    return;
  }
  // One byte more, so that the address just past the end still leads to this allocation. Clients
  // that ask for whole pages of pinned memory count on getting them aligned.
  entry.block = take_block(std::max(made.padded_size, made.size + 1),
                           {.allow_huge_pages = request.allow_huge_pages,
                            .whole_pages = is_pinned && made.size % kSmallestPageBytes == 0,
                            .is_clients = true});
  made.address = made.data = entry.block.address;
  made.huge_pages = entry.block.huge_pages;
  entry.span = entry.block.capacity;
}

void find_room_or_fail(AllocationEntry& entry, const MemoryRequest& request) {
  for (const bool is_last_try : {false, true}) {
    try {
      return find_room(entry, request);
    } catch (const std::bad_alloc&) {
      if (is_last_try && !address_limit()) throw;
    }
    release_idle_addresses();
  }
  fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
       "size is {}, but the process has no room for it in the {} bytes that ulimit allows",
       request.size, address_limit().value_or(0));
}

void enter_in_table(AllocationEntry& entry) {
  Allocation& made = entry.allocation;
  AllocationTable& table = allocation_table();
  const int account = account_of(made.kind, made.device);
  const std::lock_guard lock(table.mutex);
  // Again, since another thread may have taken the room while the block was being mapped.
  table.require_room(account, made.size);
  made.id = new_allocation_id();
  table.entries.emplace(address_number(made.address), entry);
  table.used_bytes(account) += made.size;
  resting_queue.most_live =
      std::max(resting_queue.most_live, table.entries.size() - resting_queue.count);
}

[[noreturn]] void refuse_double_free(void* address, const char* name) {
  refuse({Check::kDoubleFree, address}, "{} is {}, which has already been freed", name, address);
}

[[noreturn]] void refuse_unknown_free(void* address, const char* name) {
  if (is_clients_address(address)) refuse_double_free(address, name);
  refuse({Check::kBadFree, address}, "{} is {}, which the runtime did not allocate{}", name,
         address,
         find_allocation(address) ? ": end its registration with aclrtHostUnregister" : "");
}

void require_freeable(const Allocation& allocation, MemoryKind kind, void* address,
                      const char* name) {
  const Misuse bad_free{Check::kBadFree, address};
  if (!allocation.is_live) refuse_double_free(address, name);
  if (allocation.is_reservation) {
    refuse(bad_free,
           "{} is {}, which is reserved: unmap it, and release it with aclrtReleaseMemAddress",
           name, address);
  }
  if (allocation.address != address) {
    refuse(bad_free, "{} is {}, which is {} bytes into an allocation, but must be its start", name,
           address, address_number(address) - address_number(allocation.address));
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
  if (size == 0) refuse("size is 0, but must be positive");
  {
    const std::lock_guard lock(allocation_table().mutex);
    allocation_table().require_room(account_of(request.kind, request.device), size);
  }
  AllocationEntry entry{{.kind = request.kind,
                         .device = request.device,
                         .size = size,
                         .padded_size = round_up(size, kSizeGranule) + request.spare_bytes,
                         .is_live = true,
                         .is_for_host_too = request.is_for_host_too,
                         .allocated_at = observed_site()}};
  find_room_or_fail(entry, request);
  try {
    enter_in_table(entry);
  } catch (...) {
    if (has_facade(entry)) {
      close_facade(entry.allocation.address);
      release_memory_behind(entry.allocation.address);
    }
    give_back_addresses(entry);
    throw;
  }
  notify(&Observer::on_allocate, entry.allocation);
  return entry.allocation.address;
}

Freed deallocate(MemoryKind kind, void* address, const char* name) {
  require_not_null(address, name);
  auto lease = std::make_shared<Lease>();
  const CallSite* site = observed_site();
  AllocationTable& table = allocation_table();
  std::unique_lock lock(table.mutex);
  AllocationEntry* entry = table.around(address_number(address));
  if (entry == nullptr) {
    lock.unlock();
    refuse_unknown_free(address, name);
  }
  require_freeable(entry->allocation, kind, address, name);
  entry->allocation.is_live = false;
  entry->allocation.freed_at = site;
  const Allocation allocation = entry->allocation;
  lease->entry = entry;
  held_bytes += allocation.size;
  table.used_bytes(account_of(kind, allocation.device)) -= allocation.size;
  table.drop_registrations(address_number(address), allocation.size);
  lock.unlock();
  notify(&Observer::on_free, allocation);
  if (has_facade(*entry)) close_facade(allocation.address);
  return {allocation.id, std::move(lease)};
}

uint64_t freed_but_held_memory() { return held_bytes; }

void release_idle_addresses() noexcept {
  end_rests_beyond(0);
  release_idle_blocks();
}

}  // namespace foothill
