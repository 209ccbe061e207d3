// TCubeTiling. One type serves as the kernel's plain struct and as the host's set_/get_ class.
#pragma once

#include <cstddef>
#include <cstdint>

namespace AscendC::tiling {

#define FOOTHILL_CUBE_FIELD(name)                  \
  int32_t name = 0;                                \
  void set_##name(int32_t value) { name = value; } \
  int32_t get_##name() const { return name; }

struct alignas(8) TCubeTiling {
  FOOTHILL_CUBE_FIELD(usedCoreNum)
  FOOTHILL_CUBE_FIELD(M)
  FOOTHILL_CUBE_FIELD(N)
  FOOTHILL_CUBE_FIELD(Ka)
  FOOTHILL_CUBE_FIELD(Kb)
  FOOTHILL_CUBE_FIELD(singleCoreM)
  FOOTHILL_CUBE_FIELD(singleCoreN)
  FOOTHILL_CUBE_FIELD(singleCoreK)
  FOOTHILL_CUBE_FIELD(baseM)
  FOOTHILL_CUBE_FIELD(baseN)
  FOOTHILL_CUBE_FIELD(baseK)
  FOOTHILL_CUBE_FIELD(depthA1)
  FOOTHILL_CUBE_FIELD(depthB1)
  FOOTHILL_CUBE_FIELD(stepM)
  FOOTHILL_CUBE_FIELD(stepN)
  FOOTHILL_CUBE_FIELD(isBias)
  FOOTHILL_CUBE_FIELD(transLength)
  FOOTHILL_CUBE_FIELD(iterateOrder)  // 0: Iterate goes down M first. 1: along N first.
  FOOTHILL_CUBE_FIELD(shareMode)
  FOOTHILL_CUBE_FIELD(shareL1Size)
  FOOTHILL_CUBE_FIELD(shareL0CSize)
  FOOTHILL_CUBE_FIELD(shareUbSize)
  FOOTHILL_CUBE_FIELD(stepKa)
  FOOTHILL_CUBE_FIELD(stepKb)
  FOOTHILL_CUBE_FIELD(dbL0A)
  FOOTHILL_CUBE_FIELD(dbL0B)
  FOOTHILL_CUBE_FIELD(dbL0C)
  FOOTHILL_CUBE_FIELD(batchM)
  FOOTHILL_CUBE_FIELD(batchN)
  FOOTHILL_CUBE_FIELD(singleBatchM)
  FOOTHILL_CUBE_FIELD(singleBatchN)
  FOOTHILL_CUBE_FIELD(depthAL1CacheUB)
  FOOTHILL_CUBE_FIELD(depthBL1CacheUB)
  FOOTHILL_CUBE_FIELD(ALayoutInfoB)
  FOOTHILL_CUBE_FIELD(ALayoutInfoS)
  FOOTHILL_CUBE_FIELD(ALayoutInfoN)
  FOOTHILL_CUBE_FIELD(ALayoutInfoG)
  FOOTHILL_CUBE_FIELD(ALayoutInfoD)
  FOOTHILL_CUBE_FIELD(BLayoutInfoB)
  FOOTHILL_CUBE_FIELD(BLayoutInfoS)
  FOOTHILL_CUBE_FIELD(BLayoutInfoN)
  FOOTHILL_CUBE_FIELD(BLayoutInfoG)
  FOOTHILL_CUBE_FIELD(BLayoutInfoD)
  FOOTHILL_CUBE_FIELD(CLayoutInfoB)
  FOOTHILL_CUBE_FIELD(CLayoutInfoS1)
  FOOTHILL_CUBE_FIELD(CLayoutInfoN)
  FOOTHILL_CUBE_FIELD(CLayoutInfoG)
  FOOTHILL_CUBE_FIELD(CLayoutInfoS2)
  FOOTHILL_CUBE_FIELD(BatchNum)
  int32_t reserved = 0;

  static constexpr size_t GetDataSize() { return sizeof(TCubeTiling); }
  // For the host. Fails if `capacity` is too small.
  __attribute__((visibility("default"))) void SaveToBuffer(void* data, size_t capacity) const;
};

#undef FOOTHILL_CUBE_FIELD

}  // namespace AscendC::tiling

using AscendC::tiling::TCubeTiling;  // NOLINT(misc-unused-using-decls)
