#pragma once

#include <string>
#include <string_view>
#include <vector>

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

 private:
  std::string_view source_;
  std::vector<std::string_view> tokens_;
};

}  // namespace foothill::cli
