// Stock inference functions, and text for messages.
#pragma once

#include <string>

#include "exe_graph/runtime/infer_shape_context.h"

#pragma GCC visibility push(default)
namespace Ops::Base {

// Every output has the first input's shape.
ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context);
// Every output has the shape that all inputs broadcast to.
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context);

inline bool IsUnknownRank(const gert::Shape& shape) {
  return shape == gert::Shape{ge::UNKNOWN_DIM_NUM};
}
inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownShape(const gert::Shape& shape) {
  for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
    if (shape[axis] == ge::UNKNOWN_DIM) return true;
  }
  return false;
}
inline void SetUnknownShape(int64_t rank, gert::Shape& shape) {
  shape.SetDimNum(static_cast<size_t>(rank));
  for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) shape[axis] = ge::UNKNOWN_DIM;
}

std::string ToString(const gert::Shape& shape);  // "[2, 3]"
inline std::string ToString(ge::DataType dtype) {
  return ge::TypeUtils::DataTypeToSerialString(dtype);
}
inline std::string ToString(ge::Format format) {
  return ge::TypeUtils::FormatToSerialString(format);
}

}  // namespace Ops::Base
#pragma GCC visibility pop
