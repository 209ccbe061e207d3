// torch_npu counts devices through the driver if it can. Otherwise it keeps its first count, and
// misses a later change of ASCEND_RT_VISIBLE_DEVICES.
#include <cstdlib>

#include "base/boundary.h"
#include "base/error.h"
#include "base/settings.h"
#include "plugin/exported.h"

using namespace foothill;

// Enough devices for every visible id. torch_npu applies the variable itself.
FOOTHILL_PLUGIN_API int drvGetDevNum(uint32_t* count) {
  try {
    const Settings now = parse_settings([](const char* name) { return std::getenv(name); });
    output(count, "count") =
        now.visible_devices.empty() ? now.devices : now.visible_devices.back() + 1;
    return 0;
  } catch (...) {
    return record_failure(Api::kRuntime, __func__);
  }
}
