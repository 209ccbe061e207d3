// Builds written for the vendor's toolkit find the chip by running `npu-smi info`, and take the
// third field of its seventh line.
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "acl/acl.h"
#include "cli/standard_streams.h"

namespace {

int print_info() {
  // A script may run this after a program, whose files a new run would replace with empty ones.
  unsetenv("FOOTHILL_REPORT");
  unsetenv("FOOTHILL_TRACE");
  uint32_t devices = 0;
  if (aclrtGetDeviceCount(&devices) != ACL_SUCCESS) return 1;
  const char* chip = aclrtGetSocName() + std::string_view("Ascend").size();

  constexpr const char* kRule = "+--------------------------------------+";
  std::printf("%s\n| %-36s |\n| %-36s |\n%s\n| %-5s %-17s %-12s |\n%s\n", kRule,
              "Foothill's devices are simulated.", "They run on this machine's CPU.", kRule, "NPU",
              "Name", "Memory (MiB)", kRule);
  for (uint32_t device = 0; device < devices; ++device) {
    int64_t bytes = 0;
    aclrtGetDeviceInfo(device, ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE, &bytes);
    std::printf("| %-5u %-17s %-12ld |\n", device, chip, bytes >> 20);
  }
  std::puts(kRule);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 || std::string_view(argv[1]) != "info") {
    std::fputs("foothill: error: this npu-smi has one command: npu-smi info\n", stderr);
    return 2;
  }
  return foothill::cli::run_main(1, &print_info);
}
