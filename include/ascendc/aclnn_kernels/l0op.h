// Stock steps of a front end's graph. Each returns its result, or null with a message. A project
// may define a function of the same name, which then replaces this one in that project.
#pragma once

#include "opdev/op_executor.h"

#pragma GCC visibility push(default)
namespace l0op {

// These two return `x` itself if there is nothing to do. Cast gives aclnnCast's values.
const aclTensor* Contiguous(const aclTensor* x, aclOpExecutor* executor);
const aclTensor* Cast(const aclTensor* x, op::DataType dtype, aclOpExecutor* executor);

// Writes `x` to `y`, which may be strided, and returns `y`. Their dtypes must be equal, and so must
// their shapes, or their sizes if `y` is contiguous.
const aclTensor* ViewCopy(const aclTensor* x, const aclTensor* y, aclOpExecutor* executor);

// Axis i of the result, which is contiguous, is axis permutation[i] of `x`.
const aclTensor* Transpose(const aclTensor* x, const aclIntArray* permutation,
                           aclOpExecutor* executor);

// One size may be -1. A contiguous `x` is not copied.
const aclTensor* Reshape(const aclTensor* x, const op::Shape& shape, aclOpExecutor* executor);
const aclTensor* Reshape(const aclTensor* x, const aclIntArray* shape, aclOpExecutor* executor);

// The same memory with another plain format tag.
const aclTensor* ReFormat(const aclTensor* x, const op::Format& format, aclOpExecutor* executor);

// A tensor of `shape` that repeats the one element of `value`. `dims` is that shape as a constant.
const aclTensor* Fill(const aclTensor* dims, const aclTensor* value, const aclIntArray* shape,
                      aclOpExecutor* executor);

}  // namespace l0op
#pragma GCC visibility pop
