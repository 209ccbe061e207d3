// What a program does around a launch on a stream.
#pragma once

#include <cstdio>
#include <numeric>
#include <vector>

#include "acl/acl.h"

// Calls launch(stream, x, y, length), and prints the result. Returns the exit status.
template <class Launch>
int WithStream(Launch launch) {
  std::vector<float> values(10001);
  std::iota(values.begin(), values.end(), -5000.0F);
  const size_t bytes = values.size() * sizeof(float);
  aclrtStream stream = nullptr;
  void* x = nullptr;
  void* y = nullptr;
  bool failed =
      aclInit(nullptr) != ACL_SUCCESS || aclrtSetDevice(0) != ACL_SUCCESS ||
      aclrtCreateStream(&stream) != ACL_SUCCESS ||
      aclrtMalloc(&x, bytes, ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS ||
      aclrtMalloc(&y, bytes, ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS ||
      aclrtMemcpy(x, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE) != ACL_SUCCESS;
  if (!failed) {
    launch(stream, static_cast<uint8_t*>(x), static_cast<uint8_t*>(y), values.size());
    failed = aclrtSynchronizeStream(stream) != ACL_SUCCESS ||
             aclrtMemcpy(values.data(), bytes, y, bytes, ACL_MEMCPY_DEVICE_TO_HOST) != ACL_SUCCESS;
  }
  if (failed) {
    std::fprintf(stderr, "%s\n", aclGetRecentErrMsg());
    return 1;
  }
  std::printf("From %g to %g\n", values.front(), values.back());
  aclrtFree(x);
  aclrtFree(y);
  aclrtDestroyStream(stream);
  aclrtResetDevice(0);
  return aclFinalize();
}
