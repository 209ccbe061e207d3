// Descriptors as a hand-written front end sees them. A descriptor's pointer is a handle and not an
// address, so these types have no data and only work through pointers. No member throws: on a null
// or stale handle it gives a harmless value, and leaves a message for aclGetRecentErrMsg.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <tuple>
#include <vector>

#include "acl/acl.h"
#include "aclnn/aclnn_base.h"
#include "exe_graph/runtime/shape.h"
#include "graph/types.h"

#ifndef ACLNN_API
#define ACLNN_API __attribute__((visibility("default")))
#endif

#pragma GCC visibility push(default)
namespace op {

using DataType = ge::DataType;
using Format = ge::Format;
using Shape = gert::Shape;

template <class T, size_t kUsualSize = 8>
using FVector = std::vector<T>;
using ShapeVector = FVector<int64_t>;
using Strides = FVector<int64_t>;

constexpr DataType ToOpDataType(aclDataType dtype) {
  return dtype == ACL_DT_UNDEFINED ? ge::DT_UNDEFINED : static_cast<DataType>(dtype);
}
constexpr aclDataType ToAclDataType(DataType dtype) {
  return dtype == ge::DT_UNDEFINED ? ACL_DT_UNDEFINED : static_cast<aclDataType>(dtype);
}
constexpr Format ToOpFormat(aclFormat format) { return static_cast<Format>(format); }
constexpr aclFormat ToAclFormat(Format format) { return static_cast<aclFormat>(format); }

inline size_t TypeSize(DataType dtype) { return ge::GetSizeByDataType(dtype); }

template <class Types = std::initializer_list<DataType>>
bool CheckType(DataType dtype, const Types& supported) {
  return std::find(supported.begin(), supported.end(), dtype) != supported.end();
}
inline bool IsFloatingType(DataType dtype) {
  return CheckType(dtype, {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16, ge::DT_DOUBLE});
}
inline bool IsComplexType(DataType dtype) {
  return CheckType(dtype, {ge::DT_COMPLEX32, ge::DT_COMPLEX64, ge::DT_COMPLEX128});
}
inline bool IsIntegralType(DataType dtype, bool bool_counts = false) {
  return CheckType(dtype, {ge::DT_INT8, ge::DT_UINT8, ge::DT_INT16, ge::DT_UINT16, ge::DT_INT32,
                           ge::DT_UINT32, ge::DT_INT64, ge::DT_UINT64}) ||
         (bool_counts && dtype == ge::DT_BOOL);
}

// As torch.promote_types. DT_UNDEFINED for a pair that has no common type.
DataType PromoteType(DataType left, DataType right);

// As torch.can_cast.
bool CanCast(DataType from, DataType to);

// A tiled layout, such as FRACTAL_NZ, as opposed to a mere tag such as NCHW.
bool IsPrivateFormat(Format format);
bool IsContiguous(const aclTensor* tensor);

ShapeVector ToShapeVector(const Shape& shape);
void ToShape(const int64_t* dims, uint64_t count, Shape& shape);
inline void ToShape(const ShapeVector& dims, Shape& shape) {
  ToShape(dims.data(), dims.size(), shape);
}
// False if the two do not broadcast.
bool BroadcastInferShape(const Shape& left, const Shape& right, Shape& result);

ge::AscendString ToString(DataType dtype);
inline ge::AscendString ToString(aclDataType dtype) { return ToString(ToOpDataType(dtype)); }
ge::AscendString ToString(Format format);
ge::AscendString ToString(const Shape& shape);
ge::AscendString ToString(const std::vector<DataType>& dtypes);

}  // namespace op

namespace foothill::detail {

// Keeps a handle's type from being made or copied.
struct Handle {
  Handle() = delete;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
};

}  // namespace foothill::detail

// The view, storage and original formats are one. References last as long as the tensor.
struct aclTensor : foothill::detail::Handle {
  const op::Shape& GetViewShape() const;
  const op::Shape& GetOriginalShape() const { return GetViewShape(); }
  const op::Shape& GetStorageShape() const;
  const op::Strides& GetViewStrides() const;
  int64_t GetViewOffset() const;
  op::DataType GetDataType() const;
  op::Format GetViewFormat() const;
  op::Format GetStorageFormat() const { return GetViewFormat(); }
  op::Format GetOriginalFormat() const { return GetViewFormat(); }

  int64_t Numel() const { return GetViewShape().GetShapeSize(); }
  int64_t Size() const { return Numel(); }
  bool IsEmpty() const { return Numel() == 0; }

  // These change only the description. A new view shape gets contiguous strides.
  void SetViewShape(const op::Shape& shape);
  void SetOriginalShape(const op::Shape& shape) {
    if (shape != GetViewShape()) SetViewShape(shape);
  }
  void SetStorageShape(const op::Shape& shape);
  void SetViewStrides(const op::Strides& strides);
  void SetViewOffset(int64_t offset);
  void SetDataType(op::DataType dtype);
  void SetViewFormat(op::Format format);
  void SetStorageFormat(op::Format format) { SetViewFormat(format); }
  void SetOriginalFormat(op::Format format) { SetViewFormat(format); }
};

// Conversions are those of aclnnCast.
struct aclScalar : foothill::detail::Handle {
  op::DataType GetDataType() const;
  const void* GetData() const;

  float ToFloat() const { return to<float>(ACL_FLOAT); }
  double ToDouble() const { return to<double>(ACL_DOUBLE); }
  bool ToBool() const { return to<bool>(ACL_BOOL); }
  int8_t ToInt8() const { return to<int8_t>(ACL_INT8); }
  int16_t ToInt16() const { return to<int16_t>(ACL_INT16); }
  int32_t ToInt32() const { return to<int32_t>(ACL_INT32); }
  int64_t ToInt64() const { return to<int64_t>(ACL_INT64); }
  uint8_t ToUint8() const { return to<uint8_t>(ACL_UINT8); }
  uint16_t ToUint16() const { return to<uint16_t>(ACL_UINT16); }
  uint32_t ToUint32() const { return to<uint32_t>(ACL_UINT32); }
  uint64_t ToUint64() const { return to<uint64_t>(ACL_UINT64); }

 private:
  void convert(aclDataType dtype, void* result) const;
  template <class T>
  T to(aclDataType dtype) const {
    T result{};
    convert(dtype, &result);
    return result;
  }
};

struct aclIntArray : foothill::detail::Handle {
  uint64_t Size() const;
  const int64_t* GetData() const;
  const int64_t& operator[](uint64_t index) const;
};

struct aclFloatArray : foothill::detail::Handle {
  uint64_t Size() const;
  const float* GetData() const;
  const float& operator[](uint64_t index) const;
};

struct aclBoolArray : foothill::detail::Handle {
  uint64_t Size() const;
  bool operator[](uint64_t index) const;
};

struct aclTensorList : foothill::detail::Handle {
  uint64_t Size() const;
  const aclTensor* const* GetData() const;
  const aclTensor* operator[](uint64_t index) const;
};
#pragma GCC visibility pop
