#include "cli/project/compile_commands.h"

#include <nlohmann/json.hpp>

#include "cli/compiler.h"
#include "cli/project/object_cache.h"

namespace foothill::cli {

void write_compile_commands(const fs::path& folder,
                            const std::map<fs::path, Command>& flags_of_sources) {
  nlohmann::json entries = nlohmann::json::array();
  for (const auto& [source, flags] : flags_of_sources) {
    Command command = find_compiler();
    append(command, flags);
    append(command, {"-std=gnu++17", "-x", "c++", "-c", source});
    entries.push_back(
        {{"directory", folder.string()}, {"file", source.string()}, {"arguments", command}});
  }
  // A path need not be UTF-8.
  write_file(folder / "compile_commands.json",
             entries.dump(1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace foothill::cli
