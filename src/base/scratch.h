#pragma once

#include <cstddef>

#include "base/export.h"

namespace foothill {

constexpr size_t kCacheLineBytes = 64;

// The calling thread's work area, aligned to a cache line and valid until it asks again. It is
// kept between tasks, because first touching fresh pages costs more than most kernels do.
FOOTHILL_API std::byte* thread_scratch(size_t bytes);

}  // namespace foothill
