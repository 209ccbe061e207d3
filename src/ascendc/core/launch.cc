#include "ascendc/core/launch.h"

#include "ascendc/core/cluster.h"
#include "base/error.h"
#include "base/float_mode.h"
#include "base/settings.h"

namespace foothill::ascendc {

namespace {

constexpr int64_t kLargestBlockDim = 65535;
constexpr int64_t kLargestBlockDimRun = int64_t{1} << 20;

void check_block_dim(const KernelLaunch& launch) {
  if (launch.block_dim >= 1 && launch.block_dim <= kLargestBlockDim) return;
  const bool can_run = launch.block_dim >= 1 && launch.block_dim <= kLargestBlockDimRun;
  const std::string message =
      text("blockDim is {}, but must be from 1 to {}", launch.block_dim, kLargestBlockDim);
  if (is_on(Check::kBlockDim)) {
    print_finding(can_run ? Severity::kWarning : Severity::kError, Check::kBlockDim,
                  {&launch.launched_at, 1},
                  text("{}\nin the launch of kernel {}", message, launch.name));
  }
  if (!can_run) fail(ACL_ERROR_RT_AICORE_EXCEPTION, "kernel {}: {}", launch.name, message);
}

}  // namespace

void run_kernel(const KernelLaunch& launch, FunctionRef<void(void*)> entry) {
  check_block_dim(launch);
  const DefaultFloatMode float_mode;
  Cluster(launch, entry).run();
}

const Chip& chip_for(const char* built_for) {
  if (settings().chip != nullptr || built_for == nullptr) return reported_chip();
  const Chip* chip = find_chip(built_for);
  if (chip == nullptr) refuse("the code was built for {}, which is no chip", built_for);
  return *chip;
}

}  // namespace foothill::ascendc
