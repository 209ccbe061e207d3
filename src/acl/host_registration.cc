#include "runtime/host_registration.h"

#include "acl/acl_rt.h"
#include "base/boundary.h"
#include "runtime/context.h"

using namespace foothill;

aclError aclrtHostRegister(void* ptr, uint64_t size, aclrtHostRegisterType type, void** devPtr) {
  return runtime_call(__func__, [&] {
    require_not_null(devPtr, "devPtr");
    if (type != ACL_HOST_REGISTER_MAPPED) {
      refuse("type is {}, but must be ACL_HOST_REGISTER_MAPPED", static_cast<int>(type));
    }
    register_host_memory(ptr, size, true);
    *devPtr = device_pointer_of(ptr);
  });
}

aclError aclrtHostRegisterV2(void* ptr, uint64_t size, uint32_t flag) {
  return runtime_call(__func__, [&] {
    if (flag == 0 || (flag & ~(ACL_HOST_REG_MAPPED | ACL_HOST_REG_PINNED)) != 0) {
      refuse("flag is {:#x}, but must be ACL_HOST_REG_MAPPED, ACL_HOST_REG_PINNED or both", flag);
    }
    register_host_memory(ptr, size, (flag & ACL_HOST_REG_MAPPED) != 0);
  });
}

aclError aclrtHostGetDevicePointer(void* pHost, void** pDevice, uint32_t flag) {
  return runtime_call(__func__, [&] {
    require_not_null(pDevice, "pDevice");
    if (flag != 0) refuse("flag is {}, but must be 0", flag);
    *pDevice = device_pointer_of(pHost);
  });
}

aclError aclrtHostUnregister(void* ptr) {
  return runtime_call(__func__, [&] { unregister_host_memory(ptr); });
}
