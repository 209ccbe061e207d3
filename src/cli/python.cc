#include "cli/python.h"

#include <cstdlib>

#include "base/error.h"
#include "base/settings.h"
#include "cli/cache_folder.h"
#include "cli/launch.h"

namespace foothill::cli {
namespace {

// The wheel's command names the Python that it was installed for.
fs::path current_python() {
  constexpr const char* kVariable = "_FOOTHILL_CURRENT_PYTHON";
  const char* named = std::getenv(kVariable);
  const std::optional<fs::path> found = find_program(named != nullptr ? named : "python3");
  unsetenv(kVariable);
  if (!found) refuse("foothill python needs python3, which is not on the PATH");
  return *found;
}

// Empty if there is none, which matters only if an environment must be made.
fs::path folder_for_environments() {
  try {
    return writable_cache_folder("");
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

void become_python(const Command& words) {
  Variables variables;
  auto rest = words.begin();
  for (auto next = rest; next != words.end(); rest = next) {
    const std::string& word = *next++;
    if (!take_setting(variables, word, next, words.end())) break;
  }
  const Launch launch(variables);
  const bool is_checking =
      parse_settings([](const char* name) { return std::getenv(name); }).checking;

  const fs::path python = current_python();
  Command command = {python,
                     "-B",
                     sdk_root() / "libexec/launcher",
                     is_checking ? "checking" : "plain",
                     usual_cache_folder(),
                     folder_for_environments()};
  append(command, {rest, words.end()});
  launch.run(python, command);
}

}  // namespace foothill::cli
