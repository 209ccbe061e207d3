// The memory behind allocations, temporaries and large work areas. Any thread may call these.
//
// Freed blocks are joined and split to serve any size. Some of their pages are kept, because first
// touching fresh ones costs more than most operators do. The rest go back to the system, and in
// the end so do their addresses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/export.h"

namespace foothill {

constexpr size_t kHugePageBytes = size_t{2} << 20;

size_t page_bytes();
// What `ulimit -v` or `ulimit -d` allows, if either is set.
std::optional<size_t> address_limit();

// It is aligned to 512 bytes at least.
struct Block {
  std::byte* address = nullptr;
  size_t capacity = 0;
  bool huge_pages = false;
  uint8_t heap = 0;
};

struct BlockOptions {
  bool allow_huge_pages = true;
  bool whole_pages = false;
  bool is_clients = false;  // Its addresses are never used for Foothill's own blocks.
};

// All three throw std::bad_alloc if the system has no room.
FOOTHILL_API Block take_block(size_t bytes, bool allow_huge_pages);
FOOTHILL_API Block take_block(size_t bytes, const BlockOptions& options);
// Whole pages for the client that cannot be touched.
Block take_addresses(size_t bytes);

FOOTHILL_API void return_block(const Block& block) noexcept;

// For a block of whole pages whose mapping has been changed, before it is returned.
void restore_mapping(const Block& block) noexcept;

// Whether `address` is in a client's block, or was and has not become anyone else's.
bool is_clients_address(const void* address);

// Gives the system all the pages and addresses that can go.
void release_idle_blocks() noexcept;

}  // namespace foothill
