#pragma once

#include "python/torch/routes.h"

namespace foothill::python::torch {

// Runs `callee` on the arguments of a route's call, with PyTorch's conventions and thread count.
// Returns false if the call is one for PyTorch's own kernel, and `results` mean nothing. That
// includes every bad call, so that the exception is PyTorch's. It throws only for a tensor that
// lies outside its storage, on which many of PyTorch's kernels would crash.
bool serve(const Route& route, const OperatorSpec& callee, const ArgumentArray& arguments,
           Results& results);

}  // namespace foothill::python::torch
