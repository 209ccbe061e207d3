#include "cli/preprocessed_code.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "cli/tokens.h"

namespace foothill::cli {
namespace {

constexpr std::string_view kOpeners = "([{<";

}  // namespace

PreprocessedCode::PreprocessedCode(std::string_view source) : source_(source) {
  int directive_line = 0;
  for (const Token& token : tokenize(source)) {
    const size_t start = token.text.data() - source.data();
    if (token.text == "#" && (start == 0 || source[start - 1] == '\n')) directive_line = token.line;
    if (token.line != directive_line) tokens_.push_back(token.text);
  }
}

size_t PreprocessedCode::partner(size_t i) const {
  const bool forward = kOpeners.find((*this)[i]) != kNone;
  const bool is_angle = tokens_[i] == "<" || tokens_[i] == ">";
  for (int depth = 0, angles = 0; i < size(); i += forward ? 1 : kNone) {
    const std::string_view token = tokens_[i];
    if (is_angle && (token == ";" || depth * (forward ? 1 : -1) < 0)) break;
    if (token == "(" || token == "[" || token == "{") ++depth;
    if (token == ")" || token == "]" || token == "}") --depth;
    if (is_angle && depth == 0) angles += token == "<" ? 1 : token == ">" ? -1 : 0;
    if (depth == 0 && angles == 0) return i;
  }
  return kNone;
}

size_t PreprocessedCode::after(size_t i) const {
  const size_t last = kOpeners.find(tokens_[i]) != kNone ? partner(i) : i;
  return (last == kNone ? i : last) + 1;
}

std::string PreprocessedCode::text_of(size_t first, size_t end) const {
  std::string joined;
  for (size_t i = first; i < end; ++i) {
    if (i > first && offset(i) != offset(i - 1) + tokens_[i - 1].size()) joined += ' ';
    joined += tokens_[i];
  }
  return joined;
}

std::string PreprocessedCode::place_of(size_t i) const {
  const size_t marker = source_.rfind("\n# ", offset(i)) + 1;
  const std::string_view rest = source_.substr(marker, offset(i) - marker);
  const size_t open = rest.find('"');
  int64_t line = 0;
  if (!rest.starts_with("# ") || open == kNone) return "the source";
  std::from_chars(rest.data() + 2, rest.data() + open, line);
  const size_t close =
      rest.find_first_of(std::string_view("\"\0", 2), open + 1);  // A zero would end the message.
  return text("{}:{}", rest.substr(open + 1, close - open - 1),
              line + std::ranges::count(rest, '\n') - 1);
}

}  // namespace foothill::cli
