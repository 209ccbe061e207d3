#include "opbase/overrides.h"

#include <dlfcn.h>
#include <link.h>

#include "base/checks.h"
#include "base/error.h"
#include "base/report.h"
#include "opbase/custom_packages.h"

namespace foothill {
namespace {

// As a manifest has it.
std::string signature_of(const OperatorSpec& spec) {
  std::vector<std::string> types;
  for (const Parameter& parameter : spec.parameters) {
    std::string_view type = parameter.c_type;
    if (type.starts_with("const ")) type.remove_prefix(type.find(' ') + 1);
    types.emplace_back(type);
  }
  types.insert(types.end(), {"uint64_t*", "aclOpExecutor**"});
  return join(types);
}

// dlsym also searches what the library depends on, where the built-in function is.
void* own_function(void* library, const std::string& name) {
  void* function = dlsym(library, name.c_str());
  link_map* asked = nullptr;
  void* owner = nullptr;
  Dl_info ignored{};
  if (function == nullptr || dlinfo(library, RTLD_DI_LINKMAP, &asked) != 0 ||
      dladdr1(function, &ignored, &owner, RTLD_DL_LINKMAP) == 0 || owner != asked) {
    refuse("the package that replaces it has no extern \"C\" function {}", name);
  }
  return function;
}

Override find_in(const std::filesystem::path& package, const OperatorSpec& spec) {
  const std::optional<Manifest> manifest = Manifest::read(package);
  if (!manifest || !manifest->signatures.contains(spec.name)) return {};
  const std::string& signature = manifest->signatures.at(spec.name);
  if (signature == signature_of(spec)) {
    void* library = load_package(package);
    return {own_function(library, text("{}GetWorkspaceSize", spec.name)),
            own_function(library, spec.name)};
  }
  if (is_on(Check::kOverrideSignature)) {
    print_report({Severity::kWarning,
                  std::string(name_of(Check::kOverrideSignature)),
                  text("the {} of {} takes other parameters than the built-in one, which this "
                       "program was linked with and so keeps",
                       spec.name, package.string()),
                  {"custom:   " + signature, "built-in: " + signature_of(spec),
                   "To call the custom one, use its header and put -lcust_opapi before -lopapi."}});
  }
  return {};
}

}  // namespace

Override find_override(const OperatorSpec& spec) noexcept {
  try {
    for (const std::filesystem::path& package : custom_operator_packages()) {
      if (const Override found = find_in(package, spec); found.phase_one != nullptr) return found;
    }
  } catch (...) {
    print_report({Severity::kError, "custom-package",
                  text("the built-in {} runs, because {}", spec.name, current_error().what())});
  }
  return {};
}

}  // namespace foothill
