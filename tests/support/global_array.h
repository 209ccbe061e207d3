#pragma once

#include <algorithm>
#include <vector>

#include "tikicpulib.h"

namespace foothill::test {

using Numbers = std::vector<double>;

// Global memory, zeroed or with given values.
template <class T>
class GlobalArray {
 public:
  explicit GlobalArray(size_t count)
      : count_(count), data_(static_cast<T*>(AscendC::GmAlloc(count * sizeof(T)))) {}
  explicit GlobalArray(const Numbers& values) : GlobalArray(values.size()) {
    std::transform(values.begin(), values.end(), data_,
                   [](double value) { return static_cast<T>(value); });
  }
  ~GlobalArray() { AscendC::GmFree(data_); }
  GlobalArray(const GlobalArray&) = delete;
  GlobalArray& operator=(const GlobalArray&) = delete;

  T* data() const { return data_; }
  Numbers values() const { return {data_, data_ + count_}; }

  AscendC::GlobalTensor<T> tensor() const {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_, count_);
    return tensor;
  }

 private:
  size_t count_;
  T* data_;
};

}  // namespace foothill::test
