// What makes preprocessed Ascend C the build for one kind of core.
#pragma once

#include <vector>

#include "cli/rewriter/kernel_source.h"
#include "cli/rewriter/preprocessed_code.h"

namespace foothill::cli {

// Whether code outside the SDK uses g_coreType, as ASCEND_IS_AIC and ASCEND_IS_AIV do.
bool asks_for_core_type(const PreprocessedCode& code);

// False if no function of the code can be entered on a cube core: it has none that another file or
// a launch can call, or all declare that they run on vector cores.
bool can_run_on_cube_cores(const PreprocessedCode& code);

// Gives g_coreType its value, and makes each entry report to the library and lead to its other
// build.
void rewrite_for_cores(const PreprocessedCode& code, const std::vector<KernelEntry>& entries,
                       const Rewriting& how, Edits& edits);

}  // namespace foothill::cli
