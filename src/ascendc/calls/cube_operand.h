// What the cube's calls share. Each reads its operands into the core's Staged bytes, rearranges or
// computes there, and writes the result back in runs.
#pragma once

#include "ascendc/core/cluster.h"
#include "ascendc/language/cube_unit.h"

namespace foothill::ascendc {

// A fractal has 16 lines. A line is a block, except in L0C, where it is 16 sums of four bytes.
constexpr int64_t kFractalLines = 16;
constexpr int64_t kFractalBytes = kFractalLines * kBlockBytes;
constexpr int64_t kSumLineBytes = 64;
constexpr int64_t kSumFractalBytes = kFractalLines * kSumLineBytes;

constexpr int64_t lanes_in_block(Element element) { return kBlockBytes * 8 / element.bits; }

// Where an element lies in L0A, in a matrix whose rows are padded to `pitch` elements.
constexpr int64_t lane_in_l0a(int64_t row, int64_t column, int64_t pitch, int64_t lanes) {
  return (row - row % kFractalLines) * pitch + (column - column % lanes) * kFractalLines +
         row % kFractalLines * lanes + column % lanes;
}

// The same in L0C, in strips of `rows` rows.
constexpr int64_t lane_in_l0c(int64_t row, int64_t column, int64_t rows) {
  return (column / kFractalLines * rows + row) * kFractalLines + column % kFractalLines;
}

constexpr Value garbage_from(OriginId origin) {
  return {kGarbagePattern * uint64_t{0x10001}, true, origin};
}

// Runs of equal length. Strides go from start to start.
struct Runs {
  int64_t count;
  int64_t bytes;
  int64_t stride = bytes;
  int64_t staged_stride = bytes;
};

// It is read and written by the pipe of the running call's row.
class CubeOperand {
 public:
  CubeOperand(Core& core, const char* name, const kernel::Place& place)
      : core_(core), name_(name), place_(place) {}

  bool is_in(Space space) const;
  // It stops the kernel if the operand is elsewhere, and reports if it is not aligned.
  void require_in(EnumSet<Space> spaces, bool or_global = false) const;
  // Unlike Core::require_type, it stops the kernel.
  void require_type(TypeSet types) const;

  void read(int64_t offset, Runs runs, Staged& to, int64_t at = 0) const;
  void write(int64_t offset, Runs runs, const Staged& from, int64_t at = 0) const;

 private:
  Core& core_;
  const char* name_;
  kernel::Place place_;
};

bool has_split_cores(const Core& core);
// On a vector core, calls that need a cube core's units do nothing.
bool skips_cube_work(Core& core);
// The same for a copy to or from L1. A kernel without cube code may make one for a Matmul.
bool skips_l1_copy(const Core& core);

// Resets `staged`, or stops the kernel if no memory of a core could hold that many bytes.
Staged& stage(Core& core, Staged& staged, int64_t bytes);

// These stop the kernel. A stride is only checked if there is a second run for it to reach.
void require_field(Core& core, const char* field, int64_t value, int64_t most = UINT16_MAX);
void require_stride(Core& core, const char* field, int64_t value, int64_t runs,
                    int64_t most = UINT16_MAX);
void require_multiple(Core& core, const char* field, int64_t value, int64_t multiple);
void require_zero(Core& core, const char* field, int64_t value);

// What an earlier call of `setter` has stored. The kernel stops if there was none.
template <class Setting>
const Setting& setting_from(Core& core, const char* setter, const std::optional<Setting>& setting) {
  if (!setting)
    core.stop(Check::kBadArgument, [&] { return text("{} must come before it", setter); });
  return *setting;
}

// Whether a unitFlag makes Mmad and Fixpipe wait for each other. Stops at a value with no meaning.
bool uses_unit_flag(Core& core, int64_t unit_flag);
constexpr int64_t kUnitFlagPassesOn = 3;

}  // namespace foothill::ascendc
