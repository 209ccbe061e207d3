// What one shared object has registered. It fills while that is loaded, and lasts for ever. After
// that any thread may use it.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "ascendc/host/definition.h"
#include "base/export.h"
#include "foothill/detail/kernel_files.h"
#include "register/tilingdata_base.h"

namespace foothill::ascendc {

// Relative to the folder of a package's library.
constexpr const char* kKernelFolder = "kernels";

class FOOTHILL_API Registry {
 public:
  struct Operator {
    std::string type;
    Place place;
    ops::OpDef (*define)(const char* type);
    detail::CompileInfoType compile_info;
  };

  // Fails if the module was built for another version.
  static const Registry& of(const detail::Module& module);
  // In the order of loading.
  static std::vector<const Registry*> all();

  // Letter case only decides between types that would both match. Null if there is none.
  const Operator* find(std::string_view type) const;

  // Fails if the operator is missing or malformed.
  const Definition& definition(std::string_view type, ChipFamily family) const;

  // The chip that its operators run as.
  const Chip& chip() const;

  // Null if that column was left out of the build.
  const detail::KernelFile* kernel(const Definition& definition, int column) const;

  std::filesystem::path library;
  std::vector<Operator> operators;
  std::map<std::string, detail::HostFunctions> functions;             // By type in lower case.
  std::map<std::string, const detail::TilingLayout*> tiling_classes;  // By registered key.
  const char* built_for = nullptr;
  std::vector<detail::KernelFile> kernels;

 private:
  mutable std::mutex mutex_;
  mutable std::map<std::pair<const Operator*, ChipFamily>, Definition> definitions_;
};

}  // namespace foothill::ascendc
