// A matrix in the Unified Buffer, or one value for all of it, taken an element at a time.
#pragma once

#include "ascendc/calls/lanes.h"

namespace foothill::ascendc {

class LocalGrid {
 public:
  // Checks the sizes, the alignment, and each row's bounds and order. `pitch` counts elements.
  LocalGrid(Core& core, const char* name, const Operand& operand, kernel::Matrix shape, Use use);

  Value at(int64_t row, int64_t column) const;
  float number(const Value& value) const { return decoded<float>(element_, value.bits); }
  // For elements of whole bytes.
  void put(int64_t row, int64_t column, const Value& value) const;

 private:
  LocalMemory& memory_;
  Element element_;
  int64_t address_;
  int64_t pitch_;
  std::optional<Value> scalar_;
};

}  // namespace foothill::ascendc
