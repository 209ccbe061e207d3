// In checking mode the client's addresses are a facade, apart from the memory that tasks use. So
// the host's touches can be made to fault while tasks go on. Any thread may call these.
//
// A facade of device memory is only reserved addresses. One of pinned memory, and one that the host
// has been let into, is a second mapping of the same pages. An empty gap follows each, and freed
// ones rest for long, so stray and stale pointers lead to their own allocation.
#pragma once

#include <cstddef>

#include "base/view.h"
#include "runtime/block_pool.h"

namespace foothill {

enum class HostRights { kNone, kRead, kAll };

size_t page_bytes();

// The addresses that the facade of `size` bytes takes, with its gap.
size_t facade_span(size_t size);

// `block` must be of whole pages.
std::byte* build_facade(const Block& block, size_t size, bool is_open);
// The host can no longer reach it. Tasks can, until the block is released.
void close_facade(std::byte* facade) noexcept;
void release_block_behind_facade(const Block& block) noexcept;

// For whole pages of an open facade. Does nothing once it is closed.
void set_host_rights(std::byte* facade, ByteRange pages, HostRights rights) noexcept;

// Lets a thread that has faulted in the facade or its gap go on.
void let_host_in(std::byte* facade);
// Undoes that for device memory.
void shut_host_out() noexcept;

// Whether a write to `address` faulted only because its pages were being moved.
bool was_being_moved(const void* address);

}  // namespace foothill
