// Splits C++ into words, literals and single marks. Comments and white space are left out.
#pragma once

#include <string_view>
#include <vector>

namespace foothill::cli {

struct Token {
  std::string_view text;  // Part of the source.
  int line;
  bool starts_line = false;  // A line break within a comment does not count.
};

std::vector<Token> tokenize(std::string_view source);

bool is_word(std::string_view token);

}  // namespace foothill::cli
