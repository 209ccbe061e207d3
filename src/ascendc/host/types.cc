// The helpers for dtypes, formats and shapes, under each of the names that they have.
#include <algorithm>

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "base/error.h"
#include "host_api/tiling/template_argument.h"

#include "opdev/common_types.h"
#include "util/shape_util.h"

namespace ge {
namespace {

struct GraphOnlyType {
  DataType dtype;
  const char* name;
  int bits;  // 0 if it has no fixed size.
};

constexpr GraphOnlyType kGraphOnlyTypes[] = {{DT_DUAL_SUB_INT8, "DT_DUAL_SUB_INT8", 8},
                                             {DT_DUAL_SUB_UINT8, "DT_DUAL_SUB_UINT8", 8},
                                             {DT_QINT8, "DT_QINT8", 8},
                                             {DT_QINT16, "DT_QINT16", 16},
                                             {DT_QINT32, "DT_QINT32", 32},
                                             {DT_QUINT8, "DT_QUINT8", 8},
                                             {DT_QUINT16, "DT_QUINT16", 16},
                                             {DT_RESOURCE, "DT_RESOURCE", 0},
                                             {DT_STRING_REF, "DT_STRING_REF", 0},
                                             {DT_DUAL, "DT_DUAL", 0},
                                             {DT_VARIANT, "DT_VARIANT", 0},
                                             {DT_UNDEFINED, "DT_UNDEFINED", 0},
                                             {DT_INT2, "DT_INT2", 2},
                                             {DT_UINT2, "DT_UINT2", 2}};

const GraphOnlyType* graph_only(DataType dtype) {
  const GraphOnlyType* found = std::ranges::find(kGraphOnlyTypes, dtype, &GraphOnlyType::dtype);
  return found != std::end(kGraphOnlyTypes) ? found : nullptr;
}

int bits_in(DataType dtype) {
  const GraphOnlyType* type = graph_only(dtype);
  return type != nullptr ? type->bits : foothill::bits_of(op::ToAclDataType(dtype));
}

}  // namespace

int GetSizeByDataType(DataType dtype) {
  const int bits = bits_in(dtype);
  if (bits == 0) return -1;
  return bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

int64_t GetSizeInBytes(int64_t count, DataType dtype) {
  int64_t bits = bits_in(dtype);
  if (bits == 0 || count < 0 || __builtin_mul_overflow(bits, count, &bits)) return -1;
  return foothill::ceil_div<int64_t>(bits, 8);
}

std::string TypeUtils::DataTypeToSerialString(DataType dtype) {
  const GraphOnlyType* type = graph_only(dtype);
  return type != nullptr ? type->name : "DT_" + foothill::name_of(op::ToAclDataType(dtype));
}

std::string TypeUtils::FormatToSerialString(Format format) {
  return foothill::name_of(op::ToAclFormat(format));
}

bool TypeUtils::GetDataTypeLength(DataType dtype, uint32_t& bytes) {
  const int size = GetSizeByDataType(dtype);
  if (size < 0 || size > kDataTypeSizeBitOffset) return false;
  bytes = size;
  return true;
}

}  // namespace ge

namespace op {
namespace {

// The narrowest type that holds both, which differ and are of one kind.
DataType promote_within_kind(DataType left, DataType right) {
  const int left_size = ge::GetSizeByDataType(left);
  const int right_size = ge::GetSizeByDataType(right);
  if (left_size != right_size) return left_size > right_size ? left : right;
  return left_size == 1 ? ge::DT_INT16 : ge::DT_FLOAT;  // INT8 with UINT8, FLOAT16 with BF16.
}

// 0 for the types that promote with no other.
int kind_of(DataType dtype) {
  if (dtype == ge::DT_BOOL) return 1;
  if (CheckType(dtype, {ge::DT_INT8, ge::DT_UINT8, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64})) {
    return 2;
  }
  return IsFloatingType(dtype) ? 3 : IsComplexType(dtype) ? 4 : 0;
}

}  // namespace

DataType PromoteType(DataType left, DataType right) {
  if (left == right) return left;
  if (kind_of(left) < kind_of(right)) std::swap(left, right);
  if (kind_of(right) == 0) {
    return IsFloatingType(left) && IsIntegralType(right) ? left : ge::DT_UNDEFINED;
  }
  if (kind_of(left) == kind_of(right)) return promote_within_kind(left, right);
  if (IsComplexType(left) && IsFloatingType(right) && right != ge::DT_FLOAT16) {
    return PromoteType(left, right == ge::DT_DOUBLE ? ge::DT_COMPLEX128 : ge::DT_COMPLEX64);
  }
  return left;
}

bool CanCast(DataType from, DataType to) {
  const auto rank = [](DataType dtype) { return IsIntegralType(dtype) ? 2 : kind_of(dtype); };
  return from == to || (rank(from) > 0 && rank(from) <= rank(to));
}

bool IsPrivateFormat(Format format) {
  constexpr foothill::EnumSet<Format> kPlain = {ge::FORMAT_ND,    ge::FORMAT_NC,   ge::FORMAT_NCL,
                                                ge::FORMAT_NCHW,  ge::FORMAT_NHWC, ge::FORMAT_HWCN,
                                                ge::FORMAT_NCDHW, ge::FORMAT_NDHWC};
  return !kPlain.contains(format);
}

ShapeVector ToShapeVector(const Shape& shape) { return {&shape[0], &shape[0] + shape.GetDimNum()}; }

void ToShape(const int64_t* dims, uint64_t count, Shape& shape) {
  shape.SetScalar();
  for (uint64_t axis = 0; axis < count; ++axis) shape.AppendDim(dims[axis]);
}

bool BroadcastInferShape(const Shape& left, const Shape& right, Shape& result) {
  const bool left_is_longer = left.GetDimNum() >= right.GetDimNum();
  Shape longer = left_is_longer ? left : right;
  const Shape& shorter = left_is_longer ? right : left;
  for (size_t axis = 0; axis < shorter.GetDimNum(); ++axis) {
    int64_t& size = longer[longer.GetDimNum() - shorter.GetDimNum() + axis];
    if (size == 1) size = shorter[axis];
    if (size != shorter[axis] && shorter[axis] != 1) return false;
  }
  result = longer;
  return true;
}

ge::AscendString ToString(DataType dtype) { return Ops::Base::ToString(dtype).c_str(); }

ge::AscendString ToString(Format format) { return Ops::Base::ToString(format).c_str(); }

ge::AscendString ToString(const Shape& shape) { return Ops::Base::ToString(shape).c_str(); }

ge::AscendString ToString(const std::vector<DataType>& dtypes) {
  std::vector<std::string> names(dtypes.size());
  std::ranges::transform(dtypes, names.begin(), ge::TypeUtils::DataTypeToSerialString);
  return ("[" + foothill::join(names) + "]").c_str();
}

}  // namespace op

namespace Ops::Base {
namespace {

ge::graphStatus give_outputs(gert::InferShapeContext* context, const gert::Shape& shape) {
  for (size_t index = 0; index < context->GetComputeNodeOutputNum(); ++index) {
    *context->GetOutputShape(index) = shape;
  }
  return ge::GRAPH_SUCCESS;
}

}  // namespace

std::string ToString(const gert::Shape& shape) {
  return foothill::list_text(op::ToShapeVector(shape));
}

ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
  if (context->GetInputShape(0) == nullptr) foothill::refuse("InferShape4Elewise needs an input");
  return give_outputs(context, *context->GetInputShape(0));
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
  gert::Shape shape;
  for (size_t index = 0; index < context->GetComputeNodeInputNum(); ++index) {
    const gert::Shape& next = *context->GetInputShape(index);
    if (!op::BroadcastInferShape(shape, next, shape)) {
      foothill::refuse("the shapes {} and {} do not broadcast", ToString(shape), ToString(next));
    }
  }
  return give_outputs(context, shape);
}

}  // namespace Ops::Base

namespace foothill::detail {

void template_value_is_not_declared(const TemplateField& field, int64_t value) {
  if (field.index_of(value) >= 0) {
    refuse("the template argument {} is {}, which does not fit its {} bits of the tiling key",
           field.name, value, field.bits);
  }
  std::vector<int64_t> declared;
  while (field.value(std::ssize(declared)) >= 0) {
    declared.push_back(field.value(std::ssize(declared)));
  }
  refuse("the template argument {} is {}, but ASCENDC_TPL_ARGS_DECL declares {}", field.name, value,
         list_text(declared));
}

void template_values_are_not_one_per_field(size_t values, size_t fields) {
  refuse("{} template arguments are given, but ASCENDC_TPL_ARGS_DECL declares {}", values, fields);
}

}  // namespace foothill::detail
