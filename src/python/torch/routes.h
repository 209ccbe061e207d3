// Which ATen operators Foothill serves, and which of their calls.
#pragma once

#include <array>
#include <string_view>

#include "python/torch/verdicts.h"

namespace foothill::python::torch {

// PyTorch's resizing multiplies by weights of 0 and by each border tap in turn, so where an
// infinity or a NaN spreads is its own affair. Such a call is found by a look at the smaller side.
enum class MustBeFinite { kNothing, kInput, kResult };

struct Route {
  const char* aten_name;
  // Its inputs are the ATen operator's first arguments, and 0 for any that those lack. Its outputs
  // are the results.
  const char* our_name;
  // Null if an argument is a Scalar, which the stable C interface cannot pass.
  const Signature* signature;
  Verdict (*judge)(const Request&);
  MustBeFinite must_be_finite = MustBeFinite::kNothing;
  // The place of an argument whose elements PyTorch never reads, so that it needs no memory.
  int gives_only_shape = -1;
  // The namespace within `at` that has PyTorch's own kernel.
  std::string_view home = "cpu";
  // Null for always. Where no call would be served, none should pay for the detour.
  bool (*is_needed)() = nullptr;
};

constexpr size_t kRouteCount = 29;
extern const std::array<Route, kRouteCount> kRoutes;

}  // namespace foothill::python::torch
