#include "runtime/allocation_table.h"

#include <algorithm>
#include <mutex>

#include "base/error.h"
#include "runtime/allocation_ids.h"
#include "runtime/observer.h"

namespace foothill {
namespace {

std::shared_ptr<Region> region_at(const AllocationEntry& entry, int64_t offset) {
  const auto found = entry.regions.upper_bound(offset);
  const bool is_inside = found != entry.regions.end() && found->second->bytes.begin <= offset;
  return is_inside ? found->second : nullptr;
}

// Mapped bytes that follow each other, all of the host or all of devices.
struct MappedRun {
  std::optional<int> device;  // Of its first byte. Nothing if that is not mapped.
  int64_t end;
};

MappedRun mapped_run(const AllocationEntry& entry, int64_t offset, int64_t limit) {
  MappedRun run{std::nullopt, offset};
  entry.mapped.for_each(offset, limit, [&](int64_t begin, int64_t end, int device) {
    if (begin == offset) run.device = device;
    if (begin == run.end && (device == kOnHost) == (run.device == kOnHost)) run.end = end;
  });
  return run;
}

const AllocationEntry* entry_for(const void* address, int64_t offset) {
  const AllocationEntry* entry = allocation_table().around(address_number(address));
  return entry != nullptr ? entry : allocation_table().around(address_number(address) + offset);
}

// The host reaches its own physical memory directly, so that has no facade.
void describe_as_mapped_for(Allocation& reservation, int device) {
  reservation.device = std::max(device, 0);
  if (device != kOnHost) return;
  reservation.kind = MemoryKind::kPinned;
  reservation.data = reservation.address;
}

std::byte* resolve_in(const AllocationEntry& entry, const char* name, void* address,
                      ByteRange bytes) {
  const Allocation& home = entry.allocation;
  if (!home.is_live) {
    refuse({Check::kUseAfterFree, home.address}, "{} is at {}, in memory that has been freed", name,
           address);
  }
  const int64_t start = entry.offset_of(address);
  if (const auto region = region_at(entry, start)) {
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
    const MappedRun run = mapped_run(entry, start + bytes.begin, start + bytes.end);
    if (run.end < start + bytes.end) {
      refuse({Check::kOutOfBounds, home.address},
             "{} spans bytes [{}, {}) of the reservation at {}, but {} at byte {}", name,
             start + bytes.begin, start + bytes.end, static_cast<void*>(home.address),
             mapped_run(entry, run.end, run.end + 1).device ? "host and device memory meet"
                                                            : "nothing is mapped",
             run.end);
    }
    if (run.device == kOnHost) return static_cast<std::byte*>(address);
  }
  return reinterpret_cast<std::byte*>(address_number(home.data) + start);
}

}  // namespace

AllocationEntry* AllocationTable::around(uintptr_t address) {
  const auto holds_it = [&](const AllocationEntry& entry) {
    return address - address_number(entry.allocation.address) < entry.span;
  };
  auto& last = last_found_[address / kHugePageBytes % last_found_.size()];
  for (AllocationEntry* entry : last) {
    if (entry != nullptr && holds_it(*entry)) return entry;
  }
  const auto after = entries.upper_bound(address);
  if (after == entries.begin() || !holds_it(std::prev(after)->second)) return nullptr;
  std::shift_right(last.begin(), last.end(), 1);
  return last[0] = &std::prev(after)->second;
}

decltype(AllocationTable::entries)::node_type AllocationTable::take_out(uintptr_t start) {
  auto node = entries.extract(start);
  if (node.empty()) return node;
  const uintptr_t first = start / kHugePageBytes;
  const uintptr_t last = (start + node.mapped().span) / kHugePageBytes;
  for (uintptr_t page = first; page <= last && page - first < last_found_.size(); ++page) {
    last_found_[page % last_found_.size()] = {};
  }
  return node;
}

const Registration* AllocationTable::registration_of(uintptr_t address, size_t bytes) const {
  const auto after = registrations.upper_bound(address);
  if (after == registrations.begin()) return nullptr;
  const auto& [start, registration] = *std::prev(after);
  const size_t offset = address - start;
  const bool holds_it = offset < registration.size && bytes <= registration.size - offset;
  return holds_it ? &registration : nullptr;
}

void AllocationTable::drop_registrations(uintptr_t address, size_t bytes) {
  registrations.erase(registrations.lower_bound(address),
                      registrations.lower_bound(address + bytes));
}

uint64_t AllocationTable::free_bytes(int device) const {
  const uint64_t all = device == kOnHost ? physical_memory_bytes() : settings().device_memory;
  return all - std::min(used_[device - kOnHost], all);
}

void AllocationTable::require_room(int device, size_t bytes) const {
  const uint64_t room = free_bytes(device);
  if (bytes <= room) return;
  if (device == kOnHost) {
    fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
         "size is {}, but the host has only {} of its {} bytes left to pin", bytes, room,
         physical_memory_bytes());
  }
  fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
       "size is {}, but device {} has only {} of its {} bytes free (see FOOTHILL_MEMORY)", bytes,
       device, room, settings().device_memory);
}

AllocationTable& allocation_table() {
  static AllocationTable& instance = *new AllocationTable;
  return instance;
}
[[maybe_unused]] static const auto& allocation_table_at_load = allocation_table();

const CallSite* observed_site() { return any_observer() ? current_call_site() : nullptr; }

uint64_t new_allocation_id() { return ++newest_allocation_id; }

void begin_region(const void* address, size_t size) {
  auto region = std::make_shared<Region>(Region{{}, observed_site()});
  const std::lock_guard lock(allocation_table().mutex);
  AllocationEntry* entry = allocation_table().around(address_number(address));
  if (entry == nullptr) return;
  const int64_t begin = entry->offset_of(address);
  const int64_t end = std::min(begin + size, entry->allocation.size);
  region->bytes = {begin, end};
  entry->regions[end] = std::move(region);
}

void end_region(const void* address) noexcept {
  const std::lock_guard lock(allocation_table().mutex);
  AllocationEntry* entry = allocation_table().around(address_number(address));
  if (entry == nullptr) return;
  if (const auto region = region_at(*entry, entry->offset_of(address))) {
    entry->regions.erase(region->bytes.end);
  }
}

void enter_reservation(std::byte* address, std::byte* data, size_t size) {
  Allocation made{.size = size,
                  .padded_size = size,
                  .huge_pages = true,
                  .address = address,
                  .data = data,
                  .is_live = true,
                  .is_reservation = true,
                  .allocated_at = observed_site()};
  {
    const std::lock_guard lock(allocation_table().mutex);
    made.id = new_allocation_id();
    allocation_table().entries[address_number(address)] = {made, size};
  }
  notify(&Observer::on_allocate, made);
}

Allocation set_mapped(std::byte* reservation, ByteRange bytes, std::optional<int> device) {
  const std::lock_guard lock(allocation_table().mutex);
  AllocationEntry& entry = allocation_table().entries.at(address_number(reservation));
  Allocation whole = entry.allocation;
  const std::optional<int> before = mapped_run(entry, bytes.begin, bytes.begin + 1).device;
  describe_as_mapped_for(whole, device.value_or(before.value_or(0)));
  if (device) {
    entry.mapped.update(bytes.begin, bytes.end,
                        [&](uint64_t, uint64_t, int& owner) { owner = *device; });
  } else {
    entry.mapped.erase(bytes.begin, bytes.end);
    allocation_table().drop_registrations(address_number(reservation) + bytes.begin, bytes.size());
  }
  return whole;
}

void end_reservation(std::byte* address) {
  const CallSite* site = observed_site();
  std::unique_lock lock(allocation_table().mutex);
  Allocation& entered = allocation_table().entries.at(address_number(address)).allocation;
  entered.is_live = false;
  entered.freed_at = site;
  const Allocation ended = entered;
  lock.unlock();
  notify(&Observer::on_free, ended);
}

void forget_reservation(std::byte* address) noexcept {
  const std::lock_guard lock(allocation_table().mutex);
  allocation_table().take_out(address_number(address));
}

void charge_device(int device, size_t bytes) {
  const std::lock_guard lock(allocation_table().mutex);
  allocation_table().require_room(device, bytes);
  allocation_table().used_bytes(device) += bytes;
}

void refund_device(int device, size_t bytes) noexcept {
  const std::lock_guard lock(allocation_table().mutex);
  allocation_table().used_bytes(device) -= bytes;
}

uint64_t free_device_memory(int device) {
  const std::lock_guard lock(allocation_table().mutex);
  return allocation_table().free_bytes(device);
}

std::optional<Allocation> find_home(const void* address, ByteRange bytes) {
  const std::lock_guard lock(allocation_table().mutex);
  const AllocationEntry* entry = entry_for(address, bytes.begin);
  const Registration* registration =
      allocation_table().registration_of(address_number(address) + bytes.begin, bytes.size());
  if (entry == nullptr) {
    return registration != nullptr ? std::optional(registration->allocation) : std::nullopt;
  }
  Allocation found = entry->allocation;
  found.region = region_at(*entry, entry->offset_of(address));
  found.is_for_device_too = registration != nullptr && registration->is_mapped;
  if (const int64_t start = entry->offset_of(address) + bytes.begin;
      found.is_reservation && start >= 0) {
    if (const MappedRun run = mapped_run(*entry, start, found.size); run.device) {
      describe_as_mapped_for(found, *run.device);
      found.size = found.padded_size = run.end;
    }
  }
  return found;
}

std::optional<Allocation> find_past_allocation(const void* address, int64_t offset) {
  return find_home(address, {offset, offset + 1});
}

std::optional<Allocation> find_allocation(const void* address, int64_t offset) {
  const std::optional<Allocation> found = find_past_allocation(address, offset);
  return found && found->is_live ? found : std::nullopt;
}

std::vector<Allocation> live_allocations() {
  std::vector<Allocation> found;
  const std::lock_guard lock(allocation_table().mutex);
  for (const auto& [address, entry] : allocation_table().entries) {
    if (entry.allocation.is_live) found.push_back(entry.allocation);
  }
  for (const auto& [address, registration] : allocation_table().registrations) {
    if (registration.allocation.id != 0) found.push_back(registration.allocation);
  }
  return found;
}

std::byte* resolve(const char* name, void* address, ByteRange bytes) {
  if (bytes.size() == 0) return static_cast<std::byte*>(address);
  if (address == nullptr) {
    fail(ACLNN_ERR_PARAM_NULLPTR, "the address of {} is null, but it spans {} bytes", name,
         bytes.size());
  }
  {
    const std::lock_guard lock(allocation_table().mutex);
    if (const AllocationEntry* entry = entry_for(address, bytes.begin)) {
      return resolve_in(*entry, name, address, bytes);
    }
  }
  const auto* first = reinterpret_cast<const void*>(address_number(address) + bytes.begin);
  if (is_clients_address(address) || (first != address && is_clients_address(first))) {
    refuse({Check::kUseAfterFree, address}, "{} is at {}, in memory that has been freed", name,
           address);
  }
  return static_cast<std::byte*>(address);
}

}  // namespace foothill
