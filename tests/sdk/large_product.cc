// Prints a digest of a large product, and then the number of threads.
// An argument is the address space to leave for it, in MiB.
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string_view>

#include "acl/acl.h"
#include "aclnnop/aclnn_mm.h"

namespace {

constexpr int64_t kSide = 1024;
constexpr size_t kBytes = kSide * kSide * sizeof(float);

void require_success(int status) {
  if (status != 0) std::exit(1);
}

aclTensor* square_at(void*& memory) {
  const std::array dims = {kSide, kSide};
  require_success(aclrtMallocHost(&memory, kBytes));
  return aclCreateTensor(dims.data(), 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, dims.data(), 2,
                         memory);
}

void leave_address_space(rlim_t bytes) {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit limit{pages * getpagesize() + bytes, RLIM_INFINITY};
  require_success(setrlimit(RLIMIT_AS, &limit));
}

}  // namespace

int main(int count, char** words) {
  require_success(aclInit(nullptr));
  require_success(aclrtSetDevice(0));
  void* factors = nullptr;
  void* products = nullptr;
  aclTensor* factor = square_at(factors);
  aclTensor* product = square_at(products);
  for (int i = 0; i < kSide * kSide; ++i) {
    static_cast<float*>(factors)[i] = 1 / static_cast<float>(i % 1009 + 1);
  }
  if (count > 1) leave_address_space(std::strtoul(words[1], nullptr, 10) << 20);
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  require_success(aclnnMmGetWorkspaceSize(factor, factor, product, 0, &size, &executor));
  require_success(aclnnMm(nullptr, size, executor, nullptr));
  std::printf("%zx %td\n", std::hash<std::string_view>()({static_cast<char*>(products), kBytes}),
              std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}));
}
