// What tools/refusals.py writes for a function that Foothill lacks. One that reads no
// argument can stand for any signature.
#pragma once

#include <cstdint>

#include "acl/acl_base.h"
#include "aclnn/acl_meta.h"
#include "base/boundary.h"
#include "base/report.h"
#include "base/text.h"
#include "plugin/exported.h"
#include "runtime/deferred_refusal.h"

namespace foothill {

inline void note_unsupported(const char* call, bool warns, const char* message) noexcept {
  runtime_call(call, [&] {
    if (warns) print_report({Severity::kWarning, "unsupported", text("{}: {}", call, message)});
  });
  keep_failure(ACL_ERROR_FEATURE_UNSUPPORTED, call, message);
}

inline int note_missing_operator(const char* name) noexcept {
  return keep_failure(ACLNN_ERR_INNER, name,
                      "not supported: Foothill does not have this operator. `foothill ops` lists "
                      "those that it has");
}

}  // namespace foothill

// The result is as wide as a pointer, so that zero is also null.
#define FOOTHILL_UNSUPPORTED(name, result, warns, reason)               \
  FOOTHILL_PLUGIN_API intptr_t name() {                                 \
    foothill::note_unsupported(#name, warns, "not supported: " reason); \
    return result;                                                      \
  }

#define FOOTHILL_MISSING_OPERATOR(name)                                                    \
  FOOTHILL_PLUGIN_API aclnnStatus name##GetWorkspaceSize() {                               \
    return foothill::defer_refusal(foothill::note_missing_operator(#name));                \
  }                                                                                        \
  FOOTHILL_PLUGIN_API aclnnStatus name(void*, uint64_t, void*, aclrtStream stream) {       \
    return foothill::defer_refusal(foothill::note_missing_operator(#name), #name, stream); \
  }
