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

// Lets a pipeline that computes in `to` take one input as `from`. Both are real, and of whole
// bytes.
void convert_input(Pipeline& pipeline, int input, aclDataType from, aclDataType to);

// Writes one element again and again, and has no input. The element is the low bits of `code`.
Pipeline fill_pipeline(int bits, uint64_t code);

// Makes that the second input of a pipeline that has one, in place of its last attribute.
void set_constant_input(Pipeline& pipeline, int bits, uint64_t code);

}  // namespace foothill
