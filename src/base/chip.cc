#include "base/chip.h"

#include <array>

#include "base/text.h"

namespace foothill {
namespace {

using enum ChipFamily;

constexpr int64_t kKiB = 1024;
constexpr int64_t kMiB = 1024 * kKiB;

constexpr std::array<FamilyProfile, kChipFamilyCount> kFamilies = {{
    {"910A", "Atlas training", "ascend910", "Ascend910A", 14, 256 * kKiB, 32 * kMiB, kMiB,
     256 * kKiB, 100, 1001, false},
    {"310P", "Atlas inference", "ascend310p", "Ascend310P3", 7, 256 * kKiB, 16 * kMiB, kMiB,
     256 * kKiB, 200, 2002, false},
    {"310B", "Atlas 200I/500 A2", "ascend310b", "Ascend310B1", 1, 256 * kKiB, 4 * kMiB, kMiB,
     128 * kKiB, 300, 3002, false},
    {"A2", "Atlas A2", "ascend910b", "Ascend910B3", 6, 192 * kKiB, 192 * kMiB, 512 * kKiB,
     128 * kKiB, 220, 2201, true},
    {"A3", "Atlas A3", "ascend910_93", "Ascend910_9391", 6, 192 * kKiB, 192 * kMiB, 512 * kKiB,
     128 * kKiB, 220, 2201, true},
    {"950", "Ascend 950PR and 950DT", "ascend950", "Ascend950PR_9589", 6, 248 * kKiB, 128 * kMiB,
     512 * kKiB, 256 * kKiB, 310, 3510, true},
}};

// The first-generation Ascend910B is missing: that name is also the A2 family's, which wins.
constexpr Chip kChips[] = {
    {"Ascend910A", k910A, 32, 32},        {"Ascend910ProA", k910A, 32, 32},
    {"Ascend910PremiumA", k910A, 32, 32}, {"Ascend910ProB", k910A, 32, 32},
    {"Ascend310P1", k310P, 8, 8},         {"Ascend310P2", k310P, 8, 8},
    {"Ascend310P3", k310P, 8, 8},         {"Ascend310P4", k310P, 8, 8},
    {"Ascend310P5", k310P, 8, 8},         {"Ascend310P7", k310P, 8, 8},
    {"Ascend310B1", k310B, 1, 1},         {"Ascend310B2", k310B, 1, 1},
    {"Ascend310B3", k310B, 1, 1},         {"Ascend310B4", k310B, 1, 1},
    {"Ascend910B1", kA2, 24, 48},         {"Ascend910B2", kA2, 24, 48},
    {"Ascend910B2C", kA2, 24, 48},        {"Ascend910B3", kA2, 20, 40},
    {"Ascend910B4", kA2, 20, 40},         {"Ascend910B4-1", kA2, 20, 40},
    {"Ascend910_9362", kA3, 20, 40},      {"Ascend910_9363", kA3, 20, 40},
    {"Ascend910_9372", kA3, 20, 40},      {"Ascend910_9381", kA3, 24, 48},
    {"Ascend910_9382", kA3, 24, 48},      {"Ascend910_9391", kA3, 24, 48},
    {"Ascend910_9392", kA3, 24, 48},      {"Ascend950PR_9579", k950, 28, 56},
    {"Ascend950PR_9589", k950, 32, 64},   {"Ascend950PR_9599", k950, 36, 72},
    {"Ascend950DT_9571", k950, 28, 56},   {"Ascend950DT_9581", k950, 32, 64},
    {"Ascend950DT_9591", k950, 36, 72},
};

}  // namespace

const FamilyProfile& profile_of(ChipFamily family) { return kFamilies[static_cast<int>(family)]; }

std::span<const Chip> known_chips() { return kChips; }

const Chip* find_chip(std::string_view name) {
  std::string wanted = lower_case(name);
  for (const FamilyProfile& family : kFamilies) {
    if (wanted == family.definition_name) wanted = lower_case(family.usual_chip);
  }
  for (const Chip& chip : kChips) {
    if (lower_case(chip.name) == wanted) return &chip;
  }
  return nullptr;
}

}  // namespace foothill
