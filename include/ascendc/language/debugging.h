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

// Each line shows one run of the shape's last axis.
template <class Tensor>
FOOTHILL_INLINE void DumpTensor(const Tensor& tensor, fhk::Whole tag, fhk::Whole count,
                                const ShapeInfo& shape) {
  fhk::dump_tensor(fhk::place_of(tensor), tag.value, count.value,
                   shape.shapeDim > 0 ? shape.shape[shape.shapeDim - 1] : 0);
}

template <class Tensor>
FOOTHILL_INLINE void DumpAccChkPoint(const Tensor& tensor, fhk::Whole tag, fhk::Whole first,
                                     fhk::Whole count) {
  DumpTensor(tensor[first], tag, count);
}

FOOTHILL_INLINE void CheckLocalMemoryIA(const CheckLocalMemoryIAParam& rule) {
  fhk::watch_local_memory(rule);
}

FOOTHILL_INLINE void PrintTimeStamp(fhk::Whole tag) {
  __builtin_printf("PrintTimeStamp %lld: %lld on block %lld\n", static_cast<long long>(tag.value),
                   static_cast<long long>(fhk::read_ticks()),
                   static_cast<long long>(fhk::query(fhk::Query::kBlockIndex)));
}

FOOTHILL_INLINE void Trap() { fhk::fail_assertion("Trap() is not reached"); }

}  // namespace AscendC

template <class = void>
FOOTHILL_INLINE void trap() {
  fhk::fail_assertion("trap() is not reached");
}

#ifndef ASSERT
#define ASSERT(condition, ...) \
  ((condition) ? void() : ::foothill::kernel::fail_assertion(#condition " " #__VA_ARGS__))
#endif
