// The versions by which torch_npu chooses its operators and runtime functions. These calls leave
// the settings unread: they come at import, and a program may set its variables after that.
#include <cstring>

#include "acl/acl_base.h"
#include "base/boundary.h"
#include "plugin/exported.h"

namespace {

// Below this one, norms of an unusual order need a legacy operator.
constexpr char kToolkitVersion[] = "9.0.0";
// From 25.5.0 on, torch_npu would ask for host memory in ways that Foothill lacks.
constexpr char kDriverVersion[] = "25.3.0";
constexpr int kDriverPackage = 7;

}  // namespace

// `version` is a struct that starts with the text.
FOOTHILL_PLUGIN_API aclError aclsysGetCANNVersion(int package, char* version) {
  if (package < 0 || package > kDriverPackage || version == nullptr) {
    return foothill::keep_failure(ACL_ERROR_INVALID_PARAM, __func__,
                                  "the package must be from 0 to 7, and version not null");
  }
  if (package == kDriverPackage) {
    std::memcpy(version, kDriverVersion, sizeof kDriverVersion);
  } else {
    std::memcpy(version, kToolkitVersion, sizeof kToolkitVersion);
  }
  return ACL_SUCCESS;
}

FOOTHILL_PLUGIN_API aclError aclsysGetVersionStr(const char* package, char* version) {
  if (package == nullptr || version == nullptr) {
    return foothill::keep_failure(ACL_ERROR_INVALID_PARAM, __func__, "an argument is null");
  }
  return aclsysGetCANNVersion(std::strcmp(package, "driver") == 0 ? kDriverPackage : 0, version);
}
