#include "cli/missing/parsed_source.h"

#include <algorithm>
#include <span>
#include <utility>

#include "cli/missing/api_names.h"

namespace foothill::cli {
namespace {

Macro macro_defined_by(const std::vector<Token>& words) {
  Macro macro{.name = words[0].text, .first_line = words[0].line};
  auto next = words.begin() + 1;
  macro.takes_arguments = next != words.end() && next->text == "(" &&
                          next->text.data() == macro.name.data() + macro.name.size();
  for (bool is_open = macro.takes_arguments; is_open && next != words.end(); ++next) {
    if (is_word(next->text)) macro.parameters.push_back(next->text);
    if (next->text == "." && !std::exchange(macro.is_variadic, true) && !is_word(next[-1].text)) {
      macro.parameters.emplace_back("__VA_ARGS__");
    }
    is_open = next->text != ")";
  }
  macro.body.assign(next, words.end());
  return macro;
}

}  // namespace

ParsedSource::ParsedSource(fs::path file, std::string source)
    : path(std::move(file)), source_(std::move(source)) {
  const std::vector<Token> tokens = tokenize(source_);
  for (auto first = tokens.begin(); first != tokens.end();) {
    const auto end =
        std::find_if(first + 1, tokens.end(), [](const Token& token) { return token.starts_line; });
    if (first->text != "#") {
      code.insert(code.end(), first, end);
      for (const Token& token : std::span(first, end)) {
        depth_ += token.text == "{" ? 1 : token.text == "}" ? -1 : 0;
      }
    } else if (end - first > 1) {
      balance_branch(first[1]);
      read_directive(first[1], {first + 2, end});
    }
    first = end;
  }
  read_aliases();
}

// Each branch of an #if may open or close the same brace. Only the last is left to do so.
void ParsedSource::balance_branch(const Token& directive) {
  if (directive.text.starts_with("if")) depths_at_conditionals_.push_back(depth_);
  if (depths_at_conditionals_.empty()) return;
  if (directive.text == "endif") depths_at_conditionals_.pop_back();
  if (!directive.text.starts_with("el")) return;
  for (; depth_ > depths_at_conditionals_.back(); --depth_) {
    code.insert(code.end(), {{"}", directive.line}, {";", directive.line}});
  }
  for (; depth_ < depths_at_conditionals_.back(); ++depth_) code.push_back({"{", directive.line});
}

// "namespace ac = AscendC;" has the effect of a macro, also on other files.
void ParsedSource::read_aliases() {
  for (size_t i = 0; i + 4 < code.size(); ++i) {
    if (code[i].text != "namespace" || code[i + 2].text != "=") continue;
    const size_t target = i + (code[i + 3].text == ":" ? 5 : 3);
    if (target + 1 < code.size() && is_api_namespace(code[target].text) &&
        code[target + 1].text == ";") {
      macros.push_back({.name = code[i + 1].text, .body = {code[target]}});
    }
  }
}

void ParsedSource::read_directive(const Token& directive, const std::vector<Token>& rest) {
  const std::string_view word = directive.text;
  if (word.starts_with("if")) open_conditionals_.push_back(questions_.size());
  if ((word == "endif" || word.starts_with("el")) && !open_conditionals_.empty()) {
    for (Question& question : std::span(questions_).subspan(open_conditionals_.back())) {
      question.branch_end = std::min(question.branch_end, directive.line);
      if (word == "endif") question.last_line = std::min(question.last_line, directive.line);
    }
    if (word == "endif") open_conditionals_.pop_back();
  }
  if (rest.empty()) return;
  if (word.starts_with("if") || word.starts_with("elif")) read_questions(directive, rest);
  if (word == "if" || word == "elif") conditions.push_back(rest);
  if (word.starts_with("include") || word == "import") includes.push_back(rest);
  if (word == "include" && depth_ > 0) includes_in_braces.emplace(rest[0].line, code.size());
  if (word == "define") macros.push_back(macro_defined_by(rest));
  if (word != "undef") return;
  for (Macro& macro : macros) {
    if (macro.name == rest[0].text) macro.last_line = std::min(macro.last_line, directive.line);
  }
}

void ParsedSource::read_questions(const Token& directive, const std::vector<Token>& rest) {
  if (directive.text.ends_with("def")) {
    questions_.push_back({std::string(rest[0].text), directive.text.ends_with("ndef"),
                          directive.line, rest.back().line});
  }
  std::vector<bool> is_negated = {false};  // For each bracket that is open.
  for (size_t i = 0; i + 1 < rest.size(); ++i) {
    const bool is_denied = is_negated.back() != (i > 0 && rest[i - 1].text == "!");
    if (rest[i].text == "(") is_negated.push_back(is_denied);
    if (rest[i].text == ")" && is_negated.size() > 1) is_negated.pop_back();
    if (rest[i].text != "defined" && !rest[i].text.starts_with("__has_include")) continue;
    std::string name(rest[i + 1].text);
    if (name == "(") {
      name.clear();
      for (i += 2; i < rest.size() && rest[i].text != ")"; ++i) name += rest[i].text;
      std::erase_if(name, [](char mark) { return mark == '<' || mark == '>' || mark == '"'; });
    }
    questions_.push_back({name, is_denied, directive.line, rest.back().line});
  }
}

bool ParsedSource::asks_for(std::string_view name, int line) const {
  return std::ranges::any_of(questions_, [&](const Question& question) {
    if (question.name != name || line < question.first_line || line > question.last_line) {
      return false;
    }
    return line <= question.condition_end || question.is_negated == (line >= question.branch_end);
  });
}

}  // namespace foothill::cli
