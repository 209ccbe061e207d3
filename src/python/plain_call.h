#pragma once

#include "python/objects.h"

namespace foothill::python {

// call(name, allocate, *arguments) runs any operator. The arguments are those of its entry: a loan
// (see LentArray) or None for a tensor, a tuple for an int array, and else an int or a float. For
// each output that is None, allocate(dtype, shape, strides) must return a loan.
Object plain_call(PyObject* module, ArgumentList arguments);

}  // namespace foothill::python
