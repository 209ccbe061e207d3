// The tensors of a DYNAMIC input or output, from the kernel's argument for it.
#pragma once

#include "ascendc/language/tensors.h"

namespace AscendC {

template <class T>
class TensorDesc {
 public:
  // GetDesc also copies the shape to this array, which must be long enough.
  void SetShapeAddr(uint64_t* shape) { copy_ = shape; }

  uint64_t GetDim() const { return rank_; }
  uint64_t GetIndex() const { return index_; }
  FOOTHILL_INLINE uint64_t GetShape(fhk::Whole axis) const {
    if (axis.value < 0 || axis.value >= rank_)
      fhk::fail_assertion("GetShape's axis is less than GetDim()");
    return shape_[axis.value];
  }

  T* GetDataPtr() const { return data_; }
  GlobalTensor<T> GetDataObj() const {
    uint64_t count = 1;
    for (int64_t i = 0; i < rank_; ++i) count *= shape_[i];
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_, count);
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  T* data_ = nullptr;
  const uint64_t* shape_ = nullptr;
  uint64_t* copy_ = nullptr;
  int64_t rank_ = 0;
  int64_t index_ = 0;
};

// The argument's words are the byte offset of the pointers, the count, each tensor's rank and
// shape, and then the pointers.
class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  explicit ListTensorDesc(void* list) { Init(list); }
  void Init(void* list) { words_ = static_cast<const uint64_t*>(list); }

  uint32_t GetSize() const { return words_[1]; }

  template <class T>
  FOOTHILL_INLINE T* GetDataPtr(fhk::Whole index) const {
    if (index.value < 0 || index.value >= GetSize()) {
      fhk::fail_assertion("the index in a ListTensorDesc is less than GetSize()");
    }
    return reinterpret_cast<T*>(words_[words_[0] / sizeof(uint64_t) + index.value]);
  }

  template <class T>
  FOOTHILL_INLINE void GetDesc(TensorDesc<T>& description, fhk::Whole index) const {
    description.data_ = GetDataPtr<T>(index);
    description.index_ = index.value;
    const uint64_t* rank = words_ + 2;
    for (int64_t i = 0; i < index.value; ++i) rank += 1 + *rank;
    description.rank_ = *rank;
    description.shape_ = rank + 1;
    if (description.copy_ != nullptr)
      __builtin_memcpy(description.copy_, rank + 1, *rank * sizeof(uint64_t));
  }

 private:
  const uint64_t* words_ = nullptr;
};

}  // namespace AscendC
