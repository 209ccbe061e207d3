// One stream uploads a batch, and another converts it and brings it back. An event orders them.
#include <cstdio>
#include <cstdlib>

#include "acl/acl.h"
#include "aclnnop/level2/aclnn_cast.h"

static void check(int status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "error %d: %s\n", status, aclGetRecentErrMsg());
  std::exit(EXIT_FAILURE);
}

static aclTensor* describe(void* data, int64_t count, aclDataType dtype) {
  const int64_t stride = 1;
  return aclCreateTensor(&count, 1, dtype, &stride, 0, ACL_FORMAT_ND, &count, 1, data);
}

int main() {
  const int64_t count = 1000000;
  const size_t bytes = count * sizeof(float);
  aclrtStream upload = nullptr;
  aclrtStream compute = nullptr;
  aclrtEvent uploaded = nullptr;
  void* host = nullptr;
  void* floats = nullptr;
  void* integers = nullptr;
  check(aclInit(nullptr));
  check(aclrtSetDevice(0));
  check(aclrtCreateStream(&upload));
  check(aclrtCreateStream(&compute));
  check(aclrtCreateEvent(&uploaded));
  check(aclrtMallocHost(&host, bytes));
  check(aclrtMalloc(&floats, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  check(aclrtMalloc(&integers, bytes, ACL_MEM_MALLOC_HUGE_FIRST));

  for (int64_t i = 0; i < count; ++i) static_cast<float*>(host)[i] = static_cast<float>(i) / 4;
  check(aclrtMemcpyAsync(floats, bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE, upload));
  check(aclrtRecordEvent(uploaded, upload));

  aclTensor* self = describe(floats, count, ACL_FLOAT);
  aclTensor* out = describe(integers, count, ACL_INT32);
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  void* workspace = nullptr;
  check(aclnnCastGetWorkspaceSize(self, ACL_INT32, out, &workspace_size, &executor));
  if (workspace_size > 0) check(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
  check(aclrtStreamWaitEvent(compute, uploaded));
  check(aclnnCast(workspace, workspace_size, executor, compute));
  check(aclrtMemcpyAsync(host, bytes, integers, bytes, ACL_MEMCPY_DEVICE_TO_HOST, compute));
  check(aclrtSynchronizeStream(compute));
  std::printf("The last of %ld quarters truncates to %d.\n", count,
              static_cast<int32_t*>(host)[count - 1]);

  check(aclDestroyTensor(self));
  check(aclDestroyTensor(out));
  if (workspace != nullptr) check(aclrtFree(workspace));
  check(aclrtFree(floats));
  check(aclrtFree(integers));
  check(aclrtFreeHost(host));
  check(aclrtDestroyEvent(uploaded));
  check(aclrtDestroyStream(upload));
  check(aclrtDestroyStream(compute));
  check(aclrtResetDevice(0));
  check(aclFinalize());
}
