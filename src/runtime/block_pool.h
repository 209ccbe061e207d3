// The address space behind device and pinned memory. Any thread may call these.
//
// A block's addresses never go back to the system, so a stale pointer can be recognised and cannot
// fault. Its pages are kept too, up to a limit, because first touching fresh ones costs more than
// most operators do.
#pragma once

#include <cstddef>

#include "base/export.h"

namespace foothill {

constexpr size_t kHugePageBytes = size_t{2} << 20;

struct Block {
  std::byte* address = nullptr;
  size_t capacity = 0;
  bool huge_pages = false;
  bool whole_pages = false;
};

FOOTHILL_API Block take_block(size_t bytes, bool allow_huge_pages, bool whole_pages = false);
FOOTHILL_API void return_block(const Block& block) noexcept;

}  // namespace foothill
