#include "acl/acl_rt.h"
#include "base/boundary.h"
#include "base/settings.h"
#include "check/runtime_rules.h"
#include "runtime/context.h"

using namespace foothill;

namespace {

void synchronize_device(int device, Deadline deadline = {}) {
  require_device(device);
  check::before_synchronizing(device);
  synchronize_streams([&](const Stream& stream) { return stream.device() == device; }, deadline);
}

void require_peer(int peer) {
  require_device(peer);
  if (peer == current_context()->device) {
    refuse("peerDeviceId is {}, but must not be this thread's own device", peer);
  }
}

int64_t attribute_of_chip(aclrtDevAttr attr) {
  const Chip& chip = reported_chip();
  switch (attr) {
    case ACL_DEV_ATTR_AICPU_CORE_NUM:
      return profile_of(chip.family).control_cores;
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM:
      return chip.cube_cores;
    case ACL_DEV_ATTR_VECTOR_CORE_NUM:
      return chip.vector_cores;
    case ACL_DEV_ATTR_LOCAL_MEM_PER_VECTOR_CORE:
      return profile_of(chip.family).unified_buffer_bytes;
    case ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE:
      return static_cast<int64_t>(settings().device_memory);
    case ACL_DEV_ATTR_L2_CACHE_SIZE:
      return profile_of(chip.family).l2_cache_bytes;
  }
  refuse("attr is {}, which is no aclrtDevAttr", static_cast<int>(attr));
}

aclrtDevAttr attribute_for(aclDeviceInfo info) {
  switch (info) {
    case ACL_DEVICE_INFO_AI_CORE_NUM:
      return ACL_DEV_ATTR_AICORE_CORE_NUM;
    case ACL_DEVICE_INFO_VECTOR_CORE_NUM:
      return ACL_DEV_ATTR_VECTOR_CORE_NUM;
    case ACL_DEVICE_INFO_L2_SIZE:
      return ACL_DEV_ATTR_L2_CACHE_SIZE;
    default:
      refuse("deviceInfo is {}, but must be from 0 to 2", static_cast<int>(info));
  }
}

}  // namespace

const char* aclrtGetSocName() {
  const char* name = "";
  runtime_call(__func__, [&] { name = reported_chip().name; });
  return name;
}

aclError aclrtSetDevice(int32_t deviceId) {
  return runtime_call(__func__, [&] { enter_default_context(deviceId); });
}

aclError aclrtGetDevice(int32_t* deviceId) {
  return runtime_call(__func__, [&] { output(deviceId, "deviceId") = current_context()->device; });
}

aclError aclrtResetDevice(int32_t deviceId) {
  return runtime_call(__func__, [&] { synchronize_device(deviceId); });
}

aclError aclrtResetDeviceForce(int32_t deviceId) {
  return runtime_call(__func__, [&] { synchronize_device(deviceId); });
}

aclError aclrtSynchronizeDevice() {
  return runtime_call(__func__, [] { synchronize_device(current_context()->device); });
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout) {
  return runtime_call(
      __func__, [&] { synchronize_device(current_context()->device, deadline_after(timeout)); });
}

aclError aclrtGetRunMode(aclrtRunMode* runMode) {
  return runtime_call(__func__, [&] { output(runMode, "runMode") = ACL_HOST; });
}

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t* value) {
  return runtime_call(__func__, [&] {
    require_device(deviceId);
    output(value, "value") = attribute_of_chip(attr);
  });
}

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo deviceInfo, int64_t* value) {
  return runtime_call(__func__, [&] {
    require_device(deviceId);
    output(value, "value") = attribute_of_chip(attribute_for(deviceInfo));
  });
}

aclError aclrtDeviceCanAccessPeer(int32_t* canAccessPeer, int32_t deviceId, int32_t peerDeviceId) {
  return runtime_call(__func__, [&] {
    require_device(deviceId);
    require_device(peerDeviceId);
    output(canAccessPeer, "canAccessPeer") = deviceId != peerDeviceId ? 1 : 0;
  });
}

aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t flags) {
  return runtime_call(__func__, [&] {
    require_peer(peerDeviceId);
    if (flags != 0) refuse("flags is {}, but must be 0", flags);
    set_peer_access(current_context()->device, peerDeviceId, true);
  });
}

aclError aclrtDeviceDisablePeerAccess(int32_t peerDeviceId) {
  return runtime_call(__func__, [&] {
    require_peer(peerDeviceId);
    set_peer_access(current_context()->device, peerDeviceId, false);
  });
}
