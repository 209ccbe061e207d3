// Scatters that combine elements in a computing type, so that each result is rounded once.
#pragma once

#include "loops/index/selection.h"

namespace foothill {

// Whether the value that a selected place holds takes part in its result.
enum class OldValues { kIncluded, kIgnored };

// As `scatter`, for every type. With no `prepare`, it too uses only the selected places. The mean
// of integers is rounded down.
Work combine_into(const Selection& selection, const Operand& source, Combine combine,
                  Work prepare = {}, OldValues old_values = OldValues::kIncluded);

// Sets each place of the table to the sum of the elements that go to it, which may be none.
Work sum_into(const Selection& selection, const Operand& source);

}  // namespace foothill
