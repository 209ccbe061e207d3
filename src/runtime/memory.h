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
  const CallSite* allocated_at = nullptr;  // Both only if it was observed.
  const CallSite* freed_at = nullptr;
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

// Ends the allocation. Its bytes are not reused while a copy of the result exists.
FOOTHILL_API std::shared_ptr<void> deallocate(MemoryKind kind, void* address, const char* name);

// The live allocation that `address` points into, or else the one `offset` bytes further.
FOOTHILL_API std::optional<Allocation> find_allocation(const void* address, int64_t offset = 0);
// The same, or the latest that it pointed into.
std::optional<Allocation> find_past_allocation(const void* address, int64_t offset = 0);
std::vector<Allocation> live_allocations();

// Memory counts as free from the call that frees it, even while it is held.
uint64_t free_device_memory(int device);
uint64_t freed_but_held_memory();

// The pointer through which a task reaches the client's `address`. Fails, naming the argument, if
// `bytes` leave the allocation that they start in, or if that has been freed. Memory that the
// runtime did not allocate is trusted.
FOOTHILL_API std::byte* resolve(const char* name, void* address, ByteRange bytes);

}  // namespace foothill
