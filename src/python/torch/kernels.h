// Our kernels in PyTorch's dispatcher. foothill/torch.py calls these, one thread at a time.
#pragma once

#include "python/objects.h"

namespace foothill::python::torch {

// torch_routes() lists (ATen name, whether it needs a Python kernel, calls served, calls left).
Object routes_and_counts(PyObject* module, ArgumentList arguments);

// torch_python_kernel(name, fallback) returns a kernel for torch.library. It has no Python frame,
// so torch.compile finds nothing in it to trace.
Object python_kernel(PyObject* module, ArgumentList arguments);

// torch_register(names) registers the kernels of the other routes, all or none.
Object register_kernels(PyObject* module, ArgumentList arguments);
Object unregister_kernels(PyObject* module, ArgumentList arguments);

}  // namespace foothill::python::torch
