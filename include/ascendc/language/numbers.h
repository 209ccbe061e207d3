// The element types that C++ lacks.
#pragma once

#include <cstdint>

#include "ascendc/language/float16.h"

using half = foothill::kernel::Half;
using bfloat16_t =
    foothill::kernel::Float16<foothill::float_to_bfloat16, foothill::bfloat16_to_float>;

// Signed. Tensors hold two in a byte, the first in the low four bits.
struct int4b_t {
  int4b_t() = default;
  constexpr int4b_t(int value) : bits_(static_cast<uint8_t>(value & 0xF)) {}
  constexpr operator int() const { return ((bits_ & 0xF) ^ 8) - 8; }

 private:
  uint8_t bits_;
};

namespace AscendC {

using ::bfloat16_t;
using ::half;
using ::int4b_t;

template <class Number>
constexpr float ToFloat(Number value) {
  return static_cast<float>(value);
}
constexpr bfloat16_t ToBfloat16(float value) { return value; }

}  // namespace AscendC
