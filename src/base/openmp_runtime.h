// What differs among the OpenMP runtimes that a process may have loaded.
#pragma once

#include <cstddef>

namespace foothill {

// LLVM's or Intel's. Unlike GNU's, it starts afresh in a forked child by itself.
bool is_llvm_openmp();

// Whether dismiss_openmp_team exists. GNU's runtime has it from GCC 9 on.
bool can_dismiss_openmp_team();

// Ends the threads that serve this thread. It fails inside a parallel region.
bool dismiss_openmp_team();

// At least as much as the runtime asks for when it starts a thread.
size_t openmp_stack_bytes();

}  // namespace foothill
