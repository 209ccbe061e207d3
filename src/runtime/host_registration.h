// Host memory that the client pins, or maps for the devices. Any thread may call these.
//
// It is either the client's own, or part of a pinned allocation. Tasks reach it at the host's
// address.
#pragma once

#include <cstddef>

namespace foothill {

void register_host_memory(void* address, size_t size, bool is_mapped);
// The client may unmap its memory after this, so it waits for the queued work that may use it.
void unregister_host_memory(void* address);

// Fails unless `address` is in memory that is mapped.
void* device_pointer_of(void* address);

// False if some of those addresses have no pages, as after the client has freed a large block.
bool process_has_memory_at(void* address, size_t size);

}  // namespace foothill
