// A partial sum of a resize may overflow although the whole sum fits.
#pragma once

#include "ops/resample/axis_weights.h"
#include "runtime/plan.h"

namespace foothill {

// Looks through a finished target for elements that are not finite, though all their terms are,
// and sums those again in a wider type. The operands have floating types, and their axes are in the
// order of ImageAxis.
Work mend_overflows(const AxisFilter& down, const AxisFilter& across, const Operand& source,
                    const Operand& target);

}  // namespace foothill
