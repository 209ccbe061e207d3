#pragma once

#include <cstdint>

#include "platform/platform_infos_def.h"

namespace platform_ascendc {

using CoreMemType = foothill::detail::CoreMemType;
using SocVersion = foothill::detail::SocVersion;

class PlatformAscendC {
 public:
  // Null stands for the chip that the module's operators run as.
  __attribute__((visibility("hidden"))) explicit PlatformAscendC(const fe::PlatFormInfos* info)
      : info_(info != nullptr ? *info
                              : foothill::detail::platform_of(foothill::detail::this_module)) {}

  uint32_t GetCoreNum() const { return info_.GetCoreNum(); }
  uint32_t GetCoreNumAiv() const { return info_.chip.vector_cores; }
  uint32_t GetCoreNumAic() const { return info_.chip.cube_cores; }
  template <class Size>
  void GetCoreMemSize(CoreMemType type, Size& bytes) const {
    uint64_t found = 0;
    info_.GetLocalMemSize(type, found);
    bytes = found;
  }
  // The part of a workspace that comes before the kernel's own.
  uint32_t GetLibApiWorkSpaceSize() const { return info_.chip.system_workspace_bytes; }
  SocVersion GetSocVersion() const { return info_.chip.version; }
  NpuArch GetCurNpuArch() const { return info_.chip.architecture; }

  // The block count for work cut in `slices`, where each block has one cube core and its vector
  // cores. A kernel that uses only one kind of core passes 0 for the other.
  uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
    if (cube_cores == 0 || vector_cores < cube_cores) return slices;
    const uint32_t per_block = vector_cores / cube_cores;
    return (slices + per_block - 1) / per_block;
  }

 private:
  fe::PlatFormInfos info_;
};

// For code that has no context.
struct PlatformAscendCManager {
  __attribute__((visibility("hidden"))) static PlatformAscendC* GetInstance() {
    static PlatformAscendC instance(nullptr);
    return &instance;
  }
  // For a chip by name. Null if there is none.
  __attribute__((visibility("default"))) static PlatformAscendC* GetInstance(const char* chip);
};

}  // namespace platform_ascendc
