#include "base/text_file.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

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

}  // namespace foothill
