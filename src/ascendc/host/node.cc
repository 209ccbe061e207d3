#include "ascendc/host/node.h"

#include <cstring>

#include "ascendc/core/guarded_call.h"
#include "ascendc/host/call_scope.h"
#include "base/function_ref.h"
#include "base/source_lines.h"
#include "opbase/descriptors.h"
#include "opdev/common_types.h"

namespace foothill::ascendc {

std::string function_text(const void* function) {
  const std::vector<SourceLine> lines = source_lines_at(function);
  return lines.empty() ? "" : text("{} ({})", lines.back().function, place_text(lines.back()));
}

}  // namespace foothill::ascendc

namespace foothill::detail {
namespace {

using Kind = Attribute::Kind;
using Keepers = std::vector<std::shared_ptr<const void>>;

const char* name_of(Kind kind) {
  constexpr const char* kNames[] = {"nothing", "Int",       "Float",    "Bool",        "String",
                                    "ListInt", "ListFloat", "ListBool", "ListListInt", "a scalar"};
  return kNames[static_cast<int>(kind)];
}

Attribute read_handle(const Attribute& given, const AttributeSpec& spec) {
  const char* name = spec.name.c_str();
  switch (given.kind) {
    case Kind::kListInt:
      return *look_up(static_cast<const aclIntArray*>(given.handle), name);
    case Kind::kListFloat:
      return *look_up(static_cast<const aclFloatArray*>(given.handle), name);
    case Kind::kListBool:
      return *look_up(static_cast<const aclBoolArray*>(given.handle), name);
    default:
      const auto* scalar = static_cast<const aclScalar*>(given.handle);
      if (op::IsIntegralType(op::ToOpDataType(look_up(scalar, name)->dtype), true)) {
        return scalar->ToInt64();
      }
      return scalar->ToFloat();
  }
}

Attribute settled(const Attribute& given, const AttributeSpec& spec) {
  Attribute value = given.handle != nullptr ? read_handle(given, spec) : given;
  if (value.kind == Kind::kAbsent) {
    if (spec.is_required) {
      fail(ACLNN_ERR_PARAM_NULLPTR, "the attribute {} is required, but null or missing", spec.name);
    }
    return spec.default_value;
  }
  const bool is_whole = value.kind == Kind::kInt || value.kind == Kind::kBool;
  if (is_whole && spec.kind == Kind::kFloat) return static_cast<float>(value.integers[0]);
  if (is_whole && spec.kind == Kind::kBool) return value.integers[0] != 0;
  if (is_whole ? spec.kind != Kind::kInt : spec.kind != value.kind) {
    refuse("the attribute {} is given as {}, but {} declares it {}", spec.name, name_of(value.kind),
           ascendc::text_of(spec.place), name_of(spec.kind));
  }
  return value;
}

template <class T>
const T* keep(Keepers& keepers, T value) {
  return static_cast<const T*>(keepers.emplace_back(std::make_shared<T>(std::move(value))).get());
}

// Zeros follow the values: they end a string, and make a read with a wider type harmless.
template <class T, class Values>
const void* keep_values(Keepers& keepers, const Values& values) {
  std::vector<uint64_t> words(values.size() + 2);
  auto* next = reinterpret_cast<std::byte*>(words.data());
  for (const auto value : values) {
    const auto converted = static_cast<T>(value);
    std::memcpy(std::exchange(next, next + sizeof(T)), &converted, sizeof(T));
  }
  return keep(keepers, std::move(words))->data();
}

template <class T, class Values>
const gert::ContinuousVector* keep_list(Keepers& keepers, const Values& values) {
  return keep(keepers,
              gert::TypedContinuousVector<T>(keep_values<T>(keepers, values), values.size()));
}

const void* keep_attribute(Keepers& keepers, Kind kind, const Attribute& value) {
  switch (kind) {
    case Kind::kInt:
      return keep_values<int64_t>(keepers, value.integers);
    case Kind::kFloat:
      return keep_values<float>(keepers, value.reals);
    case Kind::kBool:
      return keep_values<bool>(keepers, value.integers);
    case Kind::kString:
      return keep_values<char>(keepers, value.text);
    case Kind::kListInt:
      return keep_list<int64_t>(keepers, value.integers);
    case Kind::kListFloat:
      return keep_list<float>(keepers, value.reals);
    case Kind::kListBool:
      return keep_list<bool>(keepers, value.integers);
    default:
      std::vector<const gert::ContinuousVector*> lists;
      for (const auto& list : value.lists) lists.push_back(keep_list<int64_t>(keepers, list));
      return keep(keepers, gert::ContinuousVectorVector(std::move(lists)));
  }
}

[[noreturn]] void blame(const Node& node, int status, const char* role, const void* function,
                        const std::string& what) {
  const std::string where = ascendc::function_text(function);
  fail(status, "the {} function of {}{} {}", role, node.definition.type,
       where.empty() ? "" : ", " + where + ",", what);
}

template <class Context>
void call(Node& node, ge::graphStatus (*function)(Context*), int status, const char* role) {
  if (function == nullptr) return;
  const CallScope scope;
  Context context(node);
  try {
    ge::graphStatus result = ge::GRAPH_FAILED;
    ascendc::call_guarded(status, [&] { result = function(&context); });
    if (result == ge::GRAPH_SUCCESS) return;
  } catch (...) {
    CallScope::add_error(status, current_error().what());
  }
  blame(node, status, role, reinterpret_cast<const void*>(function),
        scope.errors().empty() ? "failed, and logged no reason with OP_LOGE"
                               : "failed: " + scope.errors());
}

void require_values(const Node& node, const std::vector<int32_t>& positions, int status,
                    const char* reader) {
  for (const size_t position : positions) {
    if (position >= node.inputs.positions.size()) {
      fail(status, "the {} of {} depends on the data of input {}, but there are {} inputs", reader,
           node.definition.type, position, node.inputs.positions.size());
    }
    const gert::AnchorInstanceInfo& place = node.inputs.positions[position];
    if (place.GetInstanceNum() > 0 &&
        node.inputs.all[place.GetInstanceStart()].GetAddr() == nullptr) {
      const TensorSpec& spec = node.definition.inputs[position];
      fail(status,
           "the {} of {} reads the values of {}, which are not on the host. Give it ValueDepend at "
           "{}, or pass the result of ConvertToTensor",
           reader, node.definition.type, spec.name, ascendc::text_of(spec.place));
    }
  }
}

}  // namespace

void NodeTensors::add_position(const std::vector<gert::Tensor>& given) {
  positions.emplace_back(all.size(), given.size());
  all.insert(all.end(), given.begin(), given.end());
}

Node::Node(const ascendc::Definition& op, const std::vector<Attribute>& given,
           const fe::PlatFormInfos& chip)
    : definition(op), platform(chip) {
  if (given.size() > op.attributes.size()) {
    refuse("{} attributes are given, but {} has {}", given.size(), op.type, op.attributes.size());
  }
  std::vector<const void*> pointers;
  for (const AttributeSpec& spec : op.attributes) {
    const size_t position = pointers.size();
    const Attribute value = settled(position < given.size() ? given[position] : Attribute(), spec);
    pointers.push_back(keep_attribute(attribute_values_, spec.kind, value));
  }
  attributes = gert::RuntimeAttrs(std::move(pointers));
}

void Node::run_tiling() {
  constexpr int kStatus = ACLNN_ERR_INNER_TILING_ERROR;
  const HostFunctions& functions = definition.functions;
  if (functions.tiling == nullptr) fail(kStatus, "{} has no tiling function", definition.type);
  require_values(*this, functions.read_by_tiling, kStatus, "tiling");
  if (functions.compile_info.make != nullptr) {
    compile_info.reset(functions.compile_info.make(), functions.compile_info.destroy);
  }
  call(*this, functions.tiling_parse, kStatus, "TilingParse");
  tiling = std::make_shared<Tiling>();
  call(*this, functions.tiling, kStatus, "tiling");

  const auto* function = reinterpret_cast<const void*>(functions.tiling);
  if (!tiling->block_dim) blame(*this, kStatus, "tiling", function, "did not call SetBlockDim");
  constexpr size_t kBeyondAnyMemory = size_t{1} << 48;
  for (const size_t bytes : tiling->workspace_sizes) {
    if (bytes < kBeyondAnyMemory) continue;
    blame(*this, kStatus, "tiling", function, text("asked for a workspace of {} bytes", bytes));
  }
}

void Node::run_inference() {
  constexpr int kStatus = ACLNN_ERR_INNER_INFERSHAPE_ERROR;
  require_values(*this, definition.functions.read_by_inference, kStatus, "inference");
  inferred.assign(outputs.all.size(), {});
  call(*this, definition.functions.infer_dtype, kStatus, "InferDataType");
  call(*this, definition.functions.infer_shape, kStatus, "InferShape");
}

}  // namespace foothill::detail
