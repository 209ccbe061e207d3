#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cli/rewriter/tokens.h"

namespace foothill::cli {

// The tokens of preprocessed source, without its line markers and pragmas.
class PreprocessedCode {
 public:
  static constexpr size_t kNone = std::string::npos;

  explicit PreprocessedCode(std::string_view source);

  size_t size() const { return tokens_.size(); }
  // Empty out of range.
  std::string_view operator[](size_t i) const { return i < size() ? tokens_[i] : ""; }
  size_t offset(size_t i) const { return tokens_[i].data() - source_.data(); }
  bool is_at(size_t i, std::string_view marks) const {
    return i < size() && source_.substr(offset(i)).starts_with(marks);
  }

  // The bracket that pairs with this one, or kNone. Angles inside other brackets are operators.
  size_t partner(size_t i) const;
  // The token after this one, or after its partner if it opens a bracket.
  size_t after(size_t i) const;

  // Tokens that were apart in the source stay apart.
  std::string text_of(size_t first, size_t end) const;
  // "file:line", by the marker before the token.
  std::string place_of(size_t i) const;

  // Whether the token is from one of the SDK's headers.
  bool is_sdks(size_t i) const { return origin_of(i).is_sdks; }
  // Whether it is from neither those nor a system header.
  bool is_authors(size_t i) const { return !origin_of(i).is_sdks && !origin_of(i).is_system; }
  // Every file that was read, apart from the SDK's.
  std::set<std::string> files_outside_sdk() const;

 private:
  // What a line marker says of the tokens that follow it.
  struct Origin {
    size_t first_token = 0;
    std::string_view file = {};
    int64_t line_shift = 0;  // From a line of the preprocessed source to one of the file.
    bool is_system = false;
    bool is_sdks = false;
  };

  void read_marker(const Token& mark);
  const Origin& origin_of(size_t i) const;

  std::string_view source_;
  std::vector<std::string_view> tokens_;
  std::vector<int> lines_;
  std::vector<Origin> origins_ = {{}};
};

// Whether a declaration or a statement ends at this token, or the code does.
inline bool ends_declaration(std::string_view token) {
  return token.empty() || token == ";" || token == "{" || token == "}";
}

// Changes to preprocessed source, by which every line keeps its number.
class Edits {
 public:
  explicit Edits(const PreprocessedCode& code) : code_(code) {}

  void insert_before(size_t token, std::string words);
  void insert_after(size_t token, std::string words);
  // The words take the place of the first token. Where they are shorter, columns stay as they are.
  void replace(size_t first, size_t end, std::string words = "");

  std::string applied_to(std::string_view source) const;

 private:
  struct Edit {
    size_t offset;
    size_t erased;
    std::string inserted;
  };

  const PreprocessedCode& code_;
  std::vector<Edit> edits_;
};

}  // namespace foothill::cli
