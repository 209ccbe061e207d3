// The chips that Foothill can stand in for.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/export.h"

namespace foothill {

enum class ChipFamily { k910A, k310P, k310B, kA2, kA3, k950 };
constexpr int kChipFamilyCount = 6;

// docs/settings.md says which of these numbers are unconfirmed.
struct Chip {
  const char* name;
  ChipFamily family;
  int cube_cores;
  int vector_cores;
};

constexpr int64_t kL0InputBytes = int64_t{64} << 10;  // Of L0A and of L0B, on every chip.

struct FamilyProfile {
  const char* name;             // As in messages: "A2".
  const char* product;          // "Atlas A2"
  const char* definition_name;  // As in operator definitions: "ascend910b".
  const char* usual_chip;       // What the definition name stands for.
  int control_cores;
  int64_t unified_buffer_bytes;
  int64_t l2_cache_bytes;
  int64_t l1_bytes;
  int64_t l0c_bytes;
  int core_version;  // The value of __CCE_AICORE__.
  int architecture;  // The value of __NPU_ARCH__. Its first two digits name a project's archNN/.
  bool has_split_cores;  // Cube and vector units are cores of their own.
};

FOOTHILL_API const FamilyProfile& profile_of(ChipFamily family);
inline std::string name_of(ChipFamily family) { return profile_of(family).name; }

FOOTHILL_API std::span<const Chip> known_chips();

// By a chip's name or a family's definition name, in any letter case. Null if there is none.
FOOTHILL_API const Chip* find_chip(std::string_view name);

}  // namespace foothill
