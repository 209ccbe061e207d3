// In each CASE, a comment gives the one report that the faulty program must get at the line after
// it. The correct twin must get none. test_checks.py reads those comments.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_softshrink.h"

constexpr int64_t kCount = 4096;
constexpr size_t kBytes = kCount * sizeof(float);

inline bool faulty = false;
inline std::map<std::string, void (*)()> cases;

#define CASE(name)                                              \
  void name();                                                  \
  const bool name##_known = cases.insert({#name, name}).second; \
  void name()

// What is made through these is ended when the case is over. No status is looked at.
inline std::vector<void*> device_blocks;
inline std::vector<void*> pinned_blocks;
inline std::vector<aclTensor*> tensors;
inline std::vector<std::pair<aclrtStream, int32_t>> streams;  // With their devices.
inline std::vector<aclrtEvent> events;
inline aclrtStream stream = nullptr;
inline aclrtStream other = nullptr;
inline std::vector<float> host(kCount, 2.0F);

inline float* unowned(size_t bytes = kBytes) {
  void* data = nullptr;
  aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  return static_cast<float*>(data);
}

inline float* unwritten(size_t bytes = kBytes) {
  return static_cast<float*>(device_blocks.emplace_back(unowned(bytes)));
}

inline void upload(void* to, const void* from = host.data(), size_t bytes = kBytes) {
  aclrtMemcpy(to, bytes, from, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
}

inline void download(const void* from, size_t bytes = kBytes) {
  aclrtMemcpy(host.data(), bytes, from, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
}

template <class T = float>
T* written(const std::vector<T>& values = host) {
  void* data = unwritten(values.size() * sizeof(T));
  upload(data, values.data(), values.size() * sizeof(T));
  return static_cast<T*>(data);
}

inline float* pinned(size_t bytes = kBytes) {
  aclrtMallocHost(&pinned_blocks.emplace_back(), bytes);
  return static_cast<float*>(std::memset(pinned_blocks.back(), 0, bytes));
}

inline aclrtStream new_stream() {
  auto& [made, device] = streams.emplace_back();
  aclrtGetDevice(&device);
  aclrtCreateStream(&made);
  return made;
}

inline aclrtEvent record_on(aclrtStream recorder) {
  aclrtCreateEvent(&events.emplace_back());
  aclrtRecordEvent(events.back(), recorder);
  return events.back();
}

inline aclTensor* tensor(void* data, const std::vector<int64_t>& dims = {kCount},
                         const std::vector<int64_t>& strides = {}, aclDataType dtype = ACL_FLOAT,
                         aclFormat format = ACL_FORMAT_ND) {
  return tensors.emplace_back(aclCreateTensor(dims.data(), dims.size(), dtype,
                                              strides.empty() ? nullptr : strides.data(), 0, format,
                                              nullptr, 0, data));
}

inline uint64_t workspace_size = 0;
inline aclOpExecutor* executor = nullptr;

inline void* workspace() { return workspace_size > 0 ? unwritten(workspace_size) : nullptr; }

// Both phases of an operator.
#define RUN(name, on, ...)                                                  \
  if (name##GetWorkspaceSize(__VA_ARGS__, &workspace_size, &executor) == 0) \
  name(workspace(), workspace_size, executor, on)

inline aclnnStatus plan_shrink(const aclTensor* self, aclTensor* out) {
  float one = 1;
  const aclScalar* lambd = aclCreateScalar(&one, ACL_FLOAT);
  const aclnnStatus status =
      aclnnSoftshrinkGetWorkspaceSize(self, lambd, out, &workspace_size, &executor);
  aclDestroyScalar(lambd);
  return status;
}

inline void shrink(const aclTensor* self, aclTensor* out, aclrtStream on = stream) {
  if (plan_shrink(self, out) == 0) aclnnSoftshrink(workspace(), workspace_size, executor, on);
}

inline void shrink(float* self, float* out, aclrtStream on = stream) {
  shrink(tensor(self), tensor(out), on);
}

inline void synchronize_if(bool condition, aclrtStream which = stream) {
  if (condition) aclrtSynchronizeStream(which);
}

inline void expect(bool holds) {
  if (!holds) std::abort();
}

// Run as `PROGRAM NAME faulty` or `PROGRAM NAME correct`.
inline int run_case(int argc, char** argv) {
  if (argc != 3 || cases.count(argv[1]) == 0 || aclInit(nullptr) != 0) return 3;
  faulty = std::strcmp(argv[2], "faulty") == 0;
  aclrtSetDevice(0);
  stream = new_stream();
  other = new_stream();
  cases[argv[1]]();
  for (const auto& [made, device] : streams) {
    aclrtSetDevice(device);
    aclrtDestroyStream(made);
  }
  for (const aclrtEvent made : events) aclrtDestroyEvent(made);
  for (const aclTensor* made : tensors) aclDestroyTensor(made);
  for (void* made : device_blocks) aclrtFree(made);
  for (void* made : pinned_blocks) aclrtFreeHost(made);
  aclrtResetDevice(0);
  aclFinalize();
  return 0;
}
