// How the losses of all samples are combined.
#pragma once

#include "base/error.h"

namespace foothill {

enum class Reduction { kNone, kMean, kSum };

inline Reduction reduction_from(int64_t code) {
  if (code < 0 || code > 2) {
    refuse("reduction is {}, but must be 0 (none), 1 (mean) or 2 (sum)", code);
  }
  return static_cast<Reduction>(code);
}

}  // namespace foothill
