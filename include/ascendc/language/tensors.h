// Handles to global memory and to a core's own. Copying one copies no data.
#pragma once

#include "ascendc/language/addresses.h"
#include "ascendc/language/auto_sync.h"
#include "ascendc/language/entry.h"

namespace foothill::kernel {

// The library's view of a tensor, kept out of the members that authors see.
struct Inside {
  template <class Tensor>
  FOOTHILL_INLINE static Place place(const Tensor& tensor) {
    return tensor.place();
  }
  template <class Tensor>
  FOOTHILL_INLINE static Local local(const Tensor& tensor) {
    return local_at(tensor.address_);
  }
  template <class Tensor>
  FOOTHILL_INLINE static Tensor make(const Local& local) {
    Tensor tensor;
    tensor.address_ = address_of(local);
    return tensor;
  }
};

template <class T>
constexpr int64_t bytes_in(Whole count) {
  // Unsigned, since a wild count must reach the rules and not overflow on the way.
  const auto elements = static_cast<uint64_t>(count.value);
  return kElementOf<T>.bits == 4 ? count.value / 2 : static_cast<int64_t>(elements * sizeof(T));
}

template <class T>
FOOTHILL_INLINE T value_at(const Place& tensor, Whole index) {
  std::remove_cv_t<T> value{};
  get_value(tensor, index.value, &value);
  return value;
}

}  // namespace foothill::kernel

namespace AscendC {

using TTagType = int32_t;
enum class CacheRwMode : uint8_t { READ = 1, WRITE, RW };

template <class T>
class LocalTensor {
  using Whole = fhk::Whole;

 public:
  using PrimType = T;

  LocalTensor() = default;
  // A tensor that the author places, `address` bytes into the position's memory.
  FOOTHILL_INLINE LocalTensor(TPosition position, Whole address, Whole count) {
    fhk::note_buffer_at(position);
    address_.logicPos = static_cast<uint8_t>(position);
    InitBuffer(address, count);
  }

  // With no position yet, both place the tensor in the Unified Buffer.
  FOOTHILL_INLINE void SetAddr(const TBuffAddr& address) {
    address_ = address;
    if (address_.logicPos == 0) address_.logicPos = static_cast<uint8_t>(TPosition::VECCALC);
  }
  FOOTHILL_INLINE void InitBuffer(Whole address, Whole count) {
    SetAddr({fhk::bytes_in<T>(count), static_cast<uint64_t>(address.value), address_.logicPos, {}});
  }
  template <class U>
  FOOTHILL_INLINE void SetAddrWithOffset(const LocalTensor<U>& other, Whole offset) {
    address_ = other[offset].address_;
  }

  // `dst = a + b` runs the call, and leaves the handle as it is (operators.h).
  template <class Pending, class = decltype(std::declval<Pending>().callee)>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator)
  FOOTHILL_INLINE void operator=(const Pending& call) const {
    call.run_into(*this);
  }

  FOOTHILL_INLINE LocalTensor operator[](Whole offset) const {
    LocalTensor rest = *this;
    rest.address_.bufferAddr += fhk::bytes_in<T>(offset);
    rest.address_.dataLen -= fhk::bytes_in<T>(offset);
    return rest;
  }

  FOOTHILL_INLINE T GetValue(Whole index) const { return fhk::value_at<T>(place(), index); }
  FOOTHILL_INLINE void SetValue(Whole index, fhk::Scalar<T> value) const {
    fhk::set_value(place(), index.value, &value.value);
  }
  FOOTHILL_INLINE T& operator()(Whole index) const {
    return *static_cast<T*>(fhk::element_address(place(), index.value));
  }

  template <class U>
  FOOTHILL_INLINE LocalTensor<U> ReinterpretCast() const {
    LocalTensor<U> other;
    other.address_ = address_;
    return other;
  }

  FOOTHILL_INLINE uint32_t GetSize() const {
    return int64_t{GetLength()} * 8 / fhk::kElementOf<T>.bits;
  }
  FOOTHILL_INLINE void SetSize(Whole count) { address_.dataLen = fhk::bytes_in<T>(count); }
  // These two count bytes.
  FOOTHILL_INLINE uint32_t GetLength() const { return address_.dataLen > 0 ? address_.dataLen : 0; }
  FOOTHILL_INLINE void SetBufferLen(Whole bytes) { address_.dataLen = bytes.value; }

  FOOTHILL_INLINE int32_t GetPosition() const { return address_.logicPos; }

  FOOTHILL_INLINE void SetShapeInfo(const ShapeInfo& shape) { shape_ = fhk::keep_shape({shape}); }
  FOOTHILL_INLINE ShapeInfo GetShapeInfo() const { return fhk::kept_shape(shape_); }

  // The tag belongs to the buffer, so it passes through a queue.
  FOOTHILL_INLINE void SetUserTag(Whole tag) const {
    fhk::user_tag_of("SetUserTag", fhk::local_at(address_)) = tag.value;
  }
  FOOTHILL_INLINE TTagType GetUserTag() const {
    return fhk::user_tag_of("GetUserTag", fhk::local_at(address_));
  }

  // The rules do not see what is done through this pointer.
  FOOTHILL_INLINE T* GetPhyAddr(Whole offset = 0) const {
    return static_cast<T*>(fhk::local_address(fhk::local_at(address_), fhk::bytes_in<T>(offset)));
  }

  TBuffAddr address_;

 private:
  friend struct fhk::Inside;

  FOOTHILL_INLINE fhk::Place place() const {
    return {fhk::kElementOf<T>, false, fhk::local_at(address_), {}};
  }

  int32_t shape_ = 0;
};

template <class T>
class GlobalTensor {
  using Whole = fhk::Whole;

 public:
  using PrimType = T;

  // `count` is only for GetSize. Accesses are held to the tensor or allocation that is there.
  FOOTHILL_INLINE void SetGlobalBuffer(const T* address, Whole count = 0) {
    fhk::tell_of_auto_sync();
    base_ = address_ = const_cast<T*>(address);
    count_ = count.value;
  }

  FOOTHILL_INLINE GlobalTensor operator[](Whole offset) const {
    GlobalTensor rest = *this;
    rest.address_ = GetPhyAddr(offset);
    rest.count_ -= offset.value;
    return rest;
  }

  FOOTHILL_INLINE T GetValue(Whole index) const { return fhk::value_at<T>(place(), index); }
  FOOTHILL_INLINE void SetValue(Whole index, fhk::Scalar<T> value) const {
    fhk::set_value(place(), index.value, &value.value);
  }
  FOOTHILL_INLINE T& operator()(Whole index) const {
    return *static_cast<T*>(fhk::element_address(place(), index.value));
  }

  // The rules do not see what is done through this pointer.
  FOOTHILL_INLINE T* GetPhyAddr(Whole offset = 0) const {
    return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(address_) + fhk::bytes_in<T>(offset));
  }

  FOOTHILL_INLINE uint64_t GetSize() const { return count_ > 0 ? count_ : 0; }

  template <class U>
  FOOTHILL_INLINE GlobalTensor<U> ReinterpretCast() const {
    GlobalTensor<U> other;
    other.base_ = reinterpret_cast<U*>(base_);
    other.address_ = reinterpret_cast<U*>(address_);
    other.count_ = count_ * fhk::kElementOf<T>.bits / fhk::kElementOf<U>.bits;
    return other;
  }

  FOOTHILL_INLINE void SetShapeInfo(const ShapeInfo& shape) { shape_ = fhk::keep_shape({shape}); }
  FOOTHILL_INLINE ShapeInfo GetShapeInfo() const { return fhk::kept_shape(shape_); }

  // A hint about speed, which changes no value.
  template <CacheRwMode = CacheRwMode::RW>
  FOOTHILL_INLINE void SetL2CacheHint(CacheMode /*mode*/) {}

 private:
  friend struct fhk::Inside;
  template <class>
  friend class GlobalTensor;

  FOOTHILL_INLINE fhk::Place place() const {
    return {fhk::kElementOf<T>, true, {}, {base_, address_}};
  }

  T* base_ = nullptr;
  T* address_ = nullptr;
  int64_t count_ = 0;
  int32_t shape_ = 0;
};

}  // namespace AscendC

namespace foothill::kernel {

template <class Tensor>
FOOTHILL_INLINE Place place_of(const Tensor& tensor) {
  return Inside::place(tensor);
}

template <class T>
FOOTHILL_INLINE Local local_of(const AscendC::LocalTensor<T>& tensor) {
  return Inside::local(tensor);
}

// For the built-ins, which take raw pointers.
template <class T>
FOOTHILL_INLINE AscendC::LocalTensor<T> tensor_at(TPosition position, const T* pointer) {
  return {position, reinterpret_cast<uintptr_t>(pointer), 0};
}
template <class T>
FOOTHILL_INLINE AscendC::GlobalTensor<T> global_at(const T* pointer) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(pointer);
  return tensor;
}

template <class T>
FOOTHILL_INLINE Operand operand(const AscendC::LocalTensor<T>& tensor, Whole block_stride = 1,
                                Whole repeat_stride = 8) {
  return {kElementOf<T>, local_of(tensor), block_stride.value, repeat_stride.value};
}

}  // namespace foothill::kernel
