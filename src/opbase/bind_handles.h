#pragma once

#include "opbase/executor.h"
#include "opbase/phases.h"

namespace foothill {

// Looks up the handles among the arguments of `executor.spec`, and fills in the executor's plan and
// sources.
void plan_from_handles(Executor& executor, const Rules& rules, const CArgument* arguments);

}  // namespace foothill
