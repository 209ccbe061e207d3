// Applies a dropout mask, which has a bit for each element, lowest first.
#pragma once

#include <cstdint>

namespace foothill {

// Multiplies each value by `scale` if its bit is 1, and otherwise by 0. The first value has bit
// number `first`. `out` may be `values`.
void apply_dropout(const float* values, int64_t count, const uint8_t* bits, int64_t first,
                   float scale, float* out);
void apply_dropout(const double* values, int64_t count, const uint8_t* bits, int64_t first,
                   double scale, double* out);

}  // namespace foothill
