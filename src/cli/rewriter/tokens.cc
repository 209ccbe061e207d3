#include "cli/rewriter/tokens.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/text.h"

namespace foothill::cli {
namespace {

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

size_t end_of(std::string_view source, size_t from, std::string_view closer) {
  const size_t found = source.find(closer, from);
  return found == std::string_view::npos ? source.size() : found + closer.size();
}

// An unclosed literal ends with its line, so a stray quote hides little.
size_t end_of_literal(std::string_view source, size_t start, char closer) {
  size_t i = start + 1;
  while (i < source.size() && source[i] != closer && source[i] != '\n')
    i += source[i] == '\\' ? 2 : 1;
  return std::min(i + 1, source.size());
}

size_t end_of_token(std::string_view source, size_t start, bool after_include) {
  const std::string_view rest = source.substr(start);
  if (rest.starts_with("//")) return end_of(source, start, "\n");
  if (rest.starts_with("/*")) return end_of(source, start + 2, "*/");
  for (const std::string_view opener : {"R\"", "LR\"", "uR\"", "UR\"", "u8R\""}) {
    if (rest[0] != opener[0] || !rest.starts_with(opener)) continue;
    const std::string_view delimiter = rest.substr(opener.size(), rest.find('(') - opener.size());
    return end_of(source, start, text("){}\"", delimiter));
  }
  if (rest[0] == '"' || rest[0] == '\'') return end_of_literal(source, start, rest[0]);
  if (rest[0] == '<' && after_include) return end_of_literal(source, start, '>');
  if (!is_word_letter(rest[0])) return start + 1;
  const bool is_number = std::isdigit(static_cast<unsigned char>(rest[0])) != 0;
  return std::find_if(rest.begin(), rest.end(),
                      [&](char letter) {
                        return !is_word_letter(letter) && !(is_number && letter == '\'');
                      }) -
         source.begin();
}

}  // namespace

std::vector<Token> tokenize(std::string_view source) {
  std::vector<Token> tokens;
  int line = 1;
  bool starts_line = true;
  for (size_t start = 0; start < source.size();) {
    const size_t end =
        end_of_token(source, start, !tokens.empty() && tokens.back().text == "include");
    const std::string_view token = source.substr(start, end - start);
    if (std::isspace(static_cast<unsigned char>(token[0])) == 0 && !token.starts_with("//") &&
        !token.starts_with("/*")) {
      tokens.push_back({token, line, std::exchange(starts_line, false)});
    }
    if (token.ends_with('\n')) starts_line = true;
    line += static_cast<int>(std::count(token.begin(), token.end(), '\n'));
    start = end;
  }
  return tokens;
}

bool is_word(std::string_view token) { return !token.empty() && is_word_letter(token[0]); }

}  // namespace foothill::cli
