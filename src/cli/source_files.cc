#include "cli/source_files.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/text_file.h"

namespace foothill::cli {
namespace {

constexpr std::string_view kCppSuffixes[] = {".cc", ".cpp", ".cxx", ".c++", ".C", ".CPP"};
constexpr std::string_view kOtherSourceSuffixes[] = {".c", ".asc"};
constexpr std::string_view kBinarySuffixes[] = {".o", ".a", ".so"};

// In any letter case.
constexpr std::string_view kIncludedSuffixes[] = {".h",   ".hh",  ".hpp", ".hxx",  ".h++",
                                                  ".inc", ".inl", ".ipp", ".tpp",  ".tcc",
                                                  ".cce", ".cu",  ".cuh", ".cppm", ".ixx"};

bool is_among(const std::string& suffix, std::span<const std::string_view> suffixes) {
  return std::ranges::count(suffixes, suffix) > 0;
}

}  // namespace

bool is_cpp_file(const fs::path& file) { return is_among(file.extension(), kCppSuffixes); }

bool is_source_file(const fs::path& file) {
  return is_cpp_file(file) || is_among(file.extension(), kOtherSourceSuffixes);
}

bool is_binary_file(const fs::path& file) { return is_among(file.extension(), kBinarySuffixes); }

bool is_included_file(const fs::path& file) {
  const std::string suffix = lower_case(file.extension().string());
  return is_among(suffix, kIncludedSuffixes) ||
         (!is_source_file(file) && is_source_file("any" + suffix));
}

std::string suffixes_text() {
  std::vector<std::string> all(std::begin(kCppSuffixes), std::end(kCppSuffixes));
  all.insert(all.end(), std::begin(kOtherSourceSuffixes), std::end(kOtherSourceSuffixes));
  all.insert(all.end(), std::begin(kBinarySuffixes), std::end(kBinarySuffixes));
  return join(all, " or ");
}

std::string source_text(std::string bytes, const fs::path& file) {
  // Compilers take a stray zero for a space. UTF-16 has one in its first character of ASCII.
  const bool is_wide =
      bytes.find('\0') < 2 || bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  if (!is_wide) std::ranges::replace(bytes, '\0', ' ');
  const std::string plain = plain_text(bytes, ACLNN_ERR_PARAM_INVALID, file.string());

  std::string spliced;
  size_t joined_lines = 0;
  for (size_t i = 0; i < plain.size(); ++i) {
    const size_t next = plain[i] == '\\' ? plain.find_first_not_of(" \t", i + 1) : plain.size();
    if (next < plain.size() && plain[next] == '\n') {
      ++joined_lines;
      i = next;
    } else {
      spliced.append(plain[i] == '\n' ? 1 + std::exchange(joined_lines, 0) : 1, plain[i]);
    }
  }
  return spliced;
}

std::string read_source(const fs::path& file) { return source_text(read_file(file), file); }

}  // namespace foothill::cli
