// Correct and faulty uses of memory, for programs that have their own ideas about signals.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <vector>

#include "acl/acl.h"

constexpr size_t kBytes = 1 << 16;

struct Upload {
  Upload() {
    static const int started = aclInit(nullptr);
    if (started != 0) _exit(3);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    aclrtMallocHost(reinterpret_cast<void**>(&pinned), kBytes);
    aclrtMalloc(reinterpret_cast<void**>(&device), kBytes, ACL_MEM_MALLOC_HUGE_FIRST);
  }

  ~Upload() {
    aclrtDestroyStream(stream);
    aclrtFree(device);
    aclrtFreeHost(pinned);
  }

  void send() const {
    aclrtMemcpyAsync(device, kBytes, pinned, kBytes, ACL_MEMCPY_HOST_TO_DEVICE, stream);
  }

  bool device_holds(char value) const {
    std::vector<char> got(kBytes);
    aclrtSynchronizeStream(stream);
    aclrtMemcpy(got.data(), kBytes, device, kBytes, ACL_MEMCPY_DEVICE_TO_HOST);
    return got == std::vector<char>(kBytes, value);
  }

  // The host function does its work only once the copy is queued behind it.
  bool sends_what_host_function_leaves(char value, const std::function<void()>& work) const {
    int gate[2];
    if (pipe(gate) != 0) return false;
    std::function<void()> function = [&] {
      char token = 0;
      if (read(gate[0], &token, 1) == 1) work();
    };
    aclrtLaunchHostFunc(stream, call, &function);
    send();
    const bool holds = write(gate[1], "", 1) == 1 && device_holds(value);
    close(gate[0]);
    close(gate[1]);
    return holds;
  }

  static void call(void* function) { (*static_cast<std::function<void()>*>(function))(); }

  aclrtStream stream = nullptr;
  char* pinned = nullptr;
  char* device = nullptr;
};

inline bool fills_then_uploads() {
  const Upload upload;
  return upload.sends_what_host_function_leaves(7, [&] { std::memset(upload.pinned, 7, kBytes); });
}

// It gets a report of host-access and one of pinned-in-use.
inline bool misuses_memory() {
  const Upload upload;
  *static_cast<volatile char*>(upload.device) = 1;
  upload.send();
  *static_cast<volatile char*>(upload.pinned) = 1;
  return true;
}

inline void crash() {
  const Upload upload;
  char* volatile nowhere = nullptr;
  *nowhere = 1;  // NOLINT(clang-analyzer-core.NullDereference)
}
