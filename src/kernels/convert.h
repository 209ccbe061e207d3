// Conversion between any two element types. docs/operators/cast.md gives the values.
#pragma once

#include "acl/acl_base.h"
#include "kernels/pipeline.h"

namespace foothill {

// Makes a pipeline that ends in `from` end in `to`. It rounds at most once. INT4 is only a target.
void append_conversion(Pipeline& pipeline, aclDataType from, aclDataType to);

// The same on its own. Between equal types it copies.
Pipeline conversion_pipeline(aclDataType from, aclDataType to);

// Lets a pipeline on FLOAT take one input as FLOAT16 or BF16.
void widen_input(Pipeline& pipeline, int input, aclDataType from);

// Writes zeros of FLOAT, FLOAT16 or BF16. It has no input.
Pipeline zeros_pipeline(aclDataType dtype);

}  // namespace foothill
