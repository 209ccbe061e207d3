// Registers an operator's tiling and inference functions from outside its OpDef.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "exe_graph/runtime/infer_shape_range_context.h"
#include "exe_graph/runtime/tiling_context.h"
#include "foothill/detail/expected_names.h"
#include "foothill/detail/module.h"

namespace foothill::detail {

using TilingFunction = ge::graphStatus (*)(gert::TilingContext*);
using TilingParseFunction = ge::graphStatus (*)(gert::TilingParseContext*);
using InferShapeFunction = ge::graphStatus (*)(gert::InferShapeContext*);
using InferDataTypeFunction = ge::graphStatus (*)(gert::InferDataTypeContext*);
using InferShapeRangeFunction = ge::graphStatus (*)(gert::InferShapeRangeContext*);

struct CompileInfoType {
  void* (*make)() = nullptr;
  void (*destroy)(void*) = nullptr;
};

template <class T = void>
CompileInfoType compile_info_type() {
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return {[]() -> void* { return new T(); }, [](void* info) { delete static_cast<T*>(info); }};
  }
}

struct HostFunctions {
  TilingFunction tiling = nullptr;
  TilingParseFunction tiling_parse = nullptr;
  InferShapeFunction infer_shape = nullptr;
  InferDataTypeFunction infer_dtype = nullptr;
  CompileInfoType compile_info;
  // Positions of the inputs whose values tiling reads, and inference.
  std::vector<int32_t> read_by_tiling;
  std::vector<int32_t> read_by_inference;
};

}  // namespace foothill::detail

namespace gert {

class __attribute__((visibility("default"))) OpImplRegisterV2 {
 public:
  OpImplRegisterV2(const foothill::detail::Module& module, const char* type);

  OpImplRegisterV2& Tiling(foothill::detail::TilingFunction function);
  template <class CompileInfo>
  OpImplRegisterV2& TilingParse(foothill::detail::TilingParseFunction function) {
    return set_parse(function, foothill::detail::compile_info_type<CompileInfo>());
  }
  OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> positions);

  OpImplRegisterV2& InferShape(foothill::detail::InferShapeFunction function);
  OpImplRegisterV2& InferDataType(foothill::detail::InferDataTypeFunction function);
  OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> positions);
  // For graph mode.
  OpImplRegisterV2& InferShapeRange(foothill::detail::InferShapeRangeFunction /*function*/) {
    return *this;
  }

 private:
  OpImplRegisterV2& set_parse(foothill::detail::TilingParseFunction function,
                              foothill::detail::CompileInfoType type);

  foothill::detail::HostFunctions* functions_;
};

}  // namespace gert

#define FOOTHILL_IMPL_OP_NUMBERED(type, number)                                   \
  [[maybe_unused]] static const ::gert::OpImplRegisterV2 foothill_impl_##number = \
      ::gert::OpImplRegisterV2(::foothill::detail::this_module, type)
#define FOOTHILL_IMPL_OP(type, number) FOOTHILL_IMPL_OP_NUMBERED(type, number)

#define IMPL_OP(Type) FOOTHILL_IMPL_OP(#Type, __COUNTER__)
#define IMPL_OP_OPTILING(Type) FOOTHILL_IMPL_OP(#Type, __COUNTER__)
#define IMPL_OP_INFERSHAPE(Type) FOOTHILL_IMPL_OP(#Type, __COUNTER__)
