// Printing from a kernel, and stopping one. Cores take turns, so the output is the same every run.
#pragma once

#include <cstdio>

#include "ascendc/language/tensors.h"

namespace foothill::kernel {

template <class T>
FOOTHILL_INLINE auto printable(T value) {
  if constexpr (!std::is_class_v<T>) {
    return value;
  } else {
    return +value;  // half and the like become what they convert to.
  }
}

}  // namespace foothill::kernel

namespace AscendC {

// Under `using namespace AscendC`, this is the better match wherever there is a value to print.
template <class... Values>
int printf(const char* format, Values... values) {
  // The spare value keeps compilers from warning of a format that has none.
  return __builtin_printf(format, fhk::printable(values)..., 0);
}

template <class... Values>
int PRINTF(const char* format, Values... values) {
  return AscendC::printf(format, values...);
}

template <class Tensor>
FOOTHILL_INLINE void DumpTensor(const Tensor& tensor, fhk::Whole tag, fhk::Whole count) {
  fhk::dump_tensor(fhk::place_of(tensor), tag.value, count.value);
}

FOOTHILL_INLINE void Trap() { fhk::fail_assertion("Trap() is not reached"); }

}  // namespace AscendC

#ifndef ASSERT
#define ASSERT(condition, ...) \
  ((condition) ? void() : ::foothill::kernel::fail_assertion(#condition " " #__VA_ARGS__))
#endif
