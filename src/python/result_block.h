// Memory for large results, from the runtime's pool. It goes back when its last user does.
#pragma once

#include "python/objects.h"

namespace foothill::python {

// take_block(bytes) returns an object with a writable buffer of that size.
Object take_result_block(PyObject* module, ArgumentList arguments);

}  // namespace foothill::python
