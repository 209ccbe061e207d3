// Addresses and memory that are made apart, and joined by mapping. Any thread may call these.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/block_pool.h"

namespace foothill {

constexpr size_t kMappingGranule = kHugePageBytes;

void* reserve_addresses(size_t size, size_t alignment);
// Nothing may be mapped in it.
void release_addresses(void* address);

// `device` may be kOnHost. Returns its handle. Once that is ended, the memory lasts while it is
// mapped.
void* allocate_physical(int device, size_t size);
void free_physical(void* handle);

void map_physical(void* address, size_t size, size_t offset, void* handle);
// Waits for the work that all streams have now. The memory keeps its contents.
void unmap_physical(void* address);

// So far. While it stays the same, addresses that were mapped still are.
uint64_t count_of_unmappings();

}  // namespace foothill
