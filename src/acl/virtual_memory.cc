#include "runtime/virtual_memory.h"

#include "acl/acl_rt.h"
#include "base/boundary.h"
#include "runtime/context.h"
#include "runtime/memory.h"

using namespace foothill;

namespace {

void require_zero(const char* name, uint64_t value) {
  if (value != 0) refuse("{} is {}, but must be 0", name, value);
}

// All kinds of device memory are alike here. The host's gives kOnHost.
int device_of(const aclrtPhysicalMemProp* prop) {
  require_not_null(prop, "prop");
  require_zero("prop->handleType", prop->handleType);
  require_zero("prop->allocationType", prop->allocationType);
  require_zero("prop->reserve", prop->reserve);
  if (prop->memAttr < ACL_DDR_MEM || prop->memAttr > ACL_HBM_MEM_P2P_HUGE1G) {
    refuse("prop->memAttr is {}, which is no aclrtMemAttr", static_cast<int>(prop->memAttr));
  }
  if (prop->location.type == ACL_MEM_LOCATION_TYPE_HOST) {
    require_zero("prop->location.id of the host", prop->location.id);
    return kOnHost;
  }
  if (prop->location.type != ACL_MEM_LOCATION_TYPE_DEVICE) {
    refuse("prop->location.type is {}, but must be ACL_MEM_LOCATION_TYPE_DEVICE or _HOST",
           static_cast<int>(prop->location.type));
  }
  require_device(prop->location.id);
  return static_cast<int>(prop->location.id);
}

}  // namespace

aclError aclrtMemGetAllocationGranularity(const aclrtPhysicalMemProp* prop,
                                          aclrtMemGranularityOptions option, size_t* granularity) {
  return runtime_call(__func__, [&] {
    device_of(prop);
    if (option != ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM &&
        option != ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED) {
      refuse("option is {}, but must be 0 (the minimum) or 1 (recommended)",
             static_cast<int>(option));
    }
    output(granularity, "granularity") = kMappingGranule;
  });
}

aclError aclrtReserveMemAddress(void** virPtr, size_t size, size_t alignment, void* expectPtr,
                                uint64_t flags) {
  return runtime_call(__func__, [&] {
    require_not_null(virPtr, "virPtr");
    if (expectPtr != nullptr) refuse("expectPtr is {}, but must be null", expectPtr);
    if (flags > 1) refuse("flags is {}, but must be 0 or 1", flags);
    *virPtr = reserve_addresses(size, alignment);
  });
}

aclError aclrtReleaseMemAddress(void* virPtr) {
  return runtime_call(__func__, [&] { release_addresses(virPtr); });
}

aclError aclrtMallocPhysical(aclrtDrvMemHandle* handle, size_t size,
                             const aclrtPhysicalMemProp* prop, uint64_t flags) {
  return runtime_call(__func__, [&] {
    require_not_null(handle, "handle");
    require_zero("flags", flags);
    *handle = allocate_physical(device_of(prop), size);
  });
}

aclError aclrtFreePhysical(aclrtDrvMemHandle handle) {
  return runtime_call(__func__, [&] { free_physical(handle); });
}

aclError aclrtMapMem(void* virPtr, size_t size, size_t offset, aclrtDrvMemHandle handle,
                     uint64_t flags) {
  return runtime_call(__func__, [&] {
    require_zero("flags", flags);
    map_physical(virPtr, size, offset, handle);
  });
}

aclError aclrtUnmapMem(void* virPtr) {
  return runtime_call(__func__, [&] { unmap_physical(virPtr); });
}
