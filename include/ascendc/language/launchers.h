// What the generated aclrtlaunch_<name>.h headers need. It brings in none of the kernel language.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "acl/acl_base.h"

#ifndef ACLRT_LAUNCH_KERNEL
#define ACLRT_LAUNCH_KERNEL(name) aclrtlaunch_##name
#endif

namespace foothill::kernel {

template <class T>
inline constexpr bool kIsNumber = std::is_enum_v<T> || std::is_convertible_v<T, double>;

// An argument whose parameter has one of the author's types, which may be an alias of a number or
// a pointer. A struct may be given as itself or by a pointer to it.
struct Argument {
  template <class T>
  Argument(const T& value) : data(&value), bytes(sizeof(T)), is_number(kIsNumber<T>) {
    if constexpr (kIsNumber<T>) number = static_cast<long double>(value);
  }
  template <class T>
  Argument(T* pointer) : data(pointer), is_pointer(true) {
    if constexpr (!std::is_void_v<T>) bytes = sizeof(T);
  }
  Argument(std::nullptr_t) : is_pointer(true) {}

  const void* data = nullptr;
  size_t bytes = 0;  // 0: not known.
  bool is_pointer = false;
  bool is_number = false;
  long double number = 0;  // It holds any 64-bit integer exactly.
};

}  // namespace foothill::kernel
