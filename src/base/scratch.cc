#include "base/scratch.h"

#include <pthread.h>

#include <cstdlib>
#include <new>

#include "base/arithmetic.h"

namespace foothill {
namespace {

thread_local void* area = nullptr;
thread_local size_t area_bytes = 0;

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

std::byte* thread_scratch(size_t bytes) {
  if (bytes > area_bytes) {
    pthread_setspecific(release_at_thread_exit(), &area);
    release(nullptr);
    area = std::aligned_alloc(kCacheLineBytes, round_up(bytes, kCacheLineBytes));
    if (area == nullptr) throw std::bad_alloc();
    area_bytes = bytes;
  }
  return static_cast<std::byte*>(area);
}

}  // namespace foothill
