// What tools/refusals.py writes for a function that Foothill lacks. Such a function reads no
// argument, so it can stand for any signature.
#pragma once

#include <cstdint>

#include "acl/acl_base.h"
#include "aclnn/acl_meta.h"
#include "base/boundary.h"
#include "plugin/exported.h"

// The result is as wide as a pointer, so that zero is also null.
#define FOOTHILL_UNSUPPORTED(name, result, reason)                                          \
  FOOTHILL_PLUGIN_API intptr_t name() {                                                     \
    foothill::keep_failure(ACL_ERROR_FEATURE_UNSUPPORTED, #name, "not supported: " reason); \
    return result;                                                                          \
  }

#define FOOTHILL_MISSING_OPERATOR(name)                                                   \
  FOOTHILL_PLUGIN_API aclnnStatus name() {                                                \
    return foothill::keep_failure(ACLNN_ERR_INNER, #name,                                 \
                                  "not supported: Foothill does not have this operator. " \
                                  "`foothill ops` lists those that it has");              \
  }                                                                                       \
  FOOTHILL_PLUGIN_API aclnnStatus name##GetWorkspaceSize() { return name(); }
