#include "cli/project/names.h"

#include "base/text.h"

namespace foothill::cli {
namespace {

bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }

bool is_small(char letter) { return letter >= 'a' && letter <= 'z'; }

char capital_of(char letter) { return is_small(letter) ? letter - 'a' + 'A' : letter; }

std::string split_at_capitals(std::string_view name, bool keep_runs) {
  std::string split;
  for (size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && is_capital(name[i]) && name[i - 1] != '_') {
      const bool ends_run = i + 1 < name.size() && is_small(name[i + 1]);
      if (!keep_runs || !is_capital(name[i - 1]) || ends_run) split += '_';
    }
    split += name[i];
  }
  return lower_case(split);
}

}  // namespace

std::string snake_case(std::string_view name) { return split_at_capitals(name, true); }

std::string old_snake_case(std::string_view name) { return split_at_capitals(name, false); }

std::string camel_case(std::string_view name) {
  std::string joined;
  bool starts_word = true;
  for (const char letter : name) {
    if (letter != '_') joined += starts_word ? capital_of(letter) : letter;
    starts_word = letter == '_';
  }
  return joined;
}

std::string upper_case(std::string_view name) {
  std::string capitals(name);
  for (char& letter : capitals) letter = capital_of(letter);
  return capitals;
}

bool are_alike(std::string_view left, std::string_view right) {
  return lower_case(camel_case(left)) == lower_case(camel_case(right));
}

bool is_keyword(std::string_view word) {
  constexpr std::string_view kKeywords =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl "
      "concept const const_cast constexpr continue decltype default delete do double dynamic_cast "
      "else enum explicit export extern false float for friend goto if inline int long main "
      "mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected "
      "public register reinterpret_cast requires restrict return short signed sizeof static "
      "static_assert static_cast struct switch template this throw true try typedef typeid "
      "typename typeof union unsigned using virtual void volatile while xor xor_eq ";
  return kKeywords.find(text(" {} ", word)) != std::string_view::npos;
}

}  // namespace foothill::cli
