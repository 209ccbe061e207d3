// Ends while large products are queued. It lingers after every library has been torn down, which
// gives a thread that is still inside one the time to crash.
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "acl/acl.h"
#include "aclnnop/aclnn_mm.h"

namespace {

constexpr int kOwnStatus = 7;

[[gnu::destructor]] void linger() {
  on_exit([](int, void*) { usleep(200'000); }, nullptr);
}

void require_success(int status) {
  if (status != 0) _exit(1);
}

aclTensor* square_of_zeros(int64_t side) {
  const std::array dims = {side, side};
  const size_t bytes = side * side * sizeof(float);
  void* memory = nullptr;
  require_success(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  require_success(aclrtMemset(memory, bytes, 0, bytes));
  return aclCreateTensor(dims.data(), 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, dims.data(), 2,
                         memory);
}

}  // namespace

// The arguments are the side of the matrices, and "main" or "other" for the thread that exits.
int main(int /*count*/, char** words) {
  aclrtStream stream = nullptr;
  require_success(aclInit(nullptr));
  require_success(aclrtSetDevice(0));
  require_success(aclrtCreateStream(&stream));
  const int64_t side = std::strtol(words[1], nullptr, 10);
  aclTensor* factor = square_of_zeros(side);
  aclTensor* product = square_of_zeros(side);
  for (int i = 0; i < 1000; ++i) {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    require_success(aclnnMmGetWorkspaceSize(factor, factor, product, 0, &size, &executor));
    require_success(aclnnMm(nullptr, size, executor, stream));
  }
  usleep(10'000);  // The stream's worker takes over.
  if (std::string_view(words[2]) == "other") std::thread([] { std::exit(kOwnStatus); }).join();
  return kOwnStatus;
}
