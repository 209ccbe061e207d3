#include "base/text_file.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <sstream>
#include <utility>

#include "base/error.h"

namespace foothill {

std::string read_text_file(const char* name, const char* path) {
  constexpr size_t kLargestFile = size_t{1} << 20;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path, "rbe"), std::fclose);
  std::string contents(kLargestFile + 1, '\0');
  if (file) contents.resize(std::fread(contents.data(), 1, contents.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) {
    fail(ACL_ERROR_INVALID_FILE, "{} is \"{}\", which cannot be read: {}", name, path,
         std::strerror(errno));
  }
  if (contents.size() > kLargestFile) {
    fail(ACL_ERROR_INVALID_FILE, "{} is \"{}\", which is larger than 1 MiB", name, path);
  }
  return contents;
}

std::string plain_text(std::string_view bytes, int code, const std::string& subject) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr std::pair<std::string_view, std::string_view> kSpellings[] = {
      {"\r\n", "\n"}, {"\r", "\n"}, {kByteOrderMark, ""}, {"\xC2\xA0", " "}, {"\xE3\x80\x80", " "}};
  if (bytes.find('\0') != std::string_view::npos) {
    fail(code, "{} has zero bytes: save it as UTF-8", subject);
  }
  std::string plain;
  plain.reserve(bytes.size());
  while (!bytes.empty()) {
    std::pair<std::string_view, std::string_view> next(bytes.substr(0, 1), bytes.substr(0, 1));
    for (const auto& spelling : kSpellings) {
      if (bytes[0] != spelling.first[0] || !bytes.starts_with(spelling.first)) continue;
      next = spelling;
      break;
    }
    plain += next.second;
    bytes.remove_prefix(next.first.size());
  }
  return plain;
}

std::vector<std::string> plain_lines(std::string_view bytes, const std::string& path) {
  std::istringstream stream(plain_text(bytes, ACLNN_ERR_PARAM_INVALID, path));
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace foothill
