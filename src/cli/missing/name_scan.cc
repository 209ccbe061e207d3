#include "cli/missing/name_scan.h"

#include <algorithm>
#include <initializer_list>

#include "base/text.h"
#include "cli/missing/api_names.h"
#include "cli/missing/declarations.h"

namespace foothill::cli {
namespace {

std::string_view text_at(const std::vector<Token>& tokens, size_t i) {
  return i < tokens.size() ? tokens[i].text : "";
}

bool has_any_part(std::string_view word, std::initializer_list<std::string_view> parts) {
  const std::string lowered = lower_case(word);
  return std::ranges::any_of(parts, [&](auto part) { return lowered.find(part) != lowered.npos; });
}

// As in TEST(aclnnSuite, Name) { ... }, which GoogleTest only makes other names from.
bool names_a_test(const std::vector<Token>& tokens, size_t i) {
  const size_t macro = i - (text_at(tokens, i - 1) == "," ? 4 : 2);
  return is_one_of(text_at(tokens, macro), {"TEST", "TEST_F", "TEST_P", "TYPED_TEST"}) &&
         text_at(tokens, macro + 3) == "," && text_at(tokens, macro + 6) == "{";
}

bool includes_kernel_language(const ParsedSource& source) {
  return std::ranges::any_of(source.includes, [](const std::vector<Token>& operand) {
    return operand[0].text.find("kernel_operator") != std::string_view::npos;
  });
}

bool is_string_literal(std::string_view token) { return token.size() > 1 && token.ends_with('"'); }

std::string_view contents_of_literal(std::string_view token) {
  const size_t quote = token.find('"');
  const bool is_raw = quote > 0 && token[quote - 1] == 'R';
  const size_t first = (is_raw ? token.find('(') : quote) + 1;
  return token.substr(first, (is_raw ? token.rfind(')') : token.size() - 1) - first);
}

// As in "a" "b" or std::string("a") + "b". Returns 0 if there is none.
size_t next_part_of_literal(const std::vector<Token>& tokens, size_t i) {
  const bool is_wrapped = text_at(tokens, i + 1) == ")" && text_at(tokens, i + 2) == "+" &&
                          text_at(tokens, i - 2) == "string";
  const size_t next = i + (is_wrapped ? 3 : text_at(tokens, i + 1) == "+" ? 2 : 1);
  return is_string_literal(text_at(tokens, next)) ? next : 0;
}

// "aclnn", or a pattern such as "aclnnAdd%s".
bool is_start_of_a_name(std::string_view literal) {
  const std::string_view start = literal.substr(0, literal.find_first_of("%{"));
  if (literal.find_first_of(" :(/.") != std::string_view::npos) return false;
  return is_library_prefix(start) ||
         (start != literal && (start == "acl" || spelling_of(start) == Spelling::kLibrary));
}

}  // namespace

NameScan::NameScan(const ParsedSource& source, const MacroTable& macros, const SourceSet* unit)
    : has_kernel_code(includes_kernel_language(source)), source_(source) {
  read(source.code);
  for (const std::vector<Token>& condition : source.conditions) read(condition);
  for (const Macro& macro : source.macros) read_macro(macro);
  const auto read_expanded = [&](const std::vector<Token>& tokens) {
    read(tokens);
    if (unit == nullptr) read_scopes(tokens);
  };
  if (const std::optional<int> line = macros.expand(source, source.code, read_expanded)) {
    doubts[*line] = "its macros grow too large to expand";
  }
  if (unit == nullptr) return;
  macros.expand(
      source, source.code, [&](const std::vector<Token>& tokens) { read_scopes(tokens); }, unit);
}

// Parameters and the halves of a pasted name mean nothing until the macro is used.
void NameScan::read_macro(const Macro& macro) {
  variables.emplace(macro.name);
  constexpr std::string_view kPart = "part";
  std::vector<Token> body = macro.body;
  const auto is_mark = [&](size_t i) { return text_at(macro.body, i) == "#"; };
  const auto is_parameter = [&](size_t i) {
    return std::ranges::count(macro.parameters, text_at(macro.body, i)) > 0;
  };
  for (size_t i = 0; i < body.size(); ++i) {
    const bool is_half = is_string_literal(body[i].text)
                             ? is_mark(i + 1) || is_word(text_at(body, i + 1)) || body.size() == 1
                             : is_word(body[i].text) && (is_mark(i - 1) || is_mark(i + 1));
    const bool is_whole_name = is_string_literal(body[i].text) && body.size() == 1 &&
                               spelling_of(contents_of_literal(body[i].text)) != Spelling::kOther;
    if (is_parameter(i) || (is_half && !is_whole_name)) body[i].text = kPart;
  }
  read(body);
  add_references(Code(body), {0, body.size(), true, {}}, false,
                 [&](const Reference& reference, int line) {
                   if (reference.kind == Reference::Kind::kInScope &&
                       std::ranges::count(reference.path, kPart) == 0) {
                     note(reference, line);
                   }
                 });
}

void NameScan::read(const std::vector<Token>& tokens) {
  std::vector<std::string_view> callees = {""};
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view word = tokens[i].text;
    if (word == "(") callees.push_back(text_at(tokens, i - 1));
    if (word == ")" && callees.size() > 1) callees.pop_back();
    if (is_string_literal(word)) {
      const size_t first = i;
      std::string literal(contents_of_literal(word));
      for (size_t next = 0; (next = next_part_of_literal(tokens, i)) != 0; i = next) {
        if (tokens[i + 1].text == ")" && callees.size() > 1) callees.pop_back();
        literal += contents_of_literal(tokens[next].text);
      }
      const std::string before =
          text("{}{}", text_at(tokens, first - 2), text_at(tokens, first - 1));
      read_literal(literal, tokens[first].line, callees.back(), before, text_at(tokens, i + 1));
    } else if (is_word(word)) {
      read_word(tokens, i);
    }
  }
}

void NameScan::read_word(const std::vector<Token>& tokens, size_t i) {
  const auto at = [&](size_t place) { return text_at(tokens, place); };
  const std::string_view word = at(i);
  const int line = tokens[i].line;
  if (at(i - 2) == "OP_ADD" && at(i - 1) == "(") operator_types.emplace(word);
  if (at(i - 2) == "BEGIN_TILING_DATA_DEF") tiling_types.emplace(word);
  const bool is_qualified = at(i - 1) == ":" && at(i - 2) == ":";
  if (is_qualified && is_api_namespace(at(i - 3))) return;
  const Spelling spelling = spelling_of(word);
  if (spelling == Spelling::kOther || names_a_test(tokens, i)) return;
  if (at(i - 1) == "." || (at(i - 1) == ">" && at(i - 2) == "-" && at(i - 3) != ")")) return;

  if (const Declaration declared = declaration_at(tokens, i); declared != Declaration::kNone) {
    (declared == Declaration::kVariable ? variables : functions_and_types).emplace(word);
  } else if (at(i + 1) == "(") {
    const bool is_global = is_qualified && (!is_word(at(i - 3)) || at(i - 3) == "return");
    note(word, is_global && spelling == Spelling::kLibrary ? NameUse::kLookUp : NameUse::kCall,
         line);
  } else if (spelling != Spelling::kWeak || word.ends_with("_t") ||
             (is_one_of(at(i - 1), {"(", ")", ",", "&", "=", "{", "return"}) &&
              is_one_of(at(i + 1), {")", ",", ";", "}"}))) {
    note(word, NameUse::kMention, line);
  }
}

void NameScan::read_literal(const std::string& literal, int line, std::string_view callee,
                            std::string_view before, std::string_view after) {
  const bool is_look_up =
      has_any_part(callee, {"sym", "load", "func", "addr", "lookup", "resolve"});
  if (is_start_of_a_name(literal) ||
      (literal == "acl" && (is_look_up || after == "+" || callee == "string"))) {
    const bool is_compared =
        before == "==" || before == "!=" || after == "=" || after == "!" ||
        has_any_part(callee, {"find", "cmp", "compare", "with", "len", "sizeof"});
    if (!is_compared) {
      doubts[line] = text("it makes a name from \"{}\" as it runs", literal);
    }
    return;
  }
  // A constant's name is that of an environment variable.
  const Spelling spelling = spelling_of(literal);
  if (spelling == Spelling::kOther || spelling == Spelling::kConstant ||
      !std::ranges::all_of(literal, [](const char& letter) {
        return is_word({&letter, 1});
      })) {
    return;
  }
  if (is_look_up) {
    note(literal, NameUse::kLookUp, line);
  } else if (spelling != Spelling::kWeak) {
    note(literal, NameUse::kString, line);
  }
}

void NameScan::read_scopes(const std::vector<Token>& tokens) {
  const Code code(tokens);
  has_kernel_code |= is_kernel_code(code);
  outline.read(code, [&](const Statement& statement) {
    add_references(code, statement, has_kernel_code,
                   [&](const Reference& reference, int line) { note(reference, line); });
  });
}

void NameScan::note(const Reference& reference, int line) {
  if (source_.asks_for(reference.path[0], line)) return;
  int& first = references.try_emplace(reference, line).first->second;
  first = std::min(first, line);
}

void NameScan::note(std::string_view name, NameUse use, int line) {
  if (source_.asks_for(name, line)) return;
  int& first = uses.try_emplace({std::string(name), use}, line).first->second;
  first = std::min(first, line);
}

}  // namespace foothill::cli
