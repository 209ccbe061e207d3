// Ends while detached threads are making calls of every kind without end. It lingers after every
// library has been torn down, which gives them the time to crash.
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <string_view>
#include <thread>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_mm.h"

namespace {

constexpr int kOwnStatus = 7;
constexpr int64_t kSide = 256;
constexpr size_t kBytes = kSide * kSide * sizeof(float);

std::atomic<int> warm_threads = 0;

[[gnu::destructor]] void linger() {
  on_exit([](int, void*) { usleep(200'000); }, nullptr);
}

void require_success(int status) {
  if (status != 0) _exit(1);
}

struct Square {
  Square() {
    const std::array dims = {kSide, kSide};
    require_success(aclrtMalloc(&memory, kBytes, ACL_MEM_MALLOC_HUGE_FIRST));
    require_success(aclrtMemset(memory, kBytes, 0, kBytes));
    tensor = aclCreateTensor(dims.data(), 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, dims.data(), 2,
                             memory);
  }
  ~Square() {
    aclDestroyTensor(tensor);
    require_success(aclrtFree(memory));
  }
  Square(const Square&) = delete;
  Square& operator=(const Square&) = delete;

  void* memory = nullptr;
  aclTensor* tensor = nullptr;
};

void multiply(const Square& factor, const Square& product, aclrtStream stream) {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  require_success(
      aclnnMmGetWorkspaceSize(factor.tensor, factor.tensor, product.tensor, 0, &size, &executor));
  require_success(aclnnMm(nullptr, size, executor, stream));
}

void launch_without_waiting() {
  aclrtStream stream = nullptr;
  require_success(aclrtSetDevice(0));
  require_success(aclrtCreateStream(&stream));
  const Square factor;
  const Square product;
  for (uint64_t turn = 0;; ++turn) {
    multiply(factor, product, stream);
    if (turn == 20) ++warm_threads;
  }
}

void make_and_destroy() {
  require_success(aclrtSetDevice(0));
  const std::vector<char> zeros(kBytes);
  for (uint64_t turn = 0;; ++turn) {
    const Square factor;
    const Square product;
    aclrtStream stream = nullptr;
    aclmdlRI graph = nullptr;
    require_success(aclrtCreateStream(&stream));
    require_success(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL));
    multiply(factor, product, stream);
    require_success(aclmdlRICaptureEnd(stream, &graph));
    require_success(aclmdlRIExecuteAsync(graph, stream));
    require_success(aclrtMemcpyAsync(factor.memory, kBytes, zeros.data(), kBytes,
                                     ACL_MEMCPY_HOST_TO_DEVICE, stream));
    require_success(aclrtLaunchHostFunc(
        stream, [](void*) {}, nullptr));
    require_success(aclrtDestroyStream(stream));
    require_success(aclmdlRIDestroy(graph));
    if (turn == 2) ++warm_threads;
  }
}

}  // namespace

// The argument is "finalize" or "return".
int main(int /*count*/, char** words) {
  require_success(aclInit(nullptr));
  std::thread(launch_without_waiting).detach();
  std::thread(make_and_destroy).detach();
  while (warm_threads < 2) usleep(1000);
  if (std::string_view(words[1]) == "finalize") require_success(aclFinalize());
  return kOwnStatus;
}
