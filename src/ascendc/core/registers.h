// Small things that one call leaves in a core for a later one.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ascendc/core/garbage.h"
#include "ascendc/language/addresses.h"

namespace foothill::ascendc {

// A bit for each lane of a repeat.
struct CompareMask {
  static constexpr int kBytes = 16;

  Shadowed shadowed() const { return {data, any_set(shadow, kBytes) ? shadow : nullptr, origin}; }

  std::byte data[kBytes] = {};
  std::byte shadow[kBytes] = {};
  OriginId origin = 0;
};

struct ReductionResult {
  kernel::Element element;
  Value value;
  uint64_t index;
};

// Bytes of the Unified Buffer that the kernel has asked to be kept from.
struct WatchedRange {
  AscendC::CheckLocalMemoryIAParam rule;
  int64_t begin;
  int64_t end;
  Site set_at;
};

struct CoreRegisters {
  std::optional<uint64_t> pad_value;
  kernel::Atomic atomic_operation = kernel::Atomic::kAdd;  // The mode once a type turns it on.
  std::array<int64_t, 4> merged{};         // The records that the last merge took from each run.
  std::vector<AscendC::ShapeInfo> shapes;  // Those that tensors carry.
  int64_t ticks = 0;
  std::vector<WatchedRange> watched;

  // The vector unit's. Each is empty until a call has set it.
  std::optional<CompareMask> compare_mask;
  std::optional<ReductionResult> sum;
  std::optional<ReductionResult> extreme;
  std::optional<uint64_t> kept;  // By GatherMask.
  // For CastDeq: one packed word for all lanes, and where there is one for each lane of a block.
  std::optional<uint64_t> quantisation;
  std::optional<kernel::Local> quantisation_table;
};

}  // namespace foothill::ascendc
