#include "runtime/memory.h"

#include <unistd.h>

#include "acl/acl_rt.h"
#include "base/block_pool.h"
#include "base/boundary.h"
#include "base/settings.h"
#include "runtime/context.h"

using namespace foothill;

namespace {

constexpr size_t kSpareBytes = 32;
constexpr int kPolicyModifiers =
    ACL_MEM_TYPE_LOW_BAND_WIDTH | ACL_MEM_TYPE_HIGH_BAND_WIDTH | ACL_MEM_ACCESS_USER_SPACE_READONLY;

aclError allocate_on_device(const char* call, void** address, size_t size, int policy,
                            size_t spare_bytes) {
  return runtime_call(call, [&] {
    require_not_null(address, "devPtr");
    const int pages = policy & ~kPolicyModifiers;
    if (pages < ACL_MEM_MALLOC_HUGE_FIRST || pages > ACL_MEM_MALLOC_HUGE1G_ONLY_P2P) {
      refuse("policy is {:#x}, which is no aclrtMemMallocPolicy", policy);
    }
    const bool huge =
        pages != ACL_MEM_MALLOC_NORMAL_ONLY && pages != ACL_MEM_MALLOC_NORMAL_ONLY_P2P;
    const int device = current_context()->device;
    // A program that frees and allocates far ahead of its streams must not outgrow the device.
    if (const uint64_t room = free_device_memory(device);
        size <= room && freed_but_held_memory() > room - size) {
      release_kept_resources();
    }
    *address = allocate({MemoryKind::kDevice, device, size, spare_bytes, huge});
  });
}

void free_when_unused(MemoryKind kind, void* address, const char* name) {
  keep_while_in_use(deallocate(kind, address, name), address);
}

}  // namespace

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return allocate_on_device(__func__, devPtr, size, policy, kSpareBytes);
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return allocate_on_device(__func__, devPtr, size, policy, 0);
}

aclError aclrtMallocCached(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return allocate_on_device(__func__, devPtr, size, policy, kSpareBytes);
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  return runtime_call(__func__, [&] {
    require_not_null(hostPtr, "hostPtr");
    *hostPtr = allocate({MemoryKind::kPinned, 0, size});
  });
}

aclError aclrtFree(void* devPtr) {
  return runtime_call(__func__, [&] { free_when_unused(MemoryKind::kDevice, devPtr, "devPtr"); });
}

aclError aclrtFreeHost(void* hostPtr) {
  return runtime_call(__func__, [&] { free_when_unused(MemoryKind::kPinned, hostPtr, "hostPtr"); });
}

aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t* free, size_t* total) {
  return runtime_call(__func__, [&] {
    require_not_null(free, "free");
    require_not_null(total, "total");
    if (attr < ACL_DDR_MEM || attr > ACL_HBM_MEM_P2P_HUGE1G) {
      refuse("attr is {}, which is no aclrtMemAttr", static_cast<int>(attr));
    }
    *free = free_device_memory(current_context()->device);
    *total = settings().device_memory;
  });
}

aclError aclrtPointerGetAttributes(const void* ptr, aclrtPtrAttributes* attributes) {
  return runtime_call(__func__, [&] {
    require_not_null(ptr, "ptr");
    aclrtPtrAttributes& found = output(attributes, "attributes");
    found = {{0, ACL_MEM_LOCATION_TYPE_UNREGISTERED}, static_cast<uint32_t>(getpagesize()), {}};
    if (const std::optional<Allocation> allocation = find_allocation(ptr)) {
      found.location.id = allocation->device;
      found.location.type = allocation->kind == MemoryKind::kDevice ? ACL_MEM_LOCATION_TYPE_DEVICE
                                                                    : ACL_MEM_LOCATION_TYPE_HOST;
      if (allocation->huge_pages) found.pageSize = kHugePageBytes;
    }
  });
}
