// The Python lines that a call comes from, if the process is CPython 3.11 to 3.14.
//
// Nothing here takes Python's lock or calls Python code. PyTorch calls in while it holds locks
// that Python's other threads wait for, and a page fault may come at any moment.
#pragma once

#include <vector>

#include "base/source_lines.h"

namespace foothill {

// Innermost first. Equal lines are one object, which is never freed.
using PythonStack = std::vector<const SourceLine*>;

// This thread's. An autograd thread has none of its own, and gets that of the thread that waits
// for it. With `may_be_helper`, so does any thread, such as OpenMP's.
PythonStack python_stack(bool may_be_helper);

}  // namespace foothill
