// For graph mode, where only bounds on a shape may be known. A function that takes this context
// compiles, and is never called.
#pragma once

#include "exe_graph/runtime/infer_shape_context.h"

namespace gert {

template <class T>
class Range {
 public:
  Range() = default;
  explicit Range(T* both) : least_(both), most_(both) {}
  Range(T* least, T* most) : least_(least), most_(most) {}

  T* GetMin() const { return least_; }
  T* GetMax() const { return most_; }
  void SetMin(T* least) { least_ = least; }
  void SetMax(T* most) { most_ = most; }

 private:
  T* least_ = nullptr;
  T* most_ = nullptr;
};

class InferShapeRangeContext : public ExtendedKernelContext {
 public:
  InferShapeRangeContext() = delete;

  const Range<Shape>* GetInputShapeRange(size_t /*index*/) const { return nullptr; }
  const Range<Shape>* GetRequiredInputShapeRange(size_t /*position*/) const { return nullptr; }
  const Range<Shape>* GetOptionalInputShapeRange(size_t /*position*/) const { return nullptr; }
  const Range<Shape>* GetDynamicInputShapeRange(size_t /*position*/, size_t /*index*/) const {
    return nullptr;
  }
  Range<Shape>* GetOutputShapeRange(size_t /*index*/) { return nullptr; }
};

}  // namespace gert
