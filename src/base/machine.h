// What the host offers.
#pragma once

#include <cstdint>
#include <string>

#include "base/export.h"

namespace foothill {

// Instruction sets, weakest first.
#ifdef __x86_64__
enum class Simd { kScalar, kAvx2, kAvx512 };
constexpr const char* kSimdNames[] = {"scalar", "avx2", "avx512"};
#else
enum class Simd { kScalar, kNeon };
constexpr const char* kSimdNames[] = {"scalar", "neon"};
#endif

// The best that both this build and this processor have.
FOOTHILL_API Simd best_simd();

// The machine's memory, or the limit of the process's container if that is less.
FOOTHILL_API uint64_t physical_memory_bytes();

// Whether an operator that moves this many bytes is better off writing past the cache.
FOOTHILL_API bool exceeds_cache(double bytes);

// The name that the calling thread has been given.
FOOTHILL_API std::string thread_name();

}  // namespace foothill
