// Starting and stopping, errors, and questions that need no device.
#include <mutex>

#include "acl/acl.h"
#include "base/boundary.h"
#include "base/dtype.h"
#include "base/fork.h"
#include "base/number_formats.h"
#include "base/parallel.h"
#include "base/settings.h"
#include "check/install.h"
#include "foothill/foothill.h"
#include "runtime/context.h"
#include "runtime/init_file.h"

using namespace foothill;

namespace {

ForkSafe<std::mutex> init_mutex(LockRank::kInit);
uint64_t references = 0;
bool ever_initialized = false;

// Returns the references that are left. The runtime's state is never destroyed, because clients
// call in from static destructors.
uint64_t drop_references(bool all) {
  std::unique_lock lock(init_mutex);
  if (references == 0) {
    if (ever_initialized) fail(ACL_ERROR_REPEAT_FINALIZE, "the runtime is already finalized");
    fail(ACL_ERROR_UNINITIALIZE, "aclInit has not been called");
  }
  references = all ? 0 : references - 1;
  if (references > 0) return references;
  set_default_device(std::nullopt);
  lock.unlock();
  synchronize_streams([](const Stream& /*stream*/) { return true; });
  notify(&Observer::on_finalize);
  return 0;
}

aclError last_error(const char* call, aclrtLastErrLevel level, int (*read)() noexcept) {
  const aclError refusal = runtime_call(call, [&] {
    if (level != ACL_RT_THREAD_LEVEL) {
      refuse("level is {}, but must be ACL_RT_THREAD_LEVEL", static_cast<int>(level));
    }
  });
  return refusal != ACL_SUCCESS ? refusal : read();
}

}  // namespace

aclError aclInit(const char* configPath) {
  return runtime_call(__func__, [&] {
    const std::lock_guard lock(init_mutex);
    if (references == 0) {
      reload_settings();
      install_observers();
    }
    const InitFile file = read_init_file(configPath);
    if (file.default_device) set_default_device(file.default_device);
    ++references;
    ever_initialized = true;
  });
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  return runtime_call(__func__, [&] {
    require_not_null(count, "count");
    const std::lock_guard lock(init_mutex);
    // A program may count its devices, and then choose among them, before it starts.
    if (!ever_initialized) reload_settings();
    *count = settings().devices;
  });
}

aclError aclFinalize() {
  return runtime_call(__func__, [] { drop_references(true); });
}

aclError aclFinalizeReference(uint64_t* refCount) {
  return runtime_call(__func__, [&] {
    const uint64_t left = drop_references(false);
    if (refCount != nullptr) *refCount = left;
  });
}

aclError aclrtGetVersion(int32_t* majorVersion, int32_t* minorVersion, int32_t* patchVersion) {
  return runtime_call(__func__, [&] {
    require_not_null(majorVersion, "majorVersion");
    require_not_null(minorVersion, "minorVersion");
    require_not_null(patchVersion, "patchVersion");
    *majorVersion = ACL_MAJOR_VERSION;
    *minorVersion = ACL_MINOR_VERSION;
    *patchVersion = ACL_PATCH_VERSION;
  });
}

const char* aclGetRecentErrMsg() { return take_failure_message(); }

aclError aclrtGetLastError(aclrtLastErrLevel level) {
  return last_error(__func__, level, take_failure_code);
}

aclError aclrtPeekAtLastError(aclrtLastErrLevel level) {
  return last_error(__func__, level, peek_failure_code);
}

size_t aclDataTypeSize(aclDataType dataType) { return bytes_of(dataType); }

float aclFloat16ToFloat(aclFloat16 value) { return half_to_float(value); }

aclFloat16 aclFloatToFloat16(float value) { return float_to_half(value); }

aclError foothillGetSimdName(const char** name) {
  return runtime_call(
      __func__, [&] { output(name, "name") = kSimdNames[static_cast<int>(settings().simd)]; });
}

aclError foothillGetThreadCount(int32_t* count) {
  return runtime_call(__func__, [&] { output(count, "count") = thread_count(); });
}
