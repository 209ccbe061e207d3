// What inference functions are given.
//
// A plain index counts the tensors that are present. The Required, Optional and Dynamic forms take
// a position in the OpDef. What is absent or out of range is null, or DT_UNDEFINED.
#pragma once

#include "exe_graph/runtime/tensor.h"

namespace foothill::detail {
struct Node;
}

#pragma GCC visibility push(default)
namespace gert {

class AnchorInstanceInfo {
 public:
  AnchorInstanceInfo(size_t start, size_t count) : start_(start), count_(count) {}
  size_t GetInstanceStart() const { return start_; }
  size_t GetInstanceNum() const { return count_; }

 private:
  size_t start_;
  size_t count_;
};

// What every context has.
class ExtendedKernelContext {
 public:
  explicit ExtendedKernelContext(foothill::detail::Node& node) : node_(&node) {}

  const char* GetNodeType() const;
  const char* GetNodeName() const { return GetNodeType(); }
  const RuntimeAttrs* GetAttrs() const;

  size_t GetComputeNodeInputNum() const;
  size_t GetComputeNodeOutputNum() const;
  const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t position) const;
  const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t position) const;

  const Tensor* GetInputTensor(size_t index) const;
  const Tensor* GetDynamicInputTensor(size_t position, size_t index) const;
  const Tensor* GetRequiredInputTensor(size_t position) const {
    return GetDynamicInputTensor(position, 0);
  }
  const Tensor* GetOptionalInputTensor(size_t position) const {
    return GetDynamicInputTensor(position, 0);
  }

  const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return GetInputTensor(index); }
  const CompileTimeTensorDesc* GetDynamicInputDesc(size_t position, size_t index) const {
    return GetDynamicInputTensor(position, index);
  }
  const CompileTimeTensorDesc* GetRequiredInputDesc(size_t position) const {
    return GetDynamicInputTensor(position, 0);
  }
  const CompileTimeTensorDesc* GetOptionalInputDesc(size_t position) const {
    return GetDynamicInputTensor(position, 0);
  }
  const CompileTimeTensorDesc* GetOutputDesc(size_t index) const;

 protected:
  foothill::detail::Node* node_;
};

class InferShapeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  const Shape* GetInputShape(size_t index) const { return shape_of(GetInputTensor(index)); }
  const Shape* GetDynamicInputShape(size_t position, size_t index) const {
    return shape_of(GetDynamicInputTensor(position, index));
  }
  const Shape* GetRequiredInputShape(size_t position) const {
    return GetDynamicInputShape(position, 0);
  }
  const Shape* GetOptionalInputShape(size_t position) const {
    return GetDynamicInputShape(position, 0);
  }

  // It starts with rank 0.
  Shape* GetOutputShape(size_t index);

 private:
  static const Shape* shape_of(const Tensor* tensor) {
    return tensor != nullptr ? &tensor->GetOriginShape() : nullptr;
  }
};

class InferDataTypeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  ge::DataType GetInputDataType(size_t index) const { return dtype_of(GetInputTensor(index)); }
  ge::DataType GetDynamicInputDataType(size_t position, size_t index) const {
    return dtype_of(GetDynamicInputTensor(position, index));
  }
  ge::DataType GetRequiredInputDataType(size_t position) const {
    return GetDynamicInputDataType(position, 0);
  }
  ge::DataType GetOptionalInputDataType(size_t position) const {
    return GetDynamicInputDataType(position, 0);
  }

  // What has been set, or else what the caller's output has.
  ge::DataType GetOutputDataType(size_t index) const;
  ge::graphStatus SetOutputDataType(size_t index, ge::DataType dtype);

 private:
  static ge::DataType dtype_of(const Tensor* tensor) {
    return tensor != nullptr ? tensor->GetDataType() : ge::DT_UNDEFINED;
  }
};

}  // namespace gert
#pragma GCC visibility pop
