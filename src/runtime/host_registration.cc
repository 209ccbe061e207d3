#include "runtime/host_registration.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <new>
#include <vector>

#include "base/error.h"
#include "base/thread_id.h"
#include "base/thread_sanitizer.h"
#include "runtime/all_streams.h"
#include "runtime/allocation_table.h"
#include "runtime/findings.h"
#include "runtime/observer.h"
#include "runtime/stream.h"

namespace foothill {
namespace {

constexpr size_t kMappedAlignment = 4096;

void require_within_pinned(const Allocation& home, void* address, size_t size) {
  if (!home.is_live) {
    refuse({Check::kUseAfterFree, address}, "ptr is {}, in memory that has been freed", address);
  }
  if (home.kind != MemoryKind::kPinned) {
    refuse("ptr is {}, which is {}, but must be host memory", address,
           home.is_reservation ? "a reserved address" : "device memory");
  }
  resolve("ptr", address, {0, static_cast<int64_t>(size)});
}

void require_clients_own(void* address, size_t size) {
  resolve("ptr", address, {0, 1});  // Fails if it was freed.
  if (!process_has_memory_at(address, size)) {
    refuse("ptr is {} and size {}, but the process has no memory at some of those addresses",
           address, size);
  }
}

void require_no_overlap(const AllocationTable& table, void* address, size_t size, bool is_own) {
  const uintptr_t begin = address_number(address);
  if (const auto after = table.registrations.lower_bound(begin + size);
      after != table.registrations.begin()) {
    const auto& [start, other] = *std::prev(after);
    if (start == begin) refuse("ptr is {}, which is registered already", address);
    if (start + other.size > begin) {
      refuse("ptr is {} and size {}, which overlap the {} bytes that are registered at {:#x}",
             address, size, other.size, start);
    }
  }
  if (const auto next = table.entries.lower_bound(begin);
      is_own && next != table.entries.end() && next->first < begin + size) {
    refuse("ptr is {} and size {}, which reach the runtime's own memory at {:#x}", address, size,
           next->first);
  }
}

// The table's lock must be held.
Registration& registration_starting_at(void* address) {
  AllocationTable& table = allocation_table();
  const auto found = table.registrations.find(address_number(address));
  if (found != table.registrations.end()) return found->second;
  refuse({Check::kBadFree, address}, "ptr is {}, which is {}", address,
         table.registration_of(address_number(address), 1) != nullptr
             ? "inside registered memory, but must be its start"
             : "not registered");
}

// A kernel may reach mapped memory through a pointer that is no operand of its own.
bool may_use(const Task& task, const Allocation& memory) {
  if (memory.is_for_device_too && task.plan().kind == TaskKind::kOperator) return true;
  const uintptr_t begin = address_number(memory.address);
  return std::ranges::any_of(task.plan().operands, [&](const Operand& operand) {
    const uintptr_t base = address_number(task.address(operand.slot));
    return base + operand.bytes.begin < begin + memory.size && base + operand.bytes.end > begin;
  });
}

// Other work may be waiting for the caller.
void finish_users_of(const Allocation& memory) {
  for (const std::shared_ptr<Stream>& stream : all_streams()) {
    StreamsLock lock = lock_streams();
    TaskQueue& queue = stream->queue();
    const uint64_t last =
        queue.last_task_where([&](const Task& task) { return may_use(task, memory); });
    if (last > 0) queue.run_to(lock, last);
  }
}

// Stops at host code, which may never end.
void finish_users_at_exit() noexcept try {
  const OwnCodeScope own_code;
  std::vector<Allocation> own;
  {
    const std::lock_guard lock(allocation_table().mutex);
    for (const auto& [start, registration] : allocation_table().registrations) {
      if (registration.allocation.id != 0) own.push_back(registration.allocation);
    }
  }
  if (own.empty()) return;
  const auto uses_any = [&](const Task& task) {
    return std::ranges::any_of(own, [&](const Allocation& each) { return may_use(task, each); });
  };
  for (const std::shared_ptr<Stream>& stream : all_streams()) {
    StreamsLock lock = lock_streams();
    if (stream->queue().last_task_where(uses_any) > 0) stream->queue().finish_what_can_finish(lock);
  }
} catch (const std::bad_alloc&) {
  return;
}

// The destructor of a static object may free the memory under a queued task. A handler runs before
// only those of the objects that exist already, but the main thread's own objects end before all.
void finish_users_before_destructors() {
  struct MainThreadsEnd {
    ~MainThreadsEnd() { finish_users_at_exit(); }
  };
  [[maybe_unused]] static const int registered = std::atexit(finish_users_at_exit);
  if (is_main_thread()) {
    [[maybe_unused]] thread_local const MainThreadsEnd end;
  }
}

}  // namespace

bool process_has_memory_at(void* address, size_t size) {
  const size_t lead = address_number(address) % page_bytes();
  return msync(static_cast<std::byte*>(address) - lead, lead + size, MS_ASYNC) == 0 ||
         errno != ENOMEM;
}

void register_host_memory(void* address, size_t size, bool is_mapped) {
  require_not_null(address, "ptr");
  if (size == 0 || size > INT64_MAX || size > UINTPTR_MAX - address_number(address)) {
    refuse("size is {}, but must be positive, and within the address space", size);
  }
  const std::optional<Allocation> home = find_past_allocation(address);
  const bool is_own = !home || home->is_registered;
  is_own ? require_clients_own(address, size) : require_within_pinned(*home, address, size);

  Allocation made{.kind = MemoryKind::kPinned,
                  .size = size,
                  .padded_size = size,
                  .address = static_cast<std::byte*>(address),
                  .data = static_cast<std::byte*>(address),
                  .is_live = true,
                  .is_for_device_too = is_mapped,
                  .is_registered = true,
                  .allocated_at = observed_site()};
  {
    AllocationTable& table = allocation_table();
    const std::lock_guard lock(table.mutex);
    require_no_overlap(table, address, size, is_own);
    if (is_own) made.id = new_allocation_id();
    table.registrations.emplace(address_number(address), Registration{size, is_mapped, made});
  }
  if (!is_own) return;
  finish_users_before_destructors();
  notify(&Observer::on_allocate, made);
  if (is_mapped && address_number(address) % kMappedAlignment != 0 &&
      is_checked(Check::kDeviceHazard)) {
    report_finding(Check::kDeviceHazard,
                   "ptr is not at the start of a page, so a device may refuse to map it\n"
                   "align it to 4096 bytes, or pin it with ACL_HOST_REG_PINNED alone");
  }
}

void unregister_host_memory(void* address) {
  require_not_null(address, "ptr");
  std::unique_lock lock(allocation_table().mutex);
  if (const Allocation memory = registration_starting_at(address).allocation; memory.id != 0) {
    lock.unlock();
    finish_users_of(memory);
    lock.lock();
  }
  Allocation ended = registration_starting_at(address).allocation;
  allocation_table().registrations.erase(address_number(address));
  lock.unlock();
  if (ended.id == 0) return;
  ended.is_live = false;
  ended.freed_at = observed_site();
  notify(&Observer::on_free, ended);
}

void* device_pointer_of(void* address) {
  require_not_null(address, "pHost");
  const std::lock_guard lock(allocation_table().mutex);
  const Registration* found = allocation_table().registration_of(address_number(address), 1);
  if (found == nullptr) refuse("pHost is {}, which is not registered", address);
  if (!found->is_mapped) {
    refuse("pHost is {}, which was registered without ACL_HOST_REG_MAPPED", address);
  }
  return address;
}

}  // namespace foothill
