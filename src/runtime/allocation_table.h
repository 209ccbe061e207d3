// The table behind runtime/memory.h, for the files that fill it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>

#include "base/block_pool.h"
#include "base/fork.h"
#include "base/interval_map.h"
#include "base/settings.h"
#include "base/spin_lock.h"
#include "runtime/memory.h"

namespace foothill {

inline uintptr_t address_number(const void* address) {
  return reinterpret_cast<uintptr_t>(address);
}

struct AllocationEntry {
  Allocation allocation;
  size_t span = 0;               // The addresses that lead to it.
  Block block = {};              // Empty for a facade or a reservation.
  IntervalMap<int> mapped = {};  // Of a reservation: the device of each part, or kOnHost.
  std::map<int64_t, std::shared_ptr<Region>> regions = {};  // By where they end.
  AllocationEntry* next_resting = nullptr;

  int64_t offset_of(const void* address) const {
    return static_cast<int64_t>(address_number(address) - address_number(allocation.address));
  }
};

struct Registration {
  size_t size;
  bool is_mapped;
  Allocation allocation;  // Its id is 0 if the memory is part of a pinned allocation.
};

struct AllocationTable {
  ForkSafe<SpinLock> mutex;
  // By address. A freed allocation stays while it is held, and in checking mode while it rests.
  // After that, the pool knows that its addresses were the client's.
  std::map<uintptr_t, AllocationEntry> entries;
  std::map<uintptr_t, Registration> registrations;

  // The entry whose addresses hold `address`, live or not.
  AllocationEntry* around(uintptr_t address);
  // The only way to remove an entry.
  decltype(entries)::node_type take_out(uintptr_t start);
  // Null unless one registration holds all of the bytes.
  const Registration* registration_of(uintptr_t address, size_t bytes) const;
  void drop_registrations(uintptr_t address, size_t bytes);

  // `device` may be kOnHost.
  uint64_t free_bytes(int device) const;
  void require_room(int device, size_t bytes) const;
  uint64_t& used_bytes(int device) { return used_[device - kOnHost]; }

 private:
  std::array<uint64_t, kMaxDevices + 1> used_{};
  // What `around` last found in each huge page, modulo their number. It spares a walk of the map.
  std::array<std::array<AllocationEntry*, 4>, 256> last_found_{};
};

AllocationTable& allocation_table();

// For when the system has no room: ends every rest, and empties the pool.
void release_idle_addresses() noexcept;

// Null unless someone observes.
const CallSite* observed_site();

}  // namespace foothill
