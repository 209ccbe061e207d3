// The shrink functions, for FLOAT, FLOAT16 and BF16. All compare with lambda in float32.
#pragma once

#include "acl/acl_base.h"
#include "kernels/pipeline.h"

namespace foothill {

// Moves x by lambda toward 0, and gives +0 where |x| <= lambda. NaN stays.
Pipeline softshrink_pipeline(aclDataType dtype, float lambda);

// Gives +0 where |x| <= lambda, and x, bit for bit, elsewhere. NaN stays.
Pipeline hardshrink_pipeline(aclDataType dtype, float lambda);

// Inputs are a value and x. Gives the value, bit for bit, where |x| > lambda, and +0 elsewhere.
Pipeline pass_outside_band_pipeline(aclDataType dtype, float lambda, bool nan_is_outside = false);

}  // namespace foothill
