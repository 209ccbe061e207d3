// Runs a kernel on simulated cores. It is all that the host framework knows of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ascendc/language/qualifiers.h"
#include "base/chip.h"
#include "base/function_ref.h"

namespace foothill::ascendc {

// What GetLibApiWorkSpaceSize reports. The kernel's own part of a workspace comes after it.
constexpr int64_t kSystemWorkspaceBytes = int64_t{16} << 20;

// Where the kernel's part starts. A workspace too small for the system's part is all the kernel's.
inline std::byte* user_part_of(void* workspace, int64_t bytes) {
  return static_cast<std::byte*>(workspace) +
         (bytes < kSystemWorkspaceBytes ? 0 : kSystemWorkspaceBytes);
}

// Global memory that a kernel is given. Its accesses are held to these bounds, or for other
// addresses to their allocation's.
struct KernelMemory {
  enum class Role {
    kOther,
    kInput,
    kOutput,  // Nothing else in its call writes it.
    kOptionalOutput,
    kUnknown,  // A direct launch does not say.
  };

  std::string name;  // For reports: "input x", "the tiling data".
  void* begin = nullptr;
  int64_t bytes = 0;
  Role role = Role::kOther;
  bool may_hold_indices = false;  // Its type is not floating.
};

struct KernelLaunch {
  std::string name;
  const Chip* chip = nullptr;
  int64_t block_dim = 1;
  uint64_t tiling_key = 0;
  std::vector<KernelMemory> memory = {};

  // All that the tiling function asked for, the system part included.
  void* workspace = nullptr;
  int64_t workspace_bytes = 0;
  bool zero_workspace = false;  // Or else it starts as garbage.

  int64_t unified_buffer_limit = 0;  // From SetLocalMemorySize. 0 is the chip's size.

  // The rest is for kernels that a program launches itself.
  bool keep_workspace = false;      // Its bytes are the program's.
  bool has_unknown_memory = false;  // An argument points outside the runtime's allocations.
  std::optional<KernelMetaType> task_type = {};
  const void* launched_at = nullptr;
};

// Calls `entry` on each core, on this thread, with the pointer that the kernel's workspace
// parameter takes. Prints a report for each broken rule, and then fails with 507015 if any was an
// error.
void run_kernel(const KernelLaunch& launch, FunctionRef<void(void* workspace)> entry);

// The chip that FOOTHILL_SOC names, or else the one that the code was built for, which may be null,
// or else the default.
const Chip& chip_for(const char* built_for);

}  // namespace foothill::ascendc
