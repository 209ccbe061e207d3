#include "check/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.h"

namespace foothill::check {

bool names_process(const std::string& pattern) { return pattern.find("%p") != std::string::npos; }

std::string for_this_process(std::string pattern) {
  while (names_process(pattern)) pattern.replace(pattern.find("%p"), 2, std::to_string(getpid()));
  return pattern;
}

bool is_stream(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

bool write_all(int file, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(file, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return false;
    contents.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

bool replace_file(const std::string& path, std::string_view contents, bool is_stream) {
  const std::string draft = is_stream ? path : text("{}.{}.new", path, getpid());
  const bool adds = path.starts_with("/dev/");  // What the program has printed there must stay.
  const int file =
      open(draft.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (adds ? O_APPEND : O_TRUNC), 0666);
  if (file < 0) return false;
  const bool is_written = write_all(file, contents);
  if (close(file) == 0 && is_written && (is_stream || rename(draft.c_str(), path.c_str()) == 0))
    return true;
  const int cause = errno;
  if (!is_stream) unlink(draft.c_str());
  errno = cause;
  return false;
}

void refuse_unwritable(const char* variable, const std::string& path) {
  refuse("{} is \"{}\", which cannot be written: {}", variable, path, std::strerror(errno));
}

std::string json_string(const std::string& words) {
  return nlohmann::json(words).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace foothill::check
