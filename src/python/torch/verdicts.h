// Which calls of an ATen operator Foothill serves. PyTorch keeps what it would refuse, answer
// differently or do about as fast.
#pragma once

#include <array>

#include "python/operators.h"
#include "python/torch/signature.h"

namespace foothill::python::torch {

// A call whose tensors are not empty, and are all of one of our float types or else INT64.
struct Request {
  const ArgumentArray& arguments;
  std::array<View, kMostArguments> tensors;  // By the argument's place.
};

// How PyTorch would lay out the results. Only those with four axes can have their channels last.
enum class Verdict { kLeaveToPyTorch, kContiguous, kChannelsLast, kLikeFirstArgument };

constexpr AxisOrder kChannelsLastOrder = {0, 2, 3, 1};

// Undefined for a type that no route takes.
inline aclDataType dtype_of(int64_t torch_dtype) {
  const Abi& torch = abi();
  if (torch_dtype == torch.float32) return ACL_FLOAT;
  if (torch_dtype == torch.float16) return ACL_FLOAT16;
  if (torch_dtype == torch.bfloat16) return ACL_BF16;
  return torch_dtype == torch.int64 ? ACL_INT64 : ACL_DT_UNDEFINED;
}

bool is_dense_in_order(const View& view, const AxisOrder& order);
// PyTorch's guess at an image's format, which it makes for images with gaps too.
Verdict format_of(const View& image);

Verdict shrink(const Request& request);
Verdict shrink_backward(const Request& request);
Verdict resize(const Request& request);
Verdict bilinear(const Request& request);
Verdict bicubic_backward(const Request& request);
Verdict antialiased(const Request& request);
Verdict antialiased_backward(const Request& request);
Verdict nearest(const Request& request);
Verdict nearest_backward(const Request& request);
Verdict loss(const Request& request);
Verdict loss_backward(const Request& request);
Verdict pixel_loss_backward(const Request& request);
Verdict softmax(const Request& request);
Verdict log_softmax_backward(const Request& request);
Verdict softmax_backward(const Request& request);

// Those that follow are in layer_verdicts.cc.

// There PyTorch has no fast 16-bit products or convolutions.
bool has_only_avx2();

Verdict convolution(const Request& request);
Verdict convolution_backward(const Request& request);
Verdict narrow_product(const Request& request);
Verdict batch_norm(const Request& request);
Verdict max_pool(const Request& request);
Verdict average_pool(const Request& request);
Verdict average_pool_backward(const Request& request);
Verdict adaptive_pool(const Request& request);

}  // namespace foothill::python::torch
