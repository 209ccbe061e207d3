// One row of float32 times columns of 8-bit or 4-bit codes, which are read where they lie. The
// order of a sum depends only on its length.
#pragma once

#include <cstddef>
#include <cstdint>

#include "acl/acl_base.h"

namespace foothill {

// Codes are taken this many at a time.
constexpr int64_t kCodeBlock = 32;

struct QuantisedDots {
  const float* x;  // From prepare_for_codes.
  int64_t groups;
  int64_t blocks_in_group;
  const std::byte* columns;  // Each has adjacent codes.
  int64_t pitch;             // In bytes.
  int64_t count;
  const float* scales;  // Each column's in turn, one for each group.
  float* out;
};

// A sum that passes 2^100 on the way may come out as an infinity or NaN.
using QuantisedKernel = void (*)(const QuantisedDots&);

// Puts a row of whole blocks into `prepared`, which is as long, and returns the kernel that takes
// it in that form. `codes` is INT8 or INT4.
QuantisedKernel prepare_for_codes(aclDataType codes, const float* x, int64_t count,
                                  float* prepared);

}  // namespace foothill
