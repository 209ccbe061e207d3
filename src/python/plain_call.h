#pragma once

#include "python/objects.h"

namespace foothill::python {

// call(name, allocate, finishes, *arguments) runs any operator. The arguments are those of its
// entry: a loan (see LentArray) or None for a tensor, a tuple for an int array, and else an int or
// a float. For each output that is None, allocate(place, dtype, shape, strides) must return a loan.
// Once the operator has run, each member of the list `finishes` is called.
Object plain_call(PyObject* module, ArgumentList arguments);

}  // namespace foothill::python
