// What PyTorch itself does, mostly with unwritten memory, and is no fault of the program's.
#pragma once

#include "runtime/submission.h"

namespace foothill::check {

// make_graphed_callables runs backward on unwritten gradients, and throws the results away.
bool is_for_warming_up(const Region& region);

// Whether this thread is in PyTorch's fallback to the CPU, which first fetches the outputs too.
// Call it with the checks' lock held.
bool is_falling_back_to_cpu();

// As Python exits, torch_npu destroys its streams, even those that a daemon thread is still using.
bool is_shutdown_of_torch_npu(const CallSite& site);

// PyTorch clones and converts with an operator, where a C++ program would use a plain copy.
bool is_tensor_copy(const Plan& plan, const Submission& task);

// `x[mask] = 1` counts as an update, but leaves the other elements as they were.
bool is_masked_fill(const Plan& plan, const Submission& task);

}  // namespace foothill::check
