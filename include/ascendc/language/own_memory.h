// For kernels that lay out a core's memory themselves, with no TPipe or beside one.
#pragma once

#include "ascendc/language/tensors.h"

namespace AscendC {

// Places tensors one after another. It knows nothing of a TPipe's buffers, or of other allocators.
template <Hardware memory = Hardware::UB>
class LocalMemAllocator {
  static_assert(memory > Hardware::GM && memory < Hardware::MAX);
  static constexpr TPosition kPositions[] = {TPosition::GM, TPosition::VECCALC,  TPosition::A1,
                                             TPosition::A2, TPosition::B2,       TPosition::CO1,
                                             TPosition::C2, TPosition::C2PIPE2GM};
  static constexpr TPosition kPosition = kPositions[static_cast<int>(memory)];

 public:
  LocalMemAllocator() = default;
  explicit LocalMemAllocator(fhk::Whole address) : next_(address.value) {}

  template <TPosition position, class T>
  FOOTHILL_INLINE LocalTensor<T> Alloc(fhk::Whole count) {
    const int64_t address = next_;
    fhk::require_room(position, address, fhk::bytes_in<T>(count));
    next_ += (fhk::bytes_in<T>(count) + ONE_BLK_SIZE - 1) / ONE_BLK_SIZE * ONE_BLK_SIZE;
    return {position, address, count};
  }
  template <TPosition position, class T, uint32_t count>
  FOOTHILL_INLINE LocalTensor<T> Alloc() {
    return Alloc<position, T>(count);
  }
  template <class T>
  FOOTHILL_INLINE LocalTensor<T> Alloc(fhk::Whole count) {
    return Alloc<kPosition, T>(count);
  }
  template <class T, uint32_t count>
  FOOTHILL_INLINE LocalTensor<T> Alloc() {
    return Alloc<kPosition, T>(count);
  }

  uint32_t GetCurAddr() const { return next_; }

 private:
  int64_t next_ = 0;
};

// Gives all of the position's memory that lies after the TPipe's buffers.
template <class T, TPosition position>
FOOTHILL_INLINE bool PopStackBuffer(LocalTensor<T>& tensor) {
  tensor = fhk::Inside::make<LocalTensor<T>>(fhk::rest_of_memory(position));
  return tensor.GetSize() > 0;
}

// Turns the atomic mode off, and sets the vector mask as it is at a kernel's start.
template <class = void>
FOOTHILL_INLINE void InitSocState() {
  fhk::reset_modes();
}

}  // namespace AscendC
