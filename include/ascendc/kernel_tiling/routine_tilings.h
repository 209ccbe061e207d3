// The tiling structs of the routines. As with TCubeTiling, one type serves as the kernel's plain
// struct and as the host's set_/get_ class.
#pragma once

#include <cstddef>
#include <cstdint>

namespace foothill::detail {
__attribute__((visibility("default"))) void save_routine_tiling(const char* name, const void* data,
                                                                size_t bytes, void* to,
                                                                size_t capacity);
}

#define FOOTHILL_FIELD(name)                        \
  uint32_t name = 0;                                \
  void set_##name(uint32_t value) { name = value; } \
  uint32_t get_##name() const { return name; }

// typeSize is that of an element, and tmpBytes the scratch that the routine will use.
#define FOOTHILL_TILING(Name, fields)                                                   \
  struct alignas(8) Name {                                                              \
    static constexpr const char* kFoothillName = #Name;                                 \
    static constexpr size_t GetDataSize() { return sizeof(Name); }                      \
    void SaveToBuffer(void* data, size_t capacity) const {                              \
      foothill::detail::save_routine_tiling(#Name, this, sizeof(Name), data, capacity); \
    }                                                                                   \
    fields FOOTHILL_FIELD(typeSize) FOOTHILL_FIELD(tmpBytes)                            \
  };

// Both kernels and the host name these.
namespace AscendC {
enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
enum class ReducePattern : uint32_t { AR, RA };
}  // namespace AscendC

namespace AscendC::tiling {

// clang-format off

// A device works on rangeM pieces of splitM rows, and then on tailM rows.
#define FOOTHILL_SOFTMAX_FIELDS                                                   \
  FOOTHILL_FIELD(srcM) FOOTHILL_FIELD(srcK) FOOTHILL_FIELD(srcSize)               \
  FOOTHILL_FIELD(outMaxM) FOOTHILL_FIELD(outMaxK) FOOTHILL_FIELD(outMaxSize)      \
  FOOTHILL_FIELD(splitM) FOOTHILL_FIELD(splitK) FOOTHILL_FIELD(splitSize)         \
  FOOTHILL_FIELD(reduceM) FOOTHILL_FIELD(reduceK) FOOTHILL_FIELD(reduceSize)      \
  FOOTHILL_FIELD(rangeM) FOOTHILL_FIELD(tailM)                                    \
  FOOTHILL_FIELD(tailSplitSize) FOOTHILL_FIELD(tailReduceSize)
FOOTHILL_TILING(SoftMaxTiling, FOOTHILL_SOFTMAX_FIELDS)
FOOTHILL_TILING(LogSoftMaxTiling, FOOTHILL_SOFTMAX_FIELDS)

// Rows of hLength elements, of which the first originalHLength count.
#define FOOTHILL_NORM_FIELDS                                                      \
  FOOTHILL_FIELD(bLength) FOOTHILL_FIELD(sLength) FOOTHILL_FIELD(hLength)         \
  FOOTHILL_FIELD(originalHLength)
FOOTHILL_TILING(LayerNormTiling, FOOTHILL_NORM_FIELDS)
FOOTHILL_TILING(LayerNormGradTiling, FOOTHILL_NORM_FIELDS)
FOOTHILL_TILING(LayerNormGradBetaTiling, FOOTHILL_NORM_FIELDS)
FOOTHILL_TILING(RmsNormTiling, FOOTHILL_NORM_FIELDS)
FOOTHILL_TILING(DeepNormTiling, FOOTHILL_NORM_FIELDS)

FOOTHILL_TILING(LayerNormSeparateTiling, FOOTHILL_FIELD(aLength) FOOTHILL_FIELD(rLength))
FOOTHILL_TILING(BatchNormTiling,
                FOOTHILL_FIELD(originalBLength) FOOTHILL_FIELD(meanVarSize))
FOOTHILL_TILING(GroupNormTiling,
                FOOTHILL_FIELD(n) FOOTHILL_FIELD(c) FOOTHILL_FIELD(hw) FOOTHILL_FIELD(g))

FOOTHILL_TILING(TopkTiling,
                FOOTHILL_FIELD(outter) FOOTHILL_FIELD(inner) FOOTHILL_FIELD(k)
                FOOTHILL_FIELD(mode))

FOOTHILL_TILING(PadTiling,
                FOOTHILL_FIELD(srcHeight) FOOTHILL_FIELD(srcWidth) FOOTHILL_FIELD(srcOriWidth))
FOOTHILL_TILING(UnPadTiling, FOOTHILL_FIELD(srcHeight) FOOTHILL_FIELD(srcWidth))

FOOTHILL_TILING(ConfusionTransposeTiling,
                FOOTHILL_FIELD(transposeType) FOOTHILL_FIELD(batches) FOOTHILL_FIELD(heads)
                FOOTHILL_FIELD(rows) FOOTHILL_FIELD(columns))

// clang-format on

}  // namespace AscendC::tiling

#undef FOOTHILL_FIELD
#undef FOOTHILL_TILING
#undef FOOTHILL_SOFTMAX_FIELDS
#undef FOOTHILL_NORM_FIELDS

namespace foothill::detail {

// A routine is taken to work in float, on `copies` of each row, with two repeats to spare.
constexpr uint64_t scratch_for_row(uint64_t columns, uint64_t copies) {
  return (columns + 7) / 8 * 32 * copies + 512;
}

// For the host and for kernels. `reduced_size` is the size of a maximum or a sum.
template <class Tiling>
constexpr Tiling softmax_tiling(uint32_t rows, uint32_t columns, uint32_t type_size,
                                uint32_t reduced_size, uint32_t workspace_bytes) {
  const uint64_t row_bytes = scratch_for_row(columns, 1);
  uint32_t at_once = workspace_bytes / row_bytes;
  at_once = at_once >= rows ? rows : at_once >= 8 ? at_once / 8 * 8 : at_once > 0 ? at_once : 1;
  Tiling tiling;
  tiling.srcM = tiling.outMaxM = rows;
  tiling.srcK = tiling.splitK = columns;
  tiling.srcSize = rows * columns;
  tiling.outMaxK = tiling.reduceK = reduced_size > 0 ? 32 / reduced_size : 0;
  tiling.outMaxSize = rows * tiling.outMaxK;
  tiling.splitM = tiling.reduceM = at_once;
  tiling.splitSize = at_once * columns;
  tiling.reduceSize = at_once * tiling.reduceK;
  tiling.rangeM = at_once > 0 ? rows / at_once : 0;
  tiling.tailM = rows - tiling.rangeM * at_once;
  tiling.tailSplitSize = tiling.tailM * columns;
  tiling.tailReduceSize = tiling.tailM * tiling.reduceK;
  tiling.typeSize = type_size;
  tiling.tmpBytes = at_once * row_bytes < workspace_bytes ? at_once * row_bytes : workspace_bytes;
  return tiling;
}

}  // namespace foothill::detail
