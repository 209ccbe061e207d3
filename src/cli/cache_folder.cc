#include "cli/cache_folder.h"

#include <pwd.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/error.h"

namespace foothill::cli {
namespace {

// Empty unless the variable holds an absolute path.
fs::path absolute_path_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value == '/' ? value : "";
}

// Makes the folder. Returns why programs cannot be built and run there, or "".
std::string obstacle_in(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) return error.message();
  struct statvfs volume {};
  if (access(folder.c_str(), R_OK | W_OK | X_OK) != 0 || statvfs(folder.c_str(), &volume) != 0) {
    return std::strerror(errno);
  }
  return (volume.f_flag & ST_NOEXEC) != 0 ? "It is mounted with noexec" : "";
}

// Anyone can make a folder of this name first, and we run what we find in it.
std::string obstacle_to_private(const fs::path& folder) {
  struct stat status {};
  if ((mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) ||
      lstat(folder.c_str(), &status) != 0) {
    return std::strerror(errno);
  }
  const bool is_private = S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
                          (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
  return is_private ? "" : "It is not a folder that only you can use";
}

}  // namespace

fs::path usual_cache_folder() {
  if (const fs::path chosen = absolute_path_in("XDG_CACHE_HOME"); !chosen.empty()) {
    return chosen / "foothill";
  }
  fs::path home = absolute_path_in("HOME");
  if (const passwd* user = home.empty() ? getpwuid(geteuid()) : nullptr) home = user->pw_dir;
  std::error_code ignored;
  return home.is_absolute() && fs::is_directory(home, ignored) ? home / ".cache/foothill" : "";
}

fs::path writable_cache_folder(const fs::path& part) {
  std::vector<std::string> refused;
  const auto accepts = [&](const fs::path& folder, const std::string& obstacle) {
    if (!obstacle.empty()) refused.push_back(text("{} ({})", folder.string(), obstacle));
    return obstacle.empty();
  };
  if (const fs::path usual = usual_cache_folder();
      !usual.empty() && accepts(usual, obstacle_in(usual / part))) {
    return usual / part;
  }
  if (absolute_path_in("XDG_CACHE_HOME").empty()) {
    for (const fs::path& shared : {absolute_path_in("TMPDIR"), {"/tmp"}, {"/var/tmp"}}) {
      const fs::path own = shared / text("foothill-{}", geteuid());
      if (!shared.empty() && accepts(own, obstacle_to_private(own)) &&
          accepts(own, obstacle_in(own / part))) {
        return own / part;
      }
    }
  }
  refuse("cannot use the cache folder {}. Set XDG_CACHE_HOME to a folder you can write to",
         join(refused, " or "));
}

}  // namespace foothill::cli
