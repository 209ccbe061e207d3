#include "cli/process.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <sstream>

#include "base/child_process.h"
#include "base/error.h"

namespace foothill::cli {

std::string joined(const Command& words) {
  std::string all;
  for (const std::string& word : words) all += word + '\0';
  return all;
}

std::optional<fs::path> find_program(const std::string& name) {
  const auto runs = [](const fs::path& path) {
    return access(path.c_str(), X_OK) == 0 && !fs::is_directory(path);
  };
  if (name.find('/') != std::string::npos) {
    return runs(name) ? std::optional<fs::path>(name) : std::nullopt;
  }
  const char* search_path = std::getenv("PATH");
  std::istringstream folders(search_path != nullptr ? search_path : "/usr/bin:/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (runs(fs::path(folder) / name)) return fs::path(folder) / name;
  }
  return std::nullopt;
}

Outcome run_to_end(const Command& command) {
  // Where our caller ignores this signal, a child's status would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  const ChildResult result =
      run_child({.program = command[0], .arguments = command, .errors = ChildOutput::kCaptured});
  if (result.start_error != 0) {
    refuse("cannot run {}: {}", command[0], std::strerror(result.start_error));
  }
  if (result.wait_error != 0) {
    refuse("cannot wait for {}: {}", command[0], std::strerror(result.wait_error));
  }
  return {WIFEXITED(result.status) && WEXITSTATUS(result.status) == 0, result.captured};
}

void become(const fs::path& program, const Command& command) {
  execv(program.c_str(), argv_of(command).data());
  refuse("cannot run {}: {}", program.string(), std::strerror(errno));
}

}  // namespace foothill::cli
