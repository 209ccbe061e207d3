#include "ascendc/host/registry.h"

#include <dlfcn.h>

#include <algorithm>

#include "ascendc/core/guarded_call.h"
#include "ascendc/core/launch.h"
#include "base/error.h"
#include "opbase/custom_packages.h"

namespace foothill::ascendc {
namespace {

struct Registries {
  std::mutex mutex;
  std::vector<std::pair<const detail::Module*, Registry*>> all;
};

Registries& registries() {
  static auto& instance = *new Registries;
  return instance;
}

// Makes sure that the module is never unloaded, since its functions are kept.
std::filesystem::path pin(const detail::Module& module) {
  Dl_info library{};
  if (dladdr(&module, &library) == 0) return {};
  dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  std::error_code ignored;
  return std::filesystem::canonical(library.dli_fname, ignored);
}

Registry* find_registry(const detail::Module& module) {
  for (const auto& [owner, registry] : registries().all) {
    if (owner == &module) return registry;
  }
  return nullptr;
}

Registry& registry_for(const detail::Module& module) {
  std::unique_lock lock(registries().mutex);
  if (Registry* found = find_registry(module)) return *found;
  lock.unlock();  // The loader has a lock too, which registrations hold when they get here.
  std::filesystem::path library = pin(module);
  lock.lock();
  if (Registry* found = find_registry(module)) return *found;
  auto* registry = new Registry;
  registry->library = std::move(library);
  registries().all.emplace_back(&module, registry);
  return *registry;
}

}  // namespace

const Registry& Registry::of(const detail::Module& module) {
  const Registry& registry = registry_for(module);
  if (module.abi_version != detail::kAbiVersion) {
    fail(ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "{}", stale_package_text(registry.library));
  }
  return registry;
}

std::vector<const Registry*> Registry::all() {
  const std::lock_guard lock(registries().mutex);
  std::vector<const Registry*> found;
  for (const auto& [owner, registry] : registries().all) {
    if (owner->abi_version == detail::kAbiVersion) found.push_back(registry);
  }
  return found;
}

const Registry::Operator* Registry::find(std::string_view type) const {
  auto found = std::ranges::find(operators, type, &Operator::type);
  if (found == operators.end()) {
    found = std::ranges::find(operators, lower_case(type),
                              [](const Operator& other) { return lower_case(other.type); });
  }
  return found != operators.end() ? &*found : nullptr;
}

const Definition& Registry::definition(std::string_view type, ChipFamily family) const {
  const Operator* found = find(type);
  if (found == nullptr) {
    std::vector<std::string> types;
    types.reserve(operators.size());
    for (const Operator& other : operators) types.push_back(other.type);
    fail(ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "the project has no OP_ADD({}), but only {}", type,
         join(types, " and "));
  }
  const std::lock_guard lock(mutex_);
  const std::pair key(found, family);
  if (const auto known = definitions_.find(key); known != definitions_.end()) return known->second;

  const auto registered = functions.find(lower_case(type));
  detail::HostFunctions others =
      registered != functions.end() ? registered->second : detail::HostFunctions();
  if (others.compile_info.make == nullptr) others.compile_info = found->compile_info;
  std::optional<ops::OpDef> defined;
  call_guarded(ACLNN_ERR_INNER, [&] { defined.emplace(found->define(found->type.c_str())); });
  return definitions_
      .try_emplace(key, found->type, found->place, std::move(*defined), others, family)
      .first->second;
}

const Chip& Registry::chip() const { return chip_for(built_for); }

const detail::KernelFile* Registry::kernel(const Definition& definition, int column) const {
  for (const detail::KernelFile& file : kernels) {
    if (file.column == column && file.type == definition.type) return &file;
  }
  return nullptr;
}

}  // namespace foothill::ascendc

namespace foothill::detail {

using ascendc::registry_for;

bool add_operator(const Module& module, const char* type, ops::OpDef (*define)(const char*),
                  CompileInfoType compile_info, Place place) {
  if (module.abi_version != kAbiVersion) return false;
  registry_for(module).operators.push_back({type, place, define, compile_info});
  return true;
}

bool add_tiling_class(const Module& module, const char* key, const TilingLayout& layout) {
  if (module.abi_version != kAbiVersion) return false;
  registry_for(module).tiling_classes[key] = &layout;
  return true;
}

bool add_package(const Module& module, const char* chip,
                 std::initializer_list<KernelFile> kernels) {
  if (module.abi_version != kAbiVersion) return false;
  registry_for(module).built_for = chip;
  registry_for(module).kernels = kernels;
  return true;
}

}  // namespace foothill::detail

namespace gert {

using namespace foothill::detail;

OpImplRegisterV2::OpImplRegisterV2(const Module& module, const char* type)
    : functions_(&registry_for(module).functions[foothill::lower_case(type)]) {}

OpImplRegisterV2& OpImplRegisterV2::Tiling(TilingFunction function) {
  functions_->tiling = function;
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::set_parse(TilingParseFunction function, CompileInfoType type) {
  functions_->tiling_parse = function;
  functions_->compile_info = type;
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::TilingInputsDataDependency(
    std::initializer_list<int32_t> positions) {
  functions_->read_by_tiling = positions;
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InferShape(InferShapeFunction function) {
  functions_->infer_shape = function;
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InferDataType(InferDataTypeFunction function) {
  functions_->infer_dtype = function;
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InputsDataDependency(std::initializer_list<int32_t> positions) {
  functions_->read_by_inference = positions;
  return *this;
}

}  // namespace gert
