#include "cli/missing/other_files.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "base/error.h"
#include "cli/missing/api_names.h"
#include "cli/source_files.h"

namespace foothill::cli {
namespace {

bool is_prose_or_data(const fs::path& file) {
  static const Names kSuffixes = {".md",  ".rst",  ".txt", ".log",  ".html", ".svg", ".json",
                                  ".csv", ".yaml", ".yml", ".toml", ".xml",  ".ini"};
  return kSuffixes.contains(lower_case(file.extension().string()));
}

bool is_library_or_object(const fs::path& file) {
  return is_binary_file(file) || file.filename().string().find(".so.") != std::string::npos;
}

// The SDK's takes its place, whoever made it. It holds the names that it only refuses.
bool is_named_like_sdk_library(const fs::path& file) {
  const std::string name = file.filename();
  const size_t suffix = name.find(".so");
  return suffix != std::string::npos &&
         is_file(sdk_root() / "lib64" / (name.substr(0, suffix) + ".so"));
}

}  // namespace

Names functions_mentioned_in(const fs::path& file) {
  constexpr size_t kLongestName = 256;
  if (is_prose_or_data(file) || is_named_like_sdk_library(file) || !is_file(file)) return {};
  const bool is_linked = is_library_or_object(file);
  Names names;
  std::string word;
  const auto end_word = [&](char next) {
    const Spelling spelling = spelling_of(word);
    const bool is_used = next == '(' || next == '"' || next == '\'' || next == '\0';
    if (spelling == Spelling::kLibrary || (spelling == Spelling::kGeneral && is_used)) {
      names.insert(word);
    }
    word.clear();
  };
  std::ifstream stream(file, std::ios::binary);
  for (std::array<char, 16384> buffer{}; stream;) {
    stream.read(buffer.data(), buffer.size());
    const std::string_view piece(buffer.data(), stream.gcount());
    // Such as an image, or a model's weights.
    if (!is_linked && piece.find('\0') != std::string_view::npos) return names;
    for (const char& letter : piece) {
      if (!is_word({&letter, 1})) {
        if (!word.empty()) end_word(letter);
      } else if (word.size() < kLongestName) {
        word += letter;
      }
    }
  }
  if (!stream.eof()) refuse("cannot read {}: {}", file.string(), std::strerror(errno));
  end_word('\n');
  return names;
}

}  // namespace foothill::cli
