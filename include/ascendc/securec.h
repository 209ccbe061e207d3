// The bounded copy and fill that tiling functions use. On failure they write nothing.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstring>

#ifndef EOK
#define EOK 0
#endif

using errno_t = int;

inline errno_t memset_s(void* to, size_t capacity, int value, size_t count) {
  if (to == nullptr) return EINVAL;
  if (count > capacity) return ERANGE;
  std::memset(to, value, count);
  return EOK;
}

inline errno_t memcpy_s(void* to, size_t capacity, const void* from, size_t count) {
  if (to == nullptr || from == nullptr) return EINVAL;
  if (count > capacity) return ERANGE;
  std::memmove(to, from, count);
  return EOK;
}
