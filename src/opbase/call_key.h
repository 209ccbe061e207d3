#pragma once

#include "opbase/executor.h"
#include "opbase/phases.h"
#include "opbase/plan_cache.h"

namespace foothill {

// Puts all that the binder would read of a call into `key`, and its tensors into the executor's
// sources. Returns false for a call that cannot be cached, such as one with a stale handle. It
// refuses nothing, so that the binder finds a call's mistakes in its own order.
bool describe_call(Executor& executor, const CArgument* arguments, PlanKey& key);

}  // namespace foothill
