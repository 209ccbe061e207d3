// Which ATen operators Foothill serves, and which of their calls.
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

// PyTorch's resizing multiplies by weights of 0 and by each border tap in turn, so where an
// infinity or a NaN spreads is its own affair. Such a call is found by a look at the smaller side.
enum class MustBeFinite { kNothing, kInput, kResult };

struct Route {
  const char* aten_name;
  // Its inputs are the ATen operator's first arguments, and its outputs are the results.
  const char* our_name;
  // Null if an argument is a Scalar, which the stable C interface cannot pass.
  const Signature* signature;
  // PyTorch keeps what it would refuse, answer differently or do faster. For the rest, this says
  // how PyTorch would lay out the result.
  Verdict (*judge)(const Request&);
  MustBeFinite must_be_finite = MustBeFinite::kNothing;
  // The place of an argument whose elements PyTorch never reads, so that it needs no memory.
  int gives_only_shape = -1;
};

constexpr size_t kRouteCount = 20;
extern const std::array<Route, kRouteCount> kRoutes;

}  // namespace foothill::python::torch
