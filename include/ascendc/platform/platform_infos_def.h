// The chip, as the host side sees it.
#pragma once

#include <cstdint>
#include <string>

#include "foothill/detail/module.h"

enum class NpuArch : uint32_t {
  DAV_1001 = 1001,  // 910A
  DAV_2002 = 2002,  // 310P
  DAV_2201 = 2201,  // A2 and A3
  DAV_3002 = 3002,  // 310B
  DAV_3510 = 3510,  // 950
  DAV_RESV = 0xFFFF,
};

namespace foothill::detail {

// Front ends test for bfloat16 with the range from ASCEND910B to ASCEND910E.
enum class SocVersion {
  ASCEND910,
  ASCEND910B,
  ASCEND910_93,
  ASCEND950,
  ASCEND910_95 = ASCEND950,
  ASCEND910E,
  ASCEND310,
  ASCEND310B,
  ASCEND310P,
  RESERVED_VERSION = 99999,
};

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

struct Platform {
  const char* name;  // "Ascend910B3"
  SocVersion version;
  NpuArch architecture;
  bool has_split_cores;
  uint32_t cube_cores;
  uint32_t vector_cores;
  uint32_t system_workspace_bytes;
  uint64_t memory_bytes[static_cast<int>(CoreMemType::RESERVED) + 1];
};

}  // namespace foothill::detail

namespace fe {

using LocalMemType = foothill::detail::CoreMemType;

struct PlatFormInfos {
  foothill::detail::Platform chip;

  uint32_t GetCoreNum() const { return chip.vector_cores; }
  void GetLocalMemSize(LocalMemType type, uint64_t& bytes) const {
    bytes = chip.memory_bytes[static_cast<int>(type)];
  }
  // For "AiCore", "CubeCore" or "VectorCore". Any other type has none.
  uint32_t GetCoreNumByType(const std::string& type) const {
    if (type == "VectorCore") return chip.vector_cores;
    return type == "AiCore" || type == "CubeCore" ? chip.cube_cores : 0;
  }

  // An entry of the chip's description, such as "version" and "Short_SoC_version". False if
  // Foothill has no such entry.
  __attribute__((visibility("default"))) bool GetPlatformRes(const std::string& section,
                                                             const std::string& key,
                                                             std::string& value) const;
  bool GetPlatformResWithLock(const std::string& section, const std::string& key,
                              std::string& value) const {
    return GetPlatformRes(section, key, value);
  }
};

}  // namespace fe

namespace foothill::detail {

// The chip that a module's operators run as.
__attribute__((visibility("default"))) const fe::PlatFormInfos& platform_of(const Module& module);

}  // namespace foothill::detail
