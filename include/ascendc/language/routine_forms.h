// Declares a routine with and without a scratch tensor. Lists are given in parentheses.
#pragma once

#include "ascendc/language/repeats.h"

#define FOOTHILL_ITEMS(...) __VA_ARGS__

// The empty pack lets an author's own function of this name win.
#define FOOTHILL_FORM(Name, types, ...)                                                          \
  template <FOOTHILL_ITEMS types, class... None, class = std::enable_if_t<sizeof...(None) == 0>> \
  FOOTHILL_INLINE void Name(__VA_ARGS__, None...)

// The scratch comes between the parameters `before` and `after`. The rest is the body.
#define FOOTHILL_AROUND_SCRATCH(Name, types, before, after, ...)                           \
  FOOTHILL_FORM(Name, types, FOOTHILL_ITEMS before, FOOTHILL_ITEMS after) { __VA_ARGS__; } \
  FOOTHILL_FORM(Name, types, FOOTHILL_ITEMS before, const LocalTensor<uint8_t>& tmp,       \
                FOOTHILL_ITEMS after) {                                                    \
    fhk::use_as_scratch(#Name, fhk::local_of(tmp));                                        \
    __VA_ARGS__;                                                                           \
  }

// The same, with nothing after the scratch.
#define FOOTHILL_BEFORE_SCRATCH(Name, types, before, ...)                              \
  FOOTHILL_FORM(Name, types, FOOTHILL_ITEMS before) { __VA_ARGS__; }                   \
  FOOTHILL_FORM(Name, types, FOOTHILL_ITEMS before, const LocalTensor<uint8_t>& tmp) { \
    fhk::use_as_scratch(#Name, fhk::local_of(tmp));                                    \
    __VA_ARGS__;                                                                       \
  }

// Four forms. The body has a `count`, which is the size of `whole` if the author gives none.
#define FOOTHILL_COUNTED_OR_WHOLE(Name, types, before, whole, ...)                       \
  FOOTHILL_AROUND_SCRATCH(Name, types, before, (fhk::Whole count), __VA_ARGS__)          \
  FOOTHILL_BEFORE_SCRATCH(Name, types, before, const fhk::Whole count = whole.GetSize(); \
                          __VA_ARGS__)

namespace foothill::kernel {

// A parameter that is a tensor or one number. It takes no part in deducing T.
template <class T>
struct TensorOrScalarOfType {
  using Parameter = TensorOrScalarOfType;

  FOOTHILL_INLINE TensorOrScalarOfType(const AscendC::LocalTensor<T>& tensor)
      : value(operand(tensor)) {}
  template <class Number, class = decltype(static_cast<T>(std::declval<Number>()))>
  FOOTHILL_INLINE TensorOrScalarOfType(Number number) : value(Scalar<T>(number).operand()) {}

  Operand value;
};

template <class T>
using TensorOrScalar = typename TensorOrScalarOfType<T>::Parameter;

}  // namespace foothill::kernel
