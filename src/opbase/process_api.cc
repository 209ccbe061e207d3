// The C functions that start and stop the operator library.
#include "aclnn/aclnn_base.h"
#include "base/boundary.h"
#include "base/settings.h"
#include "opbase/plan_cache.h"
#include "runtime/context.h"
#include "runtime/init_file.h"

using namespace foothill;

aclnnStatus aclnnInit(const char* configPath) {
  return aclnn_call(__func__, [&] {
    settings();
    const InitFile file = read_init_file(configPath);
    if (file.default_device) set_default_device(file.default_device);
  });
}

aclnnStatus aclnnFinalize() {
  return aclnn_call(__func__, [] {
    forget_plans();
    synchronize_streams([](const Stream& /*stream*/) { return true; });
  });
}

// Frameworks look these up by name to manage an arena for descriptors. Foothill has no such arena,
// so there is nothing to set up or release, and no header declares them.
extern "C" {
FOOTHILL_API int InitHugeMemThreadLocal(void* /*unused*/, bool /*unused*/) { return 0; }
FOOTHILL_API void UnInitHugeMemThreadLocal(void* /*unused*/, bool /*unused*/) {}
FOOTHILL_API void ReleaseHugeMem(void* /*unused*/, bool /*unused*/) {}
}
