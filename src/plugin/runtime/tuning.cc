// Requests that tune a device, and have no effect on a CPU. docs/torch-npu-functions.md lists them.
#include "acl/acl_rt.h"
#include "base/boundary.h"
#include "plugin/exported.h"
#include "runtime/context.h"

using namespace foothill;

FOOTHILL_PLUGIN_API aclError aclrtSetDeviceSatMode(int mode) {
  return runtime_call(__func__, [&] {
    if (mode != 0 && mode != 1) refuse("mode is {}, but must be 0 or 1", mode);
  });
}

FOOTHILL_PLUGIN_API aclError aclrtSetStreamOverflowSwitch(aclrtStream stream, uint32_t is_on) {
  return runtime_call(__func__, [&] {
    stream_of(stream);
    if (is_on > 1) refuse("flag is {}, but must be 0 or 1", is_on);
  });
}

FOOTHILL_PLUGIN_API aclError aclrtSetOpWaitTimeout(uint32_t /*seconds*/) {
  return runtime_call(__func__, [] {});
}

FOOTHILL_PLUGIN_API aclError aclrtSetOpExecuteTimeOut(uint32_t /*seconds*/) {
  return runtime_call(__func__, [] {});
}

FOOTHILL_PLUGIN_API aclError aclrtSetOpExecuteTimeOutV2(uint64_t microseconds, uint64_t* actual) {
  return runtime_call(__func__, [&] { output(actual, "actualTimeout") = microseconds; });
}

// torch_npu's only attribute keeps the shapes of a graph's operators for the vendor's profiler.
FOOTHILL_PLUGIN_API aclError aclrtSetStreamAttribute(aclrtStream stream, int /*attribute*/,
                                                     const void* value) {
  return runtime_call(__func__, [&] {
    stream_of(stream);
    require_not_null(value, "value");
  });
}

// Prefetches into the device's cache.
FOOTHILL_PLUGIN_API aclError aclrtCmoAsync(const void* address, size_t /*size*/, int /*operation*/,
                                           aclrtStream stream) {
  return runtime_call(__func__, [&] {
    stream_of(stream);
    require_not_null(address, "src");
  });
}
