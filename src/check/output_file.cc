#include "check/output_file.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/locked_draft.h"

namespace foothill::check {

bool write_output(const OutputPath& path, std::string_view contents) {
  if (!path.is_stream) return LockedDraft(path.file).publish(contents);
  const Descriptor stream(path.file, O_WRONLY | O_APPEND);
  return stream && stream.write(contents) && stream.flush();
}

void refuse_unwritable(const char* variable, const std::string& path) {
  refuse("{} is \"{}\", which cannot be written: {}", variable, path, std::strerror(errno));
}

std::string json_string(const std::string& words) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(words, is_plain)) return '"' + words + '"';
  return nlohmann::json(words).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace foothill::check
