// A local tensor's address as authors may see and set it, and the shape that a tensor may carry.
#pragma once

#include "ascendc/language/simulator.h"

namespace AscendC {

struct TBuffAddr {
  int64_t dataLen = 0;      // In bytes.
  uint64_t bufferAddr = 0;  // An offset in the position's memory, or a pointer into it.
  uint8_t logicPos = 0;     // A TPosition. With GM, which is 0, the tensor lies nowhere.

  // Where a tensor from a TPipe has its memory's start, its buffer and its lease. Not for authors.
  fhk::Local origin;
};

// Accesses to forbid, in the blocks of the Unified Buffer from startAddr to endAddr.
struct CheckLocalMemoryIAParam {
  int64_t enableBit = 0;  // Which of four ranges this sets.
  uint64_t startAddr = 0;
  uint64_t endAddr = 0;
  bool isScalarRead = false;
  bool isScalarWrite = false;
  bool isVectorRead = false;
  bool isVectorWrite = false;
  bool isMteRead = false;
  bool isMteWrite = false;
  bool isEnable = false;
};

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

struct ShapeInfo {
  static constexpr int kMostAxes = 8;

  ShapeInfo() = default;
  template <class Size>
  FOOTHILL_INLINE ShapeInfo(fhk::Whole rank, const Size* sizes, DataFormat format = DataFormat::ND)
      : ShapeInfo(rank, sizes, rank, sizes, format) {}
  template <class Size, class OriginalSize>
  FOOTHILL_INLINE ShapeInfo(fhk::Whole rank, const Size* sizes, fhk::Whole original_rank,
                            const OriginalSize* original_sizes, DataFormat format = DataFormat::ND)
      : shapeDim(rank.value), originalShapeDim(original_rank.value), dataFormat(format) {
    if (rank.value < 0 || rank.value > kMostAxes || original_rank.value < 0 ||
        original_rank.value > kMostAxes) {
      fhk::fail_assertion("a ShapeInfo has from 0 to 8 axes");
    }
    for (int i = 0; i < shapeDim; ++i) shape[i] = sizes[i];
    for (int i = 0; i < originalShapeDim; ++i) originalShape[i] = original_sizes[i];
  }

  uint8_t shapeDim = 0;
  uint8_t originalShapeDim = 0;
  DataFormat dataFormat = DataFormat::ND;
  uint32_t shape[kMostAxes] = {};
  uint32_t originalShape[kMostAxes] = {};
};

inline int GetShapeSize(const ShapeInfo& info) {
  int size = 1;
  for (int i = 0; i < info.shapeDim; ++i) size *= info.shape[i];
  return size;
}

}  // namespace AscendC

namespace foothill::kernel {

#pragma GCC visibility push(default)

// What a raw pointer means in the memory of a position. It is a pointer from GetPhyAddr or get_imm,
// or an offset that was cast to one. Nothing is reported until the result is used.
Local local_at(TPosition position, const void* pointer);
// A pointer to an offset in the Unified Buffer, through which the scalar unit may read and write.
uint64_t unified_buffer_pointer(int64_t offset);

void watch_local_memory(const AscendC::CheckLocalMemoryIAParam& rule);

AscendC::TBuffAddr address_of(const Local& tensor);
int32_t& user_tag_of(const char* call, const Local& tensor);

// It keeps ShapeInfo out of the library's symbols, so that the name can make way for an author's.
struct ShapeToKeep {
  const AscendC::ShapeInfo& shape;
};

// Tensors keep a number in place of a shape, so that they stay small. 0 is the empty shape.
int32_t keep_shape(ShapeToKeep given);
AscendC::ShapeInfo kept_shape(int32_t number);

#pragma GCC visibility pop

inline Local local_at(const AscendC::TBuffAddr& address) {
  Local local = address.origin;
  if (local.buffer <= 0 && address.logicPos != 0) {
    local = local_at(static_cast<TPosition>(address.logicPos),
                     reinterpret_cast<const void*>(address.bufferAddr));
  } else {
    local.address = static_cast<int64_t>(local.address + address.bufferAddr);
  }
  local.bytes = address.dataLen;
  return local;
}

}  // namespace foothill::kernel

FOOTHILL_INLINE uint64_t get_imm(fhk::Whole offset) {
  return fhk::unified_buffer_pointer(offset.value);
}
