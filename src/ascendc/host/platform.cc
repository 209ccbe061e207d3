#include "ascendc/host/platform.h"

#include <map>
#include <mutex>

#include "ascendc/core/launch.h"
#include "ascendc/host/call_scope.h"
#include "ascendc/host/registry.h"
#include "base/fork.h"
#include "base/settings.h"
#include "opdev/platform.h"
#include "tiling/platform/platform_ascendc.h"

namespace foothill::ascendc {
namespace {

using detail::SocVersion;

// The device keeps this much of the Unified Buffer from tiling functions.
constexpr int64_t kReservedUnifiedBufferBytes = 256;

// In the order of ChipFamily.
constexpr SocVersion kVersions[kChipFamilyCount] = {
    SocVersion::ASCEND910,  SocVersion::ASCEND310P,   SocVersion::ASCEND310B,
    SocVersion::ASCEND910B, SocVersion::ASCEND910_93, SocVersion::ASCEND950};

struct ChipInfo {
  explicit ChipInfo(const fe::PlatFormInfos& described) : info(described), queries(&described) {}

  fe::PlatFormInfos info;
  platform_ascendc::PlatformAscendC queries;
};

fe::PlatFormInfos describe(const Chip& chip) {
  const FamilyProfile& family = profile_of(chip.family);
  detail::Platform platform{chip.name,
                            kVersions[static_cast<int>(chip.family)],
                            static_cast<NpuArch>(family.architecture),
                            family.has_split_cores,
                            static_cast<uint32_t>(chip.cube_cores),
                            static_cast<uint32_t>(chip.vector_cores),
                            kSystemWorkspaceBytes,
                            {}};
  using enum detail::CoreMemType;
  const auto set = [&](detail::CoreMemType memory, uint64_t bytes) {
    platform.memory_bytes[static_cast<int>(memory)] = bytes;
  };
  set(L0_A, kL0InputBytes);
  set(L0_B, kL0InputBytes);
  set(L0_C, family.l0c_bytes);
  set(L1, family.l1_bytes);
  set(L2, family.l2_cache_bytes);
  set(UB, family.unified_buffer_bytes - kReservedUnifiedBufferBytes);
  set(HBM, detail::noting_errors([] { return settings().device_memory; }, 0));
  return {platform};
}

ChipInfo& info_of(const Chip& chip) {
  static ForkSafe<std::mutex> mutex(LockRank::kSetUp);
  static auto& known = *new std::map<const Chip*, ChipInfo>;
  const std::lock_guard lock(mutex);
  return known.try_emplace(&chip, describe(chip)).first->second;
}

}  // namespace

const fe::PlatFormInfos& platform_of(const Chip& chip) { return info_of(chip).info; }

}  // namespace foothill::ascendc

const fe::PlatFormInfos& foothill::detail::platform_of(const Module& module) {
  const Chip* usual = find_chip(profile_of(ChipFamily::kA2).usual_chip);
  return ascendc::platform_of(
      *noting_errors([&] { return &ascendc::Registry::of(module).chip(); }, usual));
}

platform_ascendc::PlatformAscendC* platform_ascendc::PlatformAscendCManager::GetInstance(
    const char* chip) {
  const foothill::Chip* found = chip != nullptr ? foothill::find_chip(chip) : nullptr;
  return found != nullptr ? &foothill::ascendc::info_of(*found).queries : nullptr;
}

bool fe::PlatFormInfos::GetPlatformRes(const std::string& section, const std::string& key,
                                       std::string& value) const {
  using enum foothill::detail::CoreMemType;
  const auto size = [&](LocalMemType memory) {
    return std::to_string(chip.memory_bytes[static_cast<int>(memory)]);
  };
  const std::map<std::string, std::string> entries = {
      {"version SoC_version", chip.name},
      {"version Short_SoC_version", op::ToString(chip.version).GetString()},
      {"version NpuArch", std::to_string(static_cast<uint32_t>(chip.architecture))},
      {"SoCInfo ai_core_cnt", std::to_string(chip.cube_cores)},
      {"SoCInfo cube_core_cnt", std::to_string(chip.cube_cores)},
      {"SoCInfo vector_core_cnt", std::to_string(chip.vector_cores)},
      {"SoCInfo l2_size", size(L2)},
      {"AICoreSpec l0_a_size", size(L0_A)},
      {"AICoreSpec l0_b_size", size(L0_B)},
      {"AICoreSpec l0_c_size", size(L0_C)},
      {"AICoreSpec l1_size", size(L1)},
      {"AICoreSpec ub_size", size(UB)}};
  const auto found = entries.find(section + " " + key);
  if (found != entries.end()) value = found->second;
  return found != entries.end();
}

ge::AscendString op::ToString(SocVersion version) {
  for (int family = 0; family < foothill::kChipFamilyCount; ++family) {
    if (foothill::ascendc::kVersions[family] != version) continue;
    std::string name = profile_of(static_cast<foothill::ChipFamily>(family)).definition_name;
    for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
    return ("Ascend" + name.substr(std::string_view("Ascend").size())).c_str();
  }
  return "an unknown chip";
}
