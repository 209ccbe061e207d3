// Operators on local tensors. Each gives a call, which runs when it is assigned to a tensor.
#pragma once

#include "ascendc/language/arithmetic.h"
#include "ascendc/language/compare.h"

namespace foothill::kernel {

template <class Tensor>
struct ElementOfLocalTensor {};
template <class T>
struct ElementOfLocalTensor<AscendC::LocalTensor<T>> {
  using Is = T;
};

// It fills the whole destination.
template <class T, bool is_logic>
struct [[nodiscard]] PendingArithmetic {
  FOOTHILL_INLINE void run_into(const AscendC::LocalTensor<T>& dst) const {
    if constexpr (is_logic) {
      // Bytes go in pairs, as 16-bit lanes.
      const auto lanes = [](Operand tensor) {
        if (sizeof(T) == 1) tensor.element = kElementOf<uint16_t>;
        return tensor;
      };
      const int64_t count = sizeof(T) == 1 ? (dst.GetSize() + 1) / 2 : dst.GetSize();
      apply_logic(callee, counted(count), lanes(operand(dst)), lanes(a), lanes(b));
    } else {
      apply(callee, counted(dst.GetSize()), operand(dst), a, b);
    }
  }

  Callee callee;
  Operand a;
  Operand b;
};

// It compares as many elements as both sources have, and the destination has bits for.
template <class T>
struct [[nodiscard]] PendingComparison {
  template <class Bits>
  FOOTHILL_INLINE void run_into(const AscendC::LocalTensor<Bits>& dst) const {
    const int64_t shorter = a.GetSize() < b.GetSize() ? a.GetSize() : b.GetSize();
    const int64_t bits = int64_t{dst.GetSize()} * kElementOf<Bits>.bits;
    compare(callee, counted(shorter < bits || bits == 0 ? shorter : bits), local_of(dst),
            operand(a), operand(b), mode);
  }

  Callee callee;
  AscendC::LocalTensor<T> a;
  AscendC::LocalTensor<T> b;
  AscendC::CMPMODE mode;
};

}  // namespace foothill::kernel

namespace AscendC {

// The parameters are this general so that an author's own operator wins.
#define FOOTHILL_TENSOR_OPERATOR(sign, ...)                                         \
  template <class Tensor, class T = typename fhk::ElementOfLocalTensor<Tensor>::Is> \
  FOOTHILL_INLINE __VA_ARGS__ operator sign(const Tensor& a, const Tensor& b)

#define FOOTHILL_ARITHMETIC(sign, Name, is_logic)                                      \
  FOOTHILL_TENSOR_OPERATOR(sign, fhk::PendingArithmetic<T, is_logic>) {                \
    return {{fhk::rows::k##Name, "operator" #sign}, fhk::operand(a), fhk::operand(b)}; \
  }

#define FOOTHILL_COMPARISON(sign, mode)                                    \
  FOOTHILL_TENSOR_OPERATOR(sign, fhk::PendingComparison<T>) {              \
    return {{fhk::rows::kCompare, "operator" #sign}, a, b, CMPMODE::mode}; \
  }

FOOTHILL_ARITHMETIC(+, Add, false)
FOOTHILL_ARITHMETIC(-, Sub, false)
FOOTHILL_ARITHMETIC(*, Mul, false)
FOOTHILL_ARITHMETIC(/, Div, false)
FOOTHILL_ARITHMETIC(&, And, true)
FOOTHILL_ARITHMETIC(|, Or, true)

FOOTHILL_COMPARISON(<, LT)
FOOTHILL_COMPARISON(<=, LE)
FOOTHILL_COMPARISON(>, GT)
FOOTHILL_COMPARISON(>=, GE)
FOOTHILL_COMPARISON(==, EQ)
FOOTHILL_COMPARISON(!=, NE)

#undef FOOTHILL_TENSOR_OPERATOR
#undef FOOTHILL_ARITHMETIC
#undef FOOTHILL_COMPARISON

}  // namespace AscendC
