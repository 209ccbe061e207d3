// Sends each pooled element to the place in its plane that an index names. The rest is 0.
#pragma once

#include "runtime/plan.h"

namespace foothill {

enum class Unpooling {
  kAdd,      // A gradient. An element whose index is kNoPlace goes nowhere.
  kReplace,  // Of the elements for one place, the last stays.
};

// A plane is the last `axes` axes. `values` and `indices` have one shape, and `out` has their other
// axes. An index outside its plane fails the task before anything is written.
// Indices of type INT8 are the bytes of INT32 ones, and their planes have four for each value.
Work unpool(Unpooling how, int axes, const Operand& values, const Operand& indices,
            const Operand& out);

}  // namespace foothill
