// Tensors that hold one number, such as a step or a scale.
#pragma once

#include <cstring>

#include "base/error.h"
#include "loops/scalars.h"
#include "runtime/task.h"

namespace foothill {

// The tensor with rank 0. Fails unless it has one element.
inline Operand single_number(Operand operand) {
  if (operand.count() != 1) {
    refuse("{} has shape {}, but it must have one element", operand.name,
           list_text(operand.shape()));
  }
  operand.rank = 0;
  return operand;
}

inline double number_in(const Task& task, const Operand& number) {
  Scalar scalar{number.dtype};
  const int bytes = bytes_of(number.dtype);
  std::memcpy(scalar.bytes.data(), task.data(number.slot) + number.offset * bytes, bytes);
  return value_of<double>(scalar);
}

}  // namespace foothill
