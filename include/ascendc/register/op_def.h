// The builder of an operator's definition. It only records: `foothill build-op` checks the result.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "foothill/detail/attribute.h"
#include "register/op_impl_registry.h"

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC };
enum class FollowType { ALL, DTYPE, FORMAT };
enum class DependScope { ALL, TILING };

}  // namespace ops

namespace foothill::detail {

struct TensorSpec {
  enum class Strided { kUnstated, kMadeContiguous, kPassedAsItIs };

  std::string name;
  Place place;
  ops::Option option = ops::REQUIRED;
  std::vector<ge::DataType> dtypes;
  std::vector<ge::Format> formats;
  bool dtypes_combine_freely = false;
  bool formats_combine_freely = false;
  std::string dtype_leader;  // The tensor that it follows.
  std::string format_leader;
  Strided strided = Strided::kUnstated;
  bool is_value_dependent = false;
  bool is_scalar = false;
  std::optional<int64_t> initial_value;
};

struct AttributeSpec {
  std::string name;
  Place place;
  bool is_required = true;
  Attribute::Kind kind = Attribute::Kind::kAbsent;
  Attribute default_value;
};

// The entry of this name, which is added if it is new.
template <class Builder>
Builder& entry_named(std::deque<Builder>& entries, const char* name, Place place) {
  for (Builder& entry : entries) {
    if (entry.spec.name == name) return entry;
  }
  Builder& entry = entries.emplace_back();
  entry.spec.name = name;
  entry.spec.place = place;
  return entry;
}

}  // namespace foothill::detail

namespace ops {

class OpParamDef {
  using Spec = foothill::detail::TensorSpec;

 public:
  OpParamDef& ParamType(Option option) { return set(spec.option, option); }

  // Entry i of every tensor's list is one legal combination.
  OpParamDef& DataType(std::vector<ge::DataType> dtypes) {
    return set(spec.dtypes, std::move(dtypes));
  }
  OpParamDef& Format(std::vector<ge::Format> formats) {
    return set(spec.formats, std::move(formats));
  }
  // Each entry goes with every combination of the other tensors.
  OpParamDef& DataTypeList(std::vector<ge::DataType> dtypes) {
    return DataType(std::move(dtypes)).set(spec.dtypes_combine_freely, true);
  }
  OpParamDef& FormatList(std::vector<ge::Format> formats) {
    return Format(std::move(formats)).set(spec.formats_combine_freely, true);
  }
  OpParamDef& Follow(const char* leader, FollowType what = FollowType::ALL) {
    if (what != FollowType::FORMAT) spec.dtype_leader = leader;
    if (what != FollowType::DTYPE) spec.format_leader = leader;
    return *this;
  }
  // For graph mode, where shapes may be unknown.
  OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>& /*formats*/) { return *this; }
  // For the vendor's generated documentation.
  OpParamDef& Comment(const char* /*text*/) { return *this; }

  OpParamDef& AutoContiguous() { return set(spec.strided, Spec::Strided::kMadeContiguous); }
  OpParamDef& IgnoreContiguous() { return set(spec.strided, Spec::Strided::kPassedAsItIs); }
  // The caller gives the values on the host, as an array, so tiling and inference can read them.
  OpParamDef& ValueDepend(Option option, DependScope /*scope*/ = DependScope::ALL) {
    return set(spec.is_value_dependent, option != IGNORE);
  }
  // The caller gives an aclScalar.
  OpParamDef& Scalar() { return set(spec.is_scalar, true); }
  // The output is filled with this before the kernel runs.
  OpParamDef& InitValue(int64_t value) { return set(spec.initial_value, value); }

  Spec spec;

 private:
  template <class Field, class Value>
  OpParamDef& set(Field& field, Value value) {
    field = std::move(value);
    return *this;
  }
};

class OpAttrDef {
  using Value = foothill::detail::Attribute;
  using Kind = Value::Kind;

 public:
  OpAttrDef& AttrType(Option option) {
    spec.is_required = option == REQUIRED;
    return *this;
  }

  OpAttrDef& Comment(const char* /*text*/) { return *this; }

  OpAttrDef& Int() { return set(Kind::kInt); }
  OpAttrDef& Int(int64_t value) { return set(Kind::kInt, value); }
  OpAttrDef& Float() { return set(Kind::kFloat); }
  OpAttrDef& Float(float value) { return set(Kind::kFloat, value); }
  OpAttrDef& Bool() { return set(Kind::kBool); }
  OpAttrDef& Bool(bool value) { return set(Kind::kBool, value); }
  OpAttrDef& String() { return set(Kind::kString); }
  OpAttrDef& String(const char* value) { return set(Kind::kString, value); }
  OpAttrDef& ListInt() { return set(Kind::kListInt); }
  OpAttrDef& ListInt(const std::vector<int64_t>& values) { return set(Kind::kListInt, values); }
  OpAttrDef& ListFloat() { return set(Kind::kListFloat); }
  OpAttrDef& ListFloat(const std::vector<float>& values) { return set(Kind::kListFloat, values); }
  OpAttrDef& ListBool() { return set(Kind::kListBool); }
  OpAttrDef& ListBool(const std::vector<bool>& values) { return set(Kind::kListBool, values); }
  OpAttrDef& ListListInt() { return set(Kind::kListListInt); }
  OpAttrDef& ListListInt(const std::vector<std::vector<int64_t>>& values) {
    return set(Kind::kListListInt, values);
  }

  foothill::detail::AttributeSpec spec;

 private:
  OpAttrDef& set(Kind kind, Value default_value = {}) {
    spec.kind = kind;
    spec.default_value = std::move(default_value);
    return *this;
  }
};

}  // namespace ops

namespace foothill::detail {

// Both an OpDef and its configuration for a chip have these.
struct TensorLists {
  ops::OpParamDef& Input(const char* name, Place place = Place::here()) {
    return entry_named(input_list, name, place);
  }
  ops::OpParamDef& Output(const char* name, Place place = Place::here()) {
    return entry_named(output_list, name, place);
  }

  std::deque<ops::OpParamDef> input_list;
  std::deque<ops::OpParamDef> output_list;
};

}  // namespace foothill::detail

namespace ops {

// Its tensors replace the OpDef's of the same names.
class OpAICoreConfig : public foothill::detail::TensorLists {
 public:
  OpAICoreConfig() = default;
  explicit OpAICoreConfig(const char* /*soc_whose_flags_to_take*/) {}

  // These steer the graph compiler. A call through aclnn does not depend on them.
  OpAICoreConfig& AsyncFlag(bool /*on*/) { return *this; }
  OpAICoreConfig& DynamicCompileStaticFlag(bool /*on*/) { return *this; }
  OpAICoreConfig& DynamicFormatFlag(bool /*on*/) { return *this; }
  OpAICoreConfig& DynamicRankSupportFlag(bool /*on*/) { return *this; }
  OpAICoreConfig& DynamicShapeSupportFlag(bool /*on*/) { return *this; }
  OpAICoreConfig& NeedCheckSupportFlag(bool /*on*/) { return *this; }
  OpAICoreConfig& PrecisionReduceFlag(bool /*on*/) { return *this; }
  OpAICoreConfig& RangeLimitValue(const char* /*limit*/) { return *this; }

  // "opFile.value" names the kernel's file, and "opInterface.value" its entry.
  OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) {
    extensions.emplace_back(key, value);
    return *this;
  }

  std::vector<std::pair<std::string, std::string>> extensions;
};

class OpAICoreDef {
  using GraphQuery = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);

 public:
  OpAICoreDef& SetTiling(foothill::detail::TilingFunction function) {
    functions.tiling = function;
    return *this;
  }
  OpAICoreDef& SetTilingParse(foothill::detail::TilingParseFunction function) {
    functions.tiling_parse = function;
    return *this;
  }
  // For graph mode.
  OpAICoreDef& SetCheckSupport(GraphQuery /*function*/) { return *this; }
  OpAICoreDef& SetCheckSupport(int32_t (* /*older_function*/)(const ge::Operator&,
                                                              ge::AscendString&)) {
    return *this;
  }
  OpAICoreDef& SetOpSelectFormat(GraphQuery /*function*/) { return *this; }
  OpAICoreDef& SetOpSupportInfo(GraphQuery /*function*/) { return *this; }
  OpAICoreDef& SetOpSpecInfo(GraphQuery /*function*/) { return *this; }

  OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config = {}) {
    configs.emplace_back(soc, config);
    return *this;
  }

  foothill::detail::HostFunctions functions;
  std::vector<std::pair<std::string, OpAICoreConfig>> configs;
};

class OpDef : public foothill::detail::TensorLists {
  using Place = foothill::detail::Place;

 public:
  explicit OpDef(const char* /*type*/) {}

  OpAttrDef& Attr(const char* name, Place place = Place::here()) {
    return foothill::detail::entry_named(attribute_list, name, place);
  }
  OpDef& SetInferShape(foothill::detail::InferShapeFunction function) {
    ai_core.functions.infer_shape = function;
    return *this;
  }
  OpDef& SetInferDataType(foothill::detail::InferDataTypeFunction function) {
    ai_core.functions.infer_dtype = function;
    return *this;
  }
  // For graph mode.
  OpDef& SetInferShapeRange(foothill::detail::InferShapeRangeFunction /*function*/) {
    return *this;
  }
  OpAICoreDef& AICore() { return ai_core; }

  std::deque<OpAttrDef> attribute_list;
  OpAICoreDef ai_core;
};

}  // namespace ops

namespace foothill::detail {

// `define` is only called once the module's version is known to be ours.
__attribute__((visibility("default"))) bool add_operator(const Module& module, const char* type,
                                                         ops::OpDef (*define)(const char* type),
                                                         CompileInfoType compile_info,
                                                         Place place = Place::here());

}  // namespace foothill::detail

// OP_ADD(Class) or OP_ADD(Class, CompileInfo). The class's name is the operator's type.
#define OP_ADD(Class, ...)                                                                      \
  [[maybe_unused]] static const bool foothill_added_##Class = ::foothill::detail::add_operator( \
      ::foothill::detail::this_module, #Class,                                                  \
      [](const char* type) -> ::ops::OpDef { return static_cast<::ops::OpDef>(Class(type)); },  \
      ::foothill::detail::compile_info_type<__VA_ARGS__>());
