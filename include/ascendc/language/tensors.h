// Handles to global memory and to a core's own. Copying one copies no data.
#pragma once

#include "ascendc/language/simulator.h"

namespace foothill::kernel {

// The library's view of a tensor, kept out of the members that authors see.
struct Inside {
  template <class Tensor>
  FOOTHILL_INLINE static Place place(const Tensor& tensor) {
    return tensor.place();
  }
  template <class Tensor>
  FOOTHILL_INLINE static const Local& local(const Tensor& tensor) {
    return tensor.local_;
  }
  template <class Tensor>
  FOOTHILL_INLINE static Tensor make(const Local& local) {
    Tensor tensor;
    tensor.local_ = local;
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

template <class T>
class LocalTensor {
  using Whole = fhk::Whole;

 public:
  using PrimType = T;

  FOOTHILL_INLINE LocalTensor operator[](Whole offset) const {
    LocalTensor rest = *this;
    rest.local_.address += fhk::bytes_in<T>(offset);
    rest.local_.bytes -= fhk::bytes_in<T>(offset);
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
    return fhk::Inside::make<LocalTensor<U>>(local_);
  }

  FOOTHILL_INLINE uint32_t GetSize() const {
    return local_.bytes > 0 ? local_.bytes * 8 / fhk::kElementOf<T>.bits : 0;
  }
  FOOTHILL_INLINE void SetSize(Whole count) { local_.bytes = fhk::bytes_in<T>(count); }

  // The rules do not see what is done through this pointer.
  FOOTHILL_INLINE T* GetPhyAddr(Whole offset = 0) const {
    return static_cast<T*>(fhk::local_address(local_, fhk::bytes_in<T>(offset)));
  }

 private:
  friend struct fhk::Inside;

  FOOTHILL_INLINE fhk::Place place() const { return {fhk::kElementOf<T>, false, local_, {}}; }

  fhk::Local local_;
};

template <class T>
class GlobalTensor {
  using Whole = fhk::Whole;

 public:
  using PrimType = T;

  // `count` is only for GetSize. Accesses are held to the tensor or allocation that is there.
  FOOTHILL_INLINE void SetGlobalBuffer(const T* address, Whole count = 0) {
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

  // A hint about speed, which changes no value.
  FOOTHILL_INLINE void SetL2CacheHint(CacheMode /*mode*/) {}

 private:
  friend struct fhk::Inside;

  FOOTHILL_INLINE fhk::Place place() const {
    return {fhk::kElementOf<T>, true, {}, {base_, address_}};
  }

  T* base_ = nullptr;
  T* address_ = nullptr;
  int64_t count_ = 0;
};

// The tensors of a DYNAMIC input or output, from the kernel's argument for it.
class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  explicit ListTensorDesc(void* list) { Init(list); }
  void Init(void* list) { words_ = static_cast<const uint64_t*>(list); }

  uint32_t GetSize() const { return words_[1]; }

  template <class T>
  FOOTHILL_INLINE T* GetDataPtr(fhk::Whole index) const {
    if (index.value < 0 || index.value >= GetSize()) {
      fhk::fail_assertion("GetDataPtr's index is less than GetSize()");
    }
    return reinterpret_cast<T*>(words_[words_[0] / sizeof(uint64_t) + index.value]);
  }

 private:
  const uint64_t* words_ = nullptr;
};

}  // namespace AscendC

namespace foothill::kernel {

template <class Tensor>
FOOTHILL_INLINE Place place_of(const Tensor& tensor) {
  return Inside::place(tensor);
}

template <class T>
FOOTHILL_INLINE const Local& local_of(const AscendC::LocalTensor<T>& tensor) {
  return Inside::local(tensor);
}

template <class T>
FOOTHILL_INLINE Operand operand(const AscendC::LocalTensor<T>& tensor, Whole block_stride = 1,
                                Whole repeat_stride = 8) {
  return {kElementOf<T>, local_of(tensor), block_stride.value, repeat_stride.value};
}

}  // namespace foothill::kernel
