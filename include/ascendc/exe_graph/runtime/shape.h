#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace gert {

// Reading an axis beyond kMaxDimNum gives kInvalidDimValue, and writing one does nothing.
class Shape {
 public:
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = INT64_MIN;

  Shape() = default;
  Shape(const std::initializer_list<int64_t>& dims) {
    for (const int64_t dim : dims) AppendDim(dim);
  }

  size_t GetDimNum() const { return rank_; }
  bool IsScalar() const { return rank_ == 0; }
  int64_t GetDim(size_t axis) const { return axis < kMaxDimNum ? dims_[axis] : kInvalidDimValue; }

  // The number of elements, which is 1 for rank 0, or kInvalidDimValue if it overflows.
  int64_t GetShapeSize() const {
    int64_t size = 1;
    for (size_t axis = 0; axis < rank_; ++axis) {
      if (__builtin_mul_overflow(size, dims_[axis], &size)) return kInvalidDimValue;
    }
    return size;
  }

  void SetScalar() { rank_ = 0; }
  void SetDimNum(size_t rank) { rank_ = rank < kMaxDimNum ? rank : kMaxDimNum; }
  // Raises the rank to include the axis.
  void SetDim(size_t axis, int64_t size) {
    if (axis >= kMaxDimNum) return;
    dims_[axis] = size;
    if (axis >= rank_) rank_ = axis + 1;
  }
  Shape& AppendDim(int64_t size) {
    SetDim(rank_, size);
    return *this;
  }

  int64_t& operator[](size_t axis) { return dims_[axis < kMaxDimNum ? axis : kMaxDimNum]; }
  const int64_t& operator[](size_t axis) const {
    return axis < kMaxDimNum ? dims_[axis] : kInvalidDimValue;
  }

  bool operator==(const Shape& other) const {
    for (size_t axis = 0; axis < rank_; ++axis) {
      if (dims_[axis] != other.dims_[axis]) return false;
    }
    return rank_ == other.rank_;
  }
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  size_t rank_ = 0;
  int64_t dims_[kMaxDimNum + 1] = {};  // The last takes writes that are out of range.
};

// The two shapes are equal for every tensor that Foothill gives a tiling function.
class StorageShape {
 public:
  StorageShape() = default;
  StorageShape(const Shape& origin, const Shape& storage) : origin_(origin), storage_(storage) {}

  const Shape& GetOriginShape() const { return origin_; }
  const Shape& GetStorageShape() const { return storage_; }
  const Shape& GetShape() const { return origin_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }

  bool operator==(const StorageShape& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_;
  }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape origin_;
  Shape storage_;
};

}  // namespace gert
