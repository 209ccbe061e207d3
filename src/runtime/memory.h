// The table of device and pinned allocations. Any thread may call these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/call_site.h"
#include "base/export.h"
#include "base/view.h"

namespace foothill {

enum class MemoryKind { kDevice, kPinned };

// A part of an allocation that the client's own allocator has handed out, such as a tensor's.
struct Region {
  ByteRange bytes;  // From the start of the allocation.
  const CallSite* allocated_at;
  bool has_been_used = false;  // For the observers to set.
};

struct Allocation {
  MemoryKind kind = MemoryKind::kDevice;
  int device = 0;
  size_t size = 0;         // As requested. It binds copies and views.
  size_t padded_size = 0;  // What the device would really set aside.
  bool huge_pages = false;
  std::byte* address = nullptr;
  std::byte* data = nullptr;  // What tasks use. It differs if `address` is a facade.
  uint64_t id = 0;            // From 1, and never given twice.
  bool is_live = false;
  bool is_for_host_too = false;            // Device memory of a program that has no device.
  bool is_for_device_too = false;          // Host memory that is mapped for the devices.
  bool is_registered = false;              // The client's own memory, which it has pinned.
  bool is_reservation = false;             // Only its mapped parts can be used.
  const CallSite* allocated_at = nullptr;  // Both only if it was observed.
  const CallSite* freed_at = nullptr;
  std::shared_ptr<Region> region = {};  // The one that it was found by, if any.
};

struct MemoryRequest {
  MemoryKind kind;
  int device;
  size_t size;
  size_t spare_bytes = 0;  // They follow the size, once that is rounded up to 32.
  bool allow_huge_pages = true;
  bool is_for_host_too = false;
};

FOOTHILL_API void* allocate(const MemoryRequest& request);

struct Freed {
  uint64_t id;
  std::shared_ptr<void> memory;  // The bytes are not reused while a copy of this exists.
};

FOOTHILL_API Freed deallocate(MemoryKind kind, void* address, const char* name);

// While a region lasts, what starts in it must stay in it. Both ignore memory that is not ours.
FOOTHILL_API void begin_region(const void* address, size_t size);
FOOTHILL_API void end_region(const void* address) noexcept;

// For runtime/virtual_memory.cc, which owns the addresses and the pages.
void enter_reservation(std::byte* address, std::byte* data, size_t size);
// In place of a device, for physical memory that is the host's.
constexpr int kOnHost = -1;
// `device` is nothing for bytes that are no longer mapped. Returns the reservation.
Allocation set_mapped(std::byte* reservation, ByteRange bytes, std::optional<int> device);
// The table still recognises its addresses, until it is told to forget them.
void end_reservation(std::byte* address);
void forget_reservation(std::byte* address) noexcept;
// Fails if the device has no room.
void charge_device(int device, size_t bytes);
void refund_device(int device, size_t bytes) noexcept;

// The live allocation that `address` points into, or else the one `offset` bytes further. A
// reservation is given the device of what is mapped there, and ends where that does.
FOOTHILL_API std::optional<Allocation> find_allocation(const void* address, int64_t offset = 0);
// The same, or the latest that it pointed into.
std::optional<Allocation> find_past_allocation(const void* address, int64_t offset = 0);
// The same for all of `bytes`, which count from `address`. Bytes that leave registered memory are
// pageable, and have no home.
std::optional<Allocation> find_home(const void* address, ByteRange bytes);
std::vector<Allocation> live_allocations();
uint64_t new_allocation_id();

// Memory counts as free from the call that frees it, even while it is held.
uint64_t free_device_memory(int device);
uint64_t freed_but_held_memory();

// The pointer through which a task reaches the client's `address`. Fails, naming the argument, if
// `bytes` leave the allocation that they start in, or if that has been freed. Memory that the
// runtime did not allocate is trusted.
FOOTHILL_API std::byte* resolve(const char* name, void* address, ByteRange bytes);

}  // namespace foothill
