// Conversion between any two element types. docs/operators/cast.md gives the values.
#pragma once

#include <cstdint>

#include "acl/acl_base.h"
#include "kernels/pipeline.h"

namespace foothill {

// Makes a pipeline that ends in `from` end in `to`. It rounds at most once. INT4 is only a target.
void append_conversion(Pipeline& pipeline, aclDataType from, aclDataType to);

// The same on its own. Between equal types it copies.
Pipeline conversion_pipeline(aclDataType from, aclDataType to);

// Copies its one input, which is a scalar, to each element. For elements of whole bytes.
FormulaKernel fill_kernel();

}  // namespace foothill
