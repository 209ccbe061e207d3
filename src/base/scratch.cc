#include "base/scratch.h"

#include <pthread.h>

#include <cstdlib>
#include <new>
#include <utility>

#include "base/arithmetic.h"
#include "base/block_pool.h"
#include "base/leak_sanitizer.h"
#include "base/scratch_scope.h"

namespace foothill {
namespace {

constexpr size_t kMostKeptScratchBytes = size_t{4} << 20;

thread_local void* area = nullptr;
thread_local size_t area_bytes = 0;
thread_local Block large_area;
thread_local int scratch_scopes = 0;

void return_large_area() {
  if (large_area.address != nullptr) return_block(std::exchange(large_area, {}));
}

void release(void* /*key_value*/) {
  std::free(area);
  area = nullptr;
  area_bytes = 0;
}

// A key and not a thread_local's destructor, which would run before the static destructors that
// may still launch operators.
pthread_key_t release_at_thread_exit() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    if (pthread_key_create(&created, release) != 0) throw std::bad_alloc();
    return created;
  }();
  return key;
}

}  // namespace

LargeScratchScope::LargeScratchScope() { ++scratch_scopes; }

LargeScratchScope::~LargeScratchScope() {
  if (--scratch_scopes == 0) return_large_area();
}

std::byte* thread_scratch(size_t bytes) {
  if (bytes > kMostKeptScratchBytes && scratch_scopes > 0) {
    if (bytes > large_area.capacity) {
      return_large_area();
      large_area = take_block(bytes, true);
    }
    return large_area.address;
  }
  if (bytes > area_bytes) {
    pthread_setspecific(release_at_thread_exit(), &area);
    release(nullptr);
    area = std::aligned_alloc(kCacheLineBytes, round_up(bytes, kCacheLineBytes));
    if (area == nullptr) throw std::bad_alloc();
    excuse_from_leak_check(area);
    area_bytes = bytes;
  }
  return static_cast<std::byte*>(area);
}

}  // namespace foothill
