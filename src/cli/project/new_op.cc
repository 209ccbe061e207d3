#include "cli/project/new_op.h"

#include <dlfcn.h>

#include <algorithm>
#include <cctype>
#include <cstdio>

#include "base/error.h"
#include "cli/project/names.h"
#include "cli/project/object_cache.h"

namespace foothill::cli {
namespace {

std::string type_named_by(std::string name) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  };
  if (name.empty() || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
      !std::ranges::all_of(name, is_allowed)) {
    refuse("\"{}\" cannot name an operator. Use letters and digits, as in AddCustom or add_custom",
           name);
  }
  std::ranges::replace(name, '-', '_');
  std::string type = camel_case(name);
  const std::string entry = snake_case(type);
  if (is_keyword(entry) || dlsym(RTLD_DEFAULT, entry.c_str()) != nullptr) {
    refuse("the kernel would be a C function named {}, and that name is taken. Try {}Custom", entry,
           type);
  }
  return type;
}

std::string filled_in(std::string pattern, const std::string& type) {
  for (const auto& [mark, value] : {std::pair("@Type@", type),
                                    {"@name@", snake_case(type)},
                                    {"@NAME@", upper_case(snake_case(type))}}) {
    for (size_t place = pattern.find(mark); place != std::string::npos;
         place = pattern.find(mark)) {
      pattern.replace(place, std::string_view(mark).size(), value);
    }
  }
  return pattern;
}

}  // namespace

void new_op(fs::path folder) {
  if (!folder.has_filename()) folder = folder.parent_path();
  const std::string type = type_named_by(folder.filename());
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    refuse("{} already exists, and new-op overwrites nothing", folder.string());
  }

  const fs::path templates = sdk_root() / "share/foothill/templates/operator";
  const Draft draft(fs::absolute(folder));
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(templates)) {
    if (!entry.is_regular_file()) continue;
    const fs::path name = entry.path().lexically_relative(templates).replace_extension();
    write_file(draft.path() / filled_in(name, type), filled_in(read_file(entry), type));
  }
  draft.commit();
  std::printf("Wrote the operator %s in %s. Build and test it with: foothill test-op %s\n",
              type.c_str(), folder.c_str(), folder.c_str());
}

}  // namespace foothill::cli
