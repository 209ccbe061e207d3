// What the routines with a tiling struct share. None of it is a promise to users.
#pragma once

#include "ascendc/kernel_tiling/kernel_tiling.h"
#include "ascendc/language/routine_forms.h"
#include "ascendc/language/rows.h"
#include "ascendc/language/tensors.h"

namespace foothill::kernel {

// A routine's scratch tensor, if it was given one, and what its tiling was made for. A size of 0
// is not known.
struct Scratch {
  bool is_given = false;
  Local tensor = {};
  int64_t planned_bytes = 0;
  int64_t planned_type_size = 0;

  template <class Tiling>
  FOOTHILL_INLINE Scratch planned_by(const Tiling& tiling) const {
    return {is_given, tensor, tiling.tmpBytes, tiling.typeSize};
  }
};

// A routine's config is a template argument. Each converts to a number, because g++ 12 crashes on a
// reference to a function's static one.
enum class SoftmaxConfigBits : uint64_t {};
enum class NormConfigBits : uint64_t {};

// A matrix whose rows lie `pitch` elements apart, and have `columns` that count.
struct PaddedRows {
  int64_t rows;
  int64_t pitch;
  int64_t columns;
};

}  // namespace foothill::kernel

// Defines a routine twice: with a scratch tensor between the parameters `before` and `after`, and
// without one. The statements see either as `scratch`.
#define FOOTHILL_TILED_ROUTINE(head, Name, before, after, ...)                      \
  template <FOOTHILL_ITEMS head>                                                    \
  FOOTHILL_INLINE void Name(FOOTHILL_ITEMS before, FOOTHILL_ITEMS after) {          \
    const fhk::Scratch scratch;                                                     \
    __VA_ARGS__;                                                                    \
  }                                                                                 \
  template <FOOTHILL_ITEMS head>                                                    \
  FOOTHILL_INLINE void Name(FOOTHILL_ITEMS before, const LocalTensor<uint8_t>& tmp, \
                            FOOTHILL_ITEMS after) {                                 \
    const fhk::Scratch scratch = {true, fhk::local_of(tmp)};                        \
    __VA_ARGS__;                                                                    \
  }
