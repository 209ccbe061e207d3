// Questions about devices and events.
#include <unistd.h>

#include "acl/acl_rt.h"
#include "base/boundary.h"
#include "base/settings.h"
#include "plugin/exported.h"
#include "runtime/context.h"
#include "runtime/event.h"

using namespace foothill;

FOOTHILL_PLUGIN_API aclError aclrtGetPrimaryCtxState(int32_t device, uint32_t* flags,
                                                     int32_t* is_active) {
  return runtime_call(__func__, [&] {
    output(is_active, "active") = has_default_context(device) ? 1 : 0;
    if (flags != nullptr) *flags = 0;
  });
}

FOOTHILL_PLUGIN_API aclError aclrtGetLogicDevIdByUserDevId(int32_t device, int32_t* machines_id) {
  return runtime_call(__func__, [&] {
    require_device(device);
    const std::vector<int>& visible = settings().visible_devices;
    output(machines_id, "logicDevId") = visible.empty() ? device : visible[device];
  });
}

FOOTHILL_PLUGIN_API aclError aclrtDeviceGetBareTgid(int32_t* process) {
  return runtime_call(__func__, [&] { output(process, "pid") = getpid(); });
}

FOOTHILL_PLUGIN_API aclError aclrtEventGetTimestamp(aclrtEvent event, uint64_t* microseconds) {
  return runtime_call(__func__, [&] {
    const Clock::duration time = completion_time(event, "event").time_since_epoch();
    output(microseconds, "timestamp") = time / std::chrono::microseconds(1);
  });
}
