// What parallel_for has done so far, so that a test can tell whether a job was shared.
#pragma once

#include <cstdint>

#include "base/export.h"

namespace foothill {

// The number of jobs in this process of which a second thread has run a part.
FOOTHILL_API int64_t shared_job_count();

}  // namespace foothill
