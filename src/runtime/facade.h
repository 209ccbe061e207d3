// In checking mode the client's addresses are a facade, apart from the memory that tasks use. So
// the host's touches can be made to fault while tasks go on. Any thread may call these.
//
// A facade of device memory is usually only reserved addresses. One of pinned memory, and one that
// the host has been let into, is a second mapping of the same pages. An empty gap follows each, so
// stray pointers lead to their own allocation.
#pragma once

#include <cstddef>

#include "base/block_pool.h"
#include "base/view.h"
#include "runtime/host_window.h"

namespace foothill {

struct Facade {
  std::byte* address = nullptr;
  size_t span = 0;  // With its gap.
  std::byte* data = nullptr;
  bool huge_pages = false;
};

Facade build_facade(size_t size, bool is_open, bool allow_huge_pages);

// A facade ends in these three steps. After the first the host can no longer reach its memory,
// after the second tasks cannot either, and after the third its addresses may be used again.
void close_facade(std::byte* facade) noexcept;
void release_memory_behind(std::byte* facade) noexcept;
void remove_facade(std::byte* facade) noexcept;

// For whole pages of an open facade. Does nothing once it is closed.
void set_host_rights(std::byte* facade, ByteRange pages, HostRights rights) noexcept;

// Lets a thread that has faulted in the facade or its gap go on.
void let_host_in(std::byte* facade);
// Undoes that for device memory.
void shut_host_out() noexcept;

// Whether a write to `address` faulted only because its pages were being moved.
bool was_being_moved(const void* address);

}  // namespace foothill
