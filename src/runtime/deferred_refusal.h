// After one refusal on its queue thread, torch_npu drops every later operator without a word. So
// there a refusal becomes a failed task: it raises at the next synchronisation, and the program can
// go on.
#pragma once

#include "acl/acl_base.h"
#include "base/export.h"

namespace foothill {

// Both take the status of a call that has just ended, and return the one to give its caller.

// For a first phase. Its second phase then gets a null executor, fails, and launches this refusal.
FOOTHILL_API int defer_refusal(int status) noexcept;
FOOTHILL_API int defer_refusal(int status, const char* call, aclrtStream stream) noexcept;

}  // namespace foothill
