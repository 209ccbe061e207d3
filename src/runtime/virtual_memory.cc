// Physical memory has pages at a home of its own, and mapping moves them. Unlike shared memory they
// can be huge, and a forked child gets its own. But they are in only one place at a time.
#include "runtime/virtual_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <list>
#include <map>
#include <mutex>
#include <tuple>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/fork.h"
#include "runtime/allocation_table.h"
#include "runtime/findings.h"
#include "runtime/handle_table.h"
#include "runtime/memory.h"
#include "runtime/page_faults.h"
#include "runtime/stream.h"

namespace foothill {
namespace {

// Mapping these over old pages fails only at the limit of mappings, and leaves the old ones.
constexpr int kReservationFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
constexpr int kKeepOldAddresses = 4;  // MREMAP_DONTUNMAP, which older C libraries lack.
constexpr size_t kLargestReservation = size_t{1} << 44;
// So many released reservations keep their addresses, so that stale pointers are recognised.
constexpr size_t kMostReleased = 16;

// Addresses that cannot be touched until they are opened.
class Addresses {
 public:
  Addresses(size_t size, size_t alignment)
      : span_(size + alignment),
        mapping_(mmap(nullptr, span_, PROT_NONE, kReservationFlags, -1, 0)) {
    if (mapping_ == MAP_FAILED) throw std::bad_alloc();
    start_ = static_cast<std::byte*>(mapping_) + -reinterpret_cast<uintptr_t>(mapping_) % alignment;
  }
  ~Addresses() { munmap(mapping_, span_); }
  Addresses(const Addresses&) = delete;
  Addresses& operator=(const Addresses&) = delete;

  std::byte* start() const { return start_; }

 private:
  size_t span_;
  void* mapping_;
  std::byte* start_;
};

void open_pages(std::byte* start, size_t size) {
  if (mprotect(start, size, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  madvise(start, size, MADV_HUGEPAGE);
}

void close_pages(std::byte* start, size_t size) {
  std::ignore = mmap(start, size, PROT_NONE, kReservationFlags | MAP_FIXED, -1, 0);
}

// The old addresses are never unmapped, or another thread could be given them.
void move_pages(std::byte* from, std::byte* to, size_t size) {
  if (mremap(from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED | kKeepOldAddresses, to) ==
      MAP_FAILED) {
    close_pages(to, size);
    open_pages(to, size);
    std::memcpy(to, from, size);
  }
  close_pages(from, size);
}

struct Physical {
  Physical(int on_device, size_t bytes)
      : device(on_device), size(bytes), home(bytes, kMappingGranule) {
    open_pages(home.start(), size);
    charge_device(device, size);
  }
  ~Physical() { refund_device(device, size); }
  Physical(const Physical&) = delete;
  Physical& operator=(const Physical&) = delete;

  const int device;
  const size_t size;
  const Addresses home;
  std::vector<bool> is_away = std::vector<bool>(size / kMappingGranule);  // By granule.
  bool is_fresh = true;
};

struct Mapping {
  std::shared_ptr<Physical> physical;
  size_t offset;
  size_t size;

  void set_away(bool away) const {
    std::fill_n(physical->is_away.begin() + offset / kMappingGranule, size / kMappingGranule, away);
  }
};

struct Reservation {
  Reservation(size_t bytes, size_t alignment) : size(bytes), addresses(bytes, alignment) {
    if (is_checked(Check::kHostAccess)) behind_facade.emplace(bytes, kMappingGranule);
  }

  // The host must reach its own memory, so that is never behind the facade.
  std::byte* data(int device) const {
    return (behind_facade && device != kOnHost ? *behind_facade : addresses).start();
  }

  size_t size;
  Addresses addresses;
  std::optional<Addresses> behind_facade;
  std::map<size_t, Mapping> mappings;  // By offset.
};

struct State {
  ForkSafe<std::mutex> mutex{LockRank::kMappings};
  std::list<Reservation> live;
  std::map<uintptr_t, std::list<Reservation>::iterator> live_by_address;
  std::list<Reservation> resting;
  HandleTable<Physical> handles{HandleKind::kPhysicalMemory, "aclrtDrvMemHandle", "has been freed"};
  std::atomic<uint64_t> unmappings{0};
};

State& state() {
  static State& instance = *new State;
  return instance;
}
[[maybe_unused]] const auto& state_at_load = state();

struct Place {
  std::list<Reservation>::iterator reservation;
  size_t offset;
};

Place place_of(void* address, Check misuse) {
  require_not_null(address, "virPtr");
  const auto after = state().live_by_address.upper_bound(address_number(address));
  if (after != state().live_by_address.begin()) {
    const auto& [start, reservation] = *std::prev(after);
    const size_t offset = address_number(address) - start;
    if (offset < reservation->size) return {reservation, offset};
  }
  refuse({misuse, address}, "virPtr is {}, which is in no live reservation", address);
}

void require_granules(const char* name, size_t value, size_t least) {
  if (value % kMappingGranule != 0 || value < least) {
    refuse("{} is {}, but must be a {}multiple of {}", name, value, least > 0 ? "positive " : "",
           kMappingGranule);
  }
}

void require_unmapped(const Reservation& reservation, size_t offset, size_t size) {
  const auto after = reservation.mappings.lower_bound(offset + size);
  if (after == reservation.mappings.begin()) return;
  if (const auto& [start, mapping] = *std::prev(after); start + mapping.size > offset) {
    refuse("bytes [{}, {}) of the reservation at {} are mapped: call aclrtUnmapMem first", start,
           start + mapping.size, static_cast<void*>(reservation.addresses.start()));
  }
}

void forget_released_beyond(size_t most) {
  for (std::list<Reservation>& resting = state().resting; resting.size() > most;
       resting.pop_front()) {
    forget_reservation(resting.front().addresses.start());
  }
}

// Addresses that are only kept for reuse, or to recognise stale pointers, give way to new ones.
template <class Make>
void make_with_room(const Make& make) {
  try {
    return make();
  } catch (const std::bad_alloc&) {
    const std::lock_guard lock(state().mutex);
    forget_released_beyond(0);
  }
  release_idle_addresses();
  make();
}

ByteRange range_of(size_t offset, size_t size) {
  return {static_cast<int64_t>(offset), static_cast<int64_t>(offset + size)};
}

}  // namespace

void* reserve_addresses(size_t size, size_t alignment) {
  if (size == 0 || size > kLargestReservation) {
    refuse("size is {}, but must be from 1 to {}", size, kLargestReservation);
  }
  if (alignment != 0 && (!std::has_single_bit(alignment) || alignment > kLargestReservation)) {
    refuse("alignment is {}, but must be 0 or a power of 2 up to {}", alignment,
           kLargestReservation);
  }
  std::list<Reservation> made;
  make_with_room([&] {
    made.emplace_back(round_up(size, kMappingGranule), std::max(alignment, kMappingGranule));
  });
  const Reservation& reservation = made.front();
  if (reservation.behind_facade) catch_page_faults();
  State& all = state();
  const std::lock_guard lock(all.mutex);
  const auto entry =
      all.live_by_address.emplace(address_number(reservation.addresses.start()), made.begin())
          .first;
  try {
    enter_reservation(reservation.addresses.start(), reservation.data(0), reservation.size);
  } catch (...) {
    all.live_by_address.erase(entry);
    throw;
  }
  all.live.splice(all.live.end(), made);
  return reservation.addresses.start();
}

void release_addresses(void* address) {
  const std::lock_guard lock(state().mutex);
  const auto [reservation, offset] = place_of(address, Check::kBadFree);
  if (offset != 0) {
    refuse({Check::kBadFree, address},
           "virPtr is {}, which is {} bytes into a reservation, but must be its start", address,
           offset);
  }
  require_unmapped(*reservation, 0, reservation->size);
  end_reservation(reservation->addresses.start());
  state().live_by_address.erase(address_number(address));
  state().resting.splice(state().resting.end(), state().live, reservation);
  // Under a limit, the addresses are worth more to the program.
  const bool is_too_large = reservation->size > address_limit().value_or(SIZE_MAX) / 256;
  forget_released_beyond(is_too_large ? 0 : kMostReleased);
}

void* allocate_physical(int device, size_t size) {
  require_granules("size", size, 1);
  charge_device(device, size);  // Says why, before an absurd size meets the system.
  refund_device(device, size);
  std::shared_ptr<Physical> made;
  make_with_room([&] { made = std::make_shared<Physical>(device, size); });
  return state().handles.insert(std::move(made));
}

void free_physical(void* handle) { state().handles.take(handle, "handle"); }

void map_physical(void* address, size_t size, size_t offset, void* handle) {
  const Mapping mapping{state().handles.get(handle, "handle"), offset, size};
  Physical& physical = *mapping.physical;
  require_granules("size", size, 1);
  require_granules("offset", offset, 0);
  if (offset > physical.size || size > physical.size - offset) {
    refuse("size is {} and offset {}, but handle has only {} bytes", size, offset, physical.size);
  }
  const std::lock_guard lock(state().mutex);
  const auto [reservation, start] = place_of(address, Check::kOutOfBounds);
  require_granules("the offset of virPtr in its reservation", start, 0);
  if (size > reservation->size - start) {
    refuse("size is {}, but the reservation has only {} bytes from virPtr on", size,
           reservation->size - start);
  }
  require_unmapped(*reservation, start, size);
  const auto granules = physical.is_away.begin() + offset / kMappingGranule;
  if (std::count(granules, granules + size / kMappingGranule, true) > 0) {
    fail(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
         "that part of handle is mapped already, and Foothill maps memory in one place at a time");
  }
  const ByteRange bytes = range_of(start, size);
  const auto entry = reservation->mappings.emplace(start, mapping).first;
  try {
    const Allocation whole = set_mapped(reservation->addresses.start(), bytes, physical.device);
    move_pages(physical.home.start() + offset, reservation->data(physical.device) + start, size);
    mapping.set_away(true);
    // The host writes its own memory unseen.
    notify(&Observer::on_map, whole, bytes, physical.is_fresh && physical.device != kOnHost);
  } catch (...) {
    reservation->mappings.erase(entry);
    set_mapped(reservation->addresses.start(), bytes, std::nullopt);
    throw;
  }
}

void unmap_physical(void* address) {
  for (const std::shared_ptr<Stream>& stream : all_streams()) stream->finish_queued_work();
  const std::lock_guard lock(state().mutex);
  const auto [reservation, start] = place_of(address, Check::kBadFree);
  const auto entry = reservation->mappings.find(start);
  if (entry == reservation->mappings.end()) {
    refuse({Check::kBadFree, address}, "virPtr is {}, where no mapping starts", address);
  }
  const Mapping& mapping = entry->second;
  const ByteRange bytes = range_of(start, mapping.size);
  const Allocation whole = set_mapped(reservation->addresses.start(), bytes, std::nullopt);
  ++state().unmappings;
  notify(&Observer::on_unmap, whole, bytes);
  move_pages(reservation->data(mapping.physical->device) + start,
             mapping.physical->home.start() + mapping.offset, mapping.size);
  mapping.set_away(false);
  mapping.physical->is_fresh = false;
  reservation->mappings.erase(entry);
}

uint64_t count_of_unmappings() { return state().unmappings; }

}  // namespace foothill
