// What checking mode costs. Each case runs in fresh processes with it off and on, in turn.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_nll_loss.h"
#include "aclnnop/aclnn_softshrink.h"
#include "aclnnop/aclnn_upsample_bicubic_2d_backward.h"

namespace {

using Call = std::function<void()>;
using Sizes = std::vector<int64_t>;

constexpr int kRounds = 5;
constexpr double kSecondsOfRound = 0.04;

aclrtStream stream = nullptr;

void require(int status) {
  if (status == 0) return;
  std::fprintf(stderr, "%s\n", aclGetRecentErrMsg());
  std::exit(EXIT_FAILURE);
}

void* zeros(size_t bytes) {
  void* data = nullptr;
  require(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  require(aclrtMemset(data, bytes, 0, bytes));
  return data;
}

aclTensor* tensor_at(void* data, const Sizes& dims, aclDataType dtype = ACL_FLOAT,
                     const int64_t* strides = nullptr) {
  return aclCreateTensor(dims.data(), dims.size(), dtype, strides, 0, ACL_FORMAT_ND, nullptr, 0,
                         data);
}

aclTensor* tensor(const Sizes& dims, aclDataType dtype = ACL_FLOAT) {
  size_t bytes = aclDataTypeSize(dtype);
  for (const int64_t dim : dims) bytes *= dim;
  return tensor_at(zeros(bytes), dims, dtype);
}

template <class Plan, class Launch, class... Arguments>
Call both_phases(Plan plan, Launch launch, Arguments... arguments) {
  return [=] {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    require(plan(arguments..., &size, &executor));
    require(launch(nullptr, size, executor, stream));
    require(aclrtSynchronizeStream(stream));
  };
}

Call shrink(aclTensor* self, aclTensor* out) {
  static float half = 0.5F;
  static const aclScalar* lambd = aclCreateScalar(&half, ACL_FLOAT);
  return both_phases(aclnnSoftshrinkGetWorkspaceSize, aclnnSoftshrink, self, lambd, out);
}

Call plain_shrink(int64_t count) { return shrink(tensor({count}), tensor({count})); }

// The gaps stay unwritten, which is the most that checking has to keep.
Call strided_shrink(int64_t count) {
  const int64_t stride = 2;
  void* data = nullptr;
  require(aclrtMalloc(&data, count * 8, ACL_MEM_MALLOC_HUGE_FIRST));
  return shrink(tensor({count}), tensor_at(data, {count}, ACL_FLOAT, &stride));
}

template <aclDataType kFrom, aclDataType kTo>
Call cast(int64_t count) {
  return both_phases(aclnnCastGetWorkspaceSize, aclnnCast, tensor({count}, kFrom), kTo,
                     tensor({count}, kTo));
}

template <int64_t kClasses>
Call nll_loss(int64_t count) {
  const int64_t rows = count / kClasses;
  return both_phases(aclnnNLLLossGetWorkspaceSize, aclnnNLLLoss, tensor({rows, kClasses}),
                     tensor({rows}, ACL_INT64), nullptr, 1, -100, tensor({1}), tensor({1}));
}

Call bicubic_backward(int64_t count) {
  const Sizes from = {1, count >> 14, 128, 128};
  const Sizes to = {1, count >> 14, 64, 64};
  return both_phases(aclnnUpsampleBicubic2dBackwardGetWorkspaceSize, aclnnUpsampleBicubic2dBackward,
                     tensor(from), aclCreateIntArray(&from[2], 2), aclCreateIntArray(to.data(), 4),
                     false, 0.0, 0.0, tensor(to));
}

Call pinned_copies(int64_t count) {
  const size_t bytes = count * 4;
  void* pinned = nullptr;
  require(aclrtMallocHost(&pinned, bytes));
  std::memset(pinned, 0, bytes);
  return [=, data = zeros(bytes)] {
    require(aclrtMemcpyAsync(data, bytes, pinned, bytes, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    require(aclrtMemcpyAsync(pinned, bytes, data, bytes, ACL_MEMCPY_DEVICE_TO_HOST, stream));
    require(aclrtSynchronizeStream(stream));
  };
}

Call whole_life(int64_t count) {
  return [count, host = std::vector<float>(count)]() mutable {
    const size_t bytes = count * 4;
    void* data = nullptr;
    require(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    require(aclrtMemcpy(data, bytes, host.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    aclTensor* both = tensor_at(data, {count});
    shrink(both, both)();
    require(aclrtMemcpy(host.data(), bytes, data, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    require(aclDestroyTensor(both));
    require(aclrtFree(data));
  };
}

Call pinned_life(int64_t count) {
  const size_t bytes = count * 4;
  return [=, data = zeros(bytes)] {
    void* pinned = nullptr;
    require(aclrtMallocHost(&pinned, bytes));
    std::memset(pinned, 0, bytes);
    require(aclrtMemcpyAsync(data, bytes, pinned, bytes, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    require(aclrtSynchronizeStream(stream));
    require(aclrtFreeHost(pinned));
  };
}

struct Case {
  const char* name;
  Call (*make)(int64_t count);
};

constexpr Case kCases[] = {{"Softshrink", plain_shrink},
                           {"Softshrink into every other element", strided_shrink},
                           {"Cast f32 to f16", cast<ACL_FLOAT, ACL_FLOAT16>},
                           {"Cast INT32 to INT8", cast<ACL_INT32, ACL_INT8>},
                           {"NLLLoss, 1024 classes", nll_loss<1024>},
                           {"NLLLoss, 8 classes", nll_loss<8>},
                           {"Bicubic backward", bicubic_backward},
                           {"Pinned copies, there and back", pinned_copies},
                           {"Allocate, copy, Softshrink, copy, free", whole_life},
                           {"Allocate pinned, fill, copy, free", pinned_life}};

struct Cost {
  double seconds;
  double kibibytes;
};

// Pages that are mapped twice count once.
double kibibytes_in_use() {
  std::ifstream file("/proc/self/smaps_rollup");
  double anonymous = 0;
  double shared = 0;
  for (std::string word; file >> word;) {
    if (word == "Pss_Anon:") file >> anonymous;
    if (word == "Pss_Shmem:") file >> shared;
  }
  return anonymous + shared;
}

Cost measure_here(const Case& chosen, int64_t count) {
  require(aclInit(nullptr));
  require(aclrtSetDevice(0));
  require(aclrtCreateStream(&stream));
  const Call call = chosen.make(count);
  call();
  std::vector<double> times;
  double total = 0;
  while (total < kSecondsOfRound || times.size() < 3) {
    const auto start = std::chrono::steady_clock::now();
    call();
    times.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    total += times.back();
  }
  std::sort(times.begin(), times.end());
  const double median = times[times.size() / 2];
  times = std::vector<double>();
  return {median, kibibytes_in_use()};
}

Cost measure(const Case& chosen, int64_t count, const char* checking) {
  int ends[2];
  Cost cost{};
  std::fflush(stdout);
  require(pipe(ends));
  const pid_t child = fork();
  if (child == 0) {
    setenv("FOOTHILL_CHECK", checking, 1);
    cost = measure_here(chosen, count);
    std::exit(write(ends[1], &cost, sizeof(cost)) == sizeof(cost) ? 0 : 1);
  }
  close(ends[1]);
  int status = 1;
  if (read(ends[0], &cost, sizeof(cost)) == sizeof(cost)) waitpid(child, &status, 0);
  close(ends[0]);
  require(status);
  return cost;
}

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

void compare(const Case& chosen, int64_t count) {
  std::vector<double> plain;
  std::vector<double> times;
  std::vector<double> memories;
  for (int round = 0; round < kRounds; ++round) {
    const Cost off = measure(chosen, count, "0");
    const Cost on = measure(chosen, count, "1");
    plain.push_back(off.seconds);
    times.push_back(on.seconds / off.seconds);
    memories.push_back(on.kibibytes / off.kibibytes);
  }
  std::printf("%-40s %9jd %12.2f %7.2f %7.2f\n", chosen.name, intmax_t{count * 4},
              median_of(plain) * 1e6, median_of(times), median_of(memories));
}

}  // namespace

int main() {
  std::printf("%-40s %9s %12s %7s %7s\n", "With checking, over without", "bytes", "us without",
              "time", "memory");
  compare(kCases[0], 16);
  for (const Case& chosen : kCases) {
    for (const int64_t count : {1 << 18, 1 << 24}) compare(chosen, count);
  }
}
