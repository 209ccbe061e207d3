// The shape that the tiling functions of the kernel routines take, and a tensor's description.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "graph/types.h"

namespace ge {

class Shape {
 public:
  Shape() = default;
  explicit Shape(std::vector<int64_t> dims) : dims_(std::move(dims)) {}

  // 0 for an unknown rank.
  size_t GetDimNum() const {
    return dims_.size() == 1 && dims_[0] == UNKNOWN_DIM_NUM ? 0 : dims_.size();
  }
  // 0 beyond the last axis.
  int64_t GetDim(size_t axis) const { return axis < dims_.size() ? dims_[axis] : 0; }
  std::vector<int64_t> GetDims() const { return dims_; }

  graphStatus SetDim(size_t axis, int64_t size) {
    if (axis >= dims_.size()) return GRAPH_FAILED;
    dims_[axis] = size;
    return GRAPH_SUCCESS;
  }

  // The number of elements. It is UNKNOWN_DIM if a size is unknown, and 0 with no axes or if it
  // overflows.
  int64_t GetShapeSize() const {
    int64_t count = dims_.empty() ? 0 : 1;
    for (const int64_t size : dims_) {
      if (size < 0) return UNKNOWN_DIM;
      if (__builtin_mul_overflow(count, size, &count)) return 0;
    }
    return count;
  }

 private:
  std::vector<int64_t> dims_;
};

class TensorDesc {
 public:
  TensorDesc() = default;
  explicit TensorDesc(Shape shape, Format format = FORMAT_ND, DataType dtype = DT_FLOAT)
      : shape_(std::move(shape)), format_(format), dtype_(dtype) {}

  Shape GetShape() const { return shape_; }
  Format GetFormat() const { return format_; }
  DataType GetDataType() const { return dtype_; }
  void SetShape(const Shape& shape) { shape_ = shape; }
  void SetFormat(Format format) { format_ = format; }
  void SetDataType(DataType dtype) { dtype_ = dtype; }

 private:
  Shape shape_;
  Format format_ = FORMAT_ND;
  DataType dtype_ = DT_FLOAT;
};

}  // namespace ge
