// The chip, for op_api.
#pragma once

#include <string>

#include "graph/types.h"
#include "platform/platform_infos_def.h"

namespace op {

using SocVersion = foothill::detail::SocVersion;

class PlatformInfo {
 public:
  explicit PlatformInfo(const fe::PlatFormInfos& info) : info_(info) {}

  SocVersion GetSocVersion() const { return info_.chip.version; }
  NpuArch GetCurNpuArch() const { return info_.chip.architecture; }
  std::string GetSocLongVersion() const { return info_.chip.name; }
  uint32_t GetCubeCoreNum() const { return info_.chip.cube_cores; }
  uint32_t GetVectorCoreNum() const { return info_.chip.vector_cores; }

 private:
  fe::PlatFormInfos info_;
};

__attribute__((visibility("hidden"))) inline const PlatformInfo& GetCurrentPlatformInfo() {
  static const PlatformInfo info(foothill::detail::platform_of(foothill::detail::this_module));
  return info;
}

// Whether the vector unit works on registers, as the 950's does.
constexpr bool IsRegBase(NpuArch architecture) { return architecture == NpuArch::DAV_3510; }
__attribute__((visibility("hidden"))) inline bool IsRegBase() {
  return IsRegBase(GetCurrentPlatformInfo().GetCurNpuArch());
}

__attribute__((visibility("default"))) ge::AscendString ToString(SocVersion version);

}  // namespace op
