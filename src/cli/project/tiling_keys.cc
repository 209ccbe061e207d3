#include "cli/project/tiling_keys.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "base/error.h"
#include "cli/rewriter/kernel_source.h"

namespace foothill::cli {
namespace {

constexpr std::string_view kKeyMacro = "TILING_KEY_VAR";

std::optional<uint64_t> value_of_literal(std::string_view token) {
  std::string digits(token);
  std::erase(digits, '\'');
  const bool is_binary = digits.starts_with("0b") || digits.starts_with("0B");
  char* end = nullptr;
  const uint64_t value =
      std::strtoull(digits.c_str() + (is_binary ? 2 : 0), &end, is_binary ? 2 : 0);
  const bool is_whole = end != digits.c_str() &&
                        std::string_view(end).find_first_not_of("uUlL") == std::string_view::npos;
  return is_whole ? std::optional(value) : std::nullopt;
}

// A literal, or a constant that is defined as one, in any number of parentheses.
std::optional<uint64_t> key_between(const PreprocessedCode& code, size_t first, size_t end) {
  while (code[first] == "(" && code.after(first) == end) ++first, --end;
  for (size_t i = first; i + 1 < end; ++i) {
    if (code[i] != ":" && !code.is_at(i + 1, "::")) return std::nullopt;
  }
  if (const std::optional<uint64_t> literal = value_of_literal(code[end - 1])) return literal;
  std::set<std::optional<uint64_t>> values;
  for (size_t i = 0; i < code.size(); ++i) {
    if (code[i] != code[end - 1] || code[i + 1] != "=" || code[i + 2] == "=") continue;
    const bool ends_there = code[i + 3] == "," || ends_declaration(code[i + 3]);
    values.insert(ends_there ? value_of_literal(code[i + 2]) : std::nullopt);
  }
  return values.size() == 1 ? *values.begin() : std::nullopt;
}

// TILING_KEY_IS(key) has become (::foothill::kernel::tiling_key_is(key)).
bool must_be_constant(const PreprocessedCode& code, size_t test) {
  const size_t last = code.after(test + 1);
  const size_t open = code[last] == ")" ? code.partner(last) : test;
  if (code[open - 1] == "<" || code[last + 1] == ">") return true;
  for (size_t i = test; !ends_declaration(code[i]); --i) {
    if (code[i] == "constexpr" || code[i] == "static_assert") return true;
  }
  return false;
}

}  // namespace

std::set<uint64_t> keys_that_need_builds(const KernelText& kernel) {
  bool needs_constant = false;
  std::set<uint64_t> compared;
  if (kernel.own_files.find(kKeyMacro) != std::string::npos) {
    const std::vector<Token> tokens = tokenize(kernel.own_files);
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i].text != kKeyMacro) continue;
      needs_constant = true;
      if (i + 3 >= tokens.size() || tokens[i + 1].text != "=") continue;
      if (const auto key = value_of_literal(tokens[i + 3].text)) compared.insert(*key);
    }
  }

  std::set<uint64_t> named;
  std::string unreadable;
  for (const std::string* preprocessed : {&kernel.for_vector, &kernel.for_cube}) {
    const PreprocessedCode code(*preprocessed);
    for (size_t i = 0; i < code.size(); ++i) {
      if (code[i] != "tiling_key_is" || code.is_sdks(i)) continue;
      needs_constant = needs_constant || must_be_constant(code, i);
      const std::optional<uint64_t> key = key_between(code, i + 1, code.after(i + 1));
      if (key) named.insert(*key);
      if (!key && unreadable.empty()) unreadable = code.place_of(i);
    }
  }
  if (!needs_constant) return {};
  // Its keys are those of ASCENDC_TPL_SEL, and its parameters already tell it which it has.
  if (named.empty() && compared.empty() &&
      std::ranges::any_of(find_kernel_entries(kernel.for_vector), &KernelEntry::is_template))
    return {};
  if (!unreadable.empty()) {
    refuse(
        "{}: this kernel is built for each tiling key, so TILING_KEY_IS needs a number, or a macro "
        "or constant that is defined as one",
        unreadable);
  }
  return !named.empty() ? named : !compared.empty() ? compared : std::set<uint64_t>{0};
}

}  // namespace foothill::cli
