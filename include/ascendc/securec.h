// The bounded copies, fills and formatting that host code uses. A copy that fails writes nothing.
#pragma once

#include <cerrno>
#include <cstdarg>
#include <cstddef>
#include <cstdio>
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

inline errno_t memmove_s(void* to, size_t capacity, const void* from, size_t count) {
  return memcpy_s(to, capacity, from, count);
}

// At most `count` characters, and then a zero.
inline errno_t strncpy_s(char* to, size_t capacity, const char* from, size_t count) {
  if (to == nullptr || from == nullptr) return EINVAL;
  const size_t length = strnlen(from, count < capacity ? count : capacity);
  if (length >= capacity) return ERANGE;
  std::memmove(to, from, length);
  to[length] = '\0';
  return EOK;
}

inline errno_t strcpy_s(char* to, size_t capacity, const char* from) {
  return strncpy_s(to, capacity, from, capacity);
}

inline errno_t strncat_s(char* to, size_t capacity, const char* from, size_t count) {
  if (to == nullptr) return EINVAL;
  const size_t used = strnlen(to, capacity);
  return strncpy_s(to + used, capacity - used, from, count);
}

inline errno_t strcat_s(char* to, size_t capacity, const char* from) {
  return strncat_s(to, capacity, from, capacity);
}

// These give the length, or -1 if the text was cut to `count` characters or to the capacity.
__attribute__((format(printf, 4, 0))) inline int vsnprintf_s(char* to, size_t capacity,
                                                             size_t count, const char* pattern,
                                                             va_list arguments) {
  if (to == nullptr || pattern == nullptr || capacity == 0) return -1;
  const size_t room = count < capacity ? count + 1 : capacity;
  const int length = std::vsnprintf(to, room, pattern, arguments);
  return static_cast<size_t>(length) < room ? length : -1;
}

// NOLINTBEGIN(modernize-avoid-variadic-functions): the signatures are the vendor's.
__attribute__((format(printf, 4, 5))) inline int snprintf_s(char* to, size_t capacity, size_t count,
                                                            const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const int length = vsnprintf_s(to, capacity, count, pattern, arguments);
  va_end(arguments);
  return length;
}

__attribute__((format(printf, 3, 4))) inline int sprintf_s(char* to, size_t capacity,
                                                           const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const int length = vsnprintf_s(to, capacity, capacity, pattern, arguments);
  va_end(arguments);
  return length;
}
// NOLINTEND(modernize-avoid-variadic-functions)
