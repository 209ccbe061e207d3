#include "cli/rewriter/kernel_source.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "cli/rewriter/kernel_cores.h"
#include "cli/rewriter/kernel_spellings.h"
#include "cli/rewriter/preprocessed_code.h"
#include "cli/rewriter/tokens.h"
#include "cli/source_scan.h"

namespace foothill::cli {
namespace {

constexpr size_t kNone = PreprocessedCode::kNone;

bool is_builtin_type_word(std::string_view word) {
  static const std::set<std::string_view> kWords = {
      "const",   "signed",  "unsigned", "bool",     "char",    "short",   "int",
      "long",    "float",   "double",   "size_t",   "int8_t",  "int16_t", "int32_t",
      "int64_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t"};
  return kWords.contains(word);
}

// Passes over the bounds and parameters after a name, and into a group such as (*name).
size_t end_of_name(const PreprocessedCode& code, size_t first, size_t end) {
  while (code[end - 1] == "]" || code[end - 1] == ")") {
    const size_t open = code.partner(end - 1);
    if (open == kNone || open <= first || code[open - 1] == "decltype") break;
    end = code[open] == "(" && (code[open + 1] == "*" || code[open + 1] == "&") ? end - 1 : open;
  }
  return end;
}

Declared declared_in(const PreprocessedCode& code, size_t first, size_t end) {
  static const std::set<std::string_view> kNoTypes = {"[", "const", "volatile", "struct"};
  for (size_t i = first + 1; i < end; ++i) {
    if (code[i] == "__attribute__" && code.after(i + 1) == end) end = i;
  }
  const size_t last = end_of_name(code, first, end) - 1;
  size_t type_words = 0;
  for (size_t i = first; i < last; i = code.after(i))
    type_words += kNoTypes.contains(code[i]) ? 0 : 1;
  const bool is_named = type_words > 0 && is_word(code[last]) &&
                        !is_builtin_type_word(code[last]) &&
                        !code[last].starts_with("__restrict") && code[last - 1] != ":";
  if (!is_named) return {code.text_of(first, end), "", last};
  return {code.text_of(first, last) + code.text_of(last + 1, end), std::string(code[last]), last};
}

// The declarations between two brackets, without their defaults.
std::vector<Declared> list_in(const PreprocessedCode& code, size_t open, size_t close) {
  std::vector<Declared> list;
  for (size_t first = open + 1, i = first; first < close; first = ++i) {
    size_t end = kNone;
    for (; i < close && code[i] != ","; i = code.after(i)) {
      if (code[i] == "=") end = std::min(end, i);
    }
    end = std::min({end, i, close});
    if (end > first && code.text_of(first, end) != "void")
      list.push_back(declared_in(code, first, end));
  }
  return list;
}

std::vector<Declared> template_parameters_before(const PreprocessedCode& code, size_t mark) {
  for (size_t i = mark - 1; !ends_declaration(code[i]); --i) {
    const size_t open = code[i] == ">" ? code.partner(i) : kNone;
    if (open != kNone && code[open - 1] == "template") return list_in(code, open, i);
  }
  return {};
}

// "a::b::" for the brace of `namespace a::b {`, and nothing for any other.
std::string namespace_opened_at(const PreprocessedCode& code, size_t brace) {
  size_t first = brace;
  while (code[first - 1] != "namespace" && (is_word(code[first - 1]) || code[first - 1] == ":"))
    --first;
  return code[first - 1] == "namespace" && first < brace ? code.text_of(first, brace) + "::" : "";
}

size_t start_of_declaration(const PreprocessedCode& code, size_t token) {
  while (!ends_declaration(code[token - 1])) --token;
  return token;
}

// Whether the declaration with this token has one of the words before its body.
bool head_has(const PreprocessedCode& code, size_t token,
              std::initializer_list<std::string_view> words) {
  for (size_t i = start_of_declaration(code, token); !ends_declaration(code[i]); ++i) {
    if (std::ranges::count(words, code[i]) > 0) return true;
  }
  return false;
}

// What the qualifiers around an entry's mark say.
std::string task_type_at(const PreprocessedCode& code, size_t mark) {
  for (size_t i = start_of_declaration(code, mark); !ends_declaration(code[i]); ++i) {
    if (code[i] == "__vector__") return "::KERNEL_TYPE_AIV_ONLY";
    if (code[i] == "__cube__") return "::KERNEL_TYPE_AIC_ONLY";
    if (code[i] == "__mix__" && code[i + 1] == "(")
      return text("::foothill::kernel::mixed_task_type<{}>()",
                  code.text_of(i + 2, code.after(i + 1) - 1));
  }
  return "";
}

// Nothing if the mark is that of a mere declaration.
std::optional<KernelEntry> definition_at(const PreprocessedCode& code, size_t mark,
                                         const std::string& scope) {
  const size_t name = name_after(code, mark);
  if (!is_word(code[name])) return std::nullopt;
  const size_t open = code[name + 1] == "<" ? code.after(name + 1) : name + 1;
  const size_t close = code.partner(open);
  size_t body = close;
  while (!ends_declaration(code[body])) body = code.after(body);
  const size_t last = code[body] == "{" ? code.partner(body) : kNone;
  if (last == kNone) return std::nullopt;
  return KernelEntry{.name = std::string(code[name]),
                     .template_parameters = template_parameters_before(code, mark),
                     .parameters = list_in(code, open, close),
                     .scope = scope,
                     .task_type = task_type_at(code, mark),
                     .is_template = head_has(code, mark, {"template"}),
                     .mark = mark,
                     .name_token = name,
                     .first_brace = body,
                     .last_brace = last};
}

// The functions with this qualifier that are defined outside classes.
std::vector<KernelEntry> definitions_with(std::string_view qualifier,
                                          const PreprocessedCode& code) {
  std::vector<KernelEntry> functions;
  std::vector<std::string> scopes = {"::"};
  for (size_t i = 0; i < code.size(); ++i) {
    if (code[i] == "{") {
      const bool opens_scope = code[i - 2] == "extern" || head_has(code, i - 1, {"namespace"});
      scopes.push_back(opens_scope && !scopes.back().empty()
                           ? scopes.back() + namespace_opened_at(code, i)
                           : "");
    }
    if (code[i] == "}" && scopes.size() > 1) scopes.pop_back();
    if (code[i] != qualifier || scopes.back().empty()) continue;
    if (std::optional<KernelEntry> function = definition_at(code, i, scopes.back())) {
      i = function->last_brace;
      functions.push_back(std::move(*function));
    }
  }
  return functions;
}

enum class Passing { kPointer, kValue, kCopied };

// A client's file may not have the author's types, so the launcher's parameters name none.
Passing passing_of(const Declared& parameter) {
  const std::vector<Token> tokens = tokenize(parameter.type);
  if (std::ranges::any_of(tokens, [](const Token& token) { return token.text == "*"; }))
    return Passing::kPointer;
  const bool is_builtin = std::ranges::all_of(
      tokens, [](const Token& token) { return is_builtin_type_word(token.text); });
  return is_builtin ? Passing::kValue : Passing::kCopied;
}

bool has_launcher(const KernelEntry& entry, const std::vector<KernelEntry>& all) {
  return !entry.is_template && std::ranges::count(all, entry.name, &KernelEntry::name) == 1;
}

std::string launcher_head(const KernelEntry& entry) {
  std::string parameters;
  for (size_t i = 0; i < entry.parameters.size(); ++i) {
    const Passing passing = passing_of(entry.parameters[i]);
    parameters += text(", {} foothill_{}",
                       passing == Passing::kPointer ? "void*"
                       : passing == Passing::kValue ? entry.parameters[i].type
                                                    : "::foothill::kernel::Argument",
                       i);
  }
  return text("uint32_t aclrtlaunch_{}(uint32_t foothill_block_dim, void* foothill_stream{})",
              entry.name, parameters);
}

std::string launch_opening(std::string name, std::string_view capture) {
  std::erase_if(name, [](char letter) { return letter == '"' || letter == '\\'; });
  return text("::foothill::kernel::stream_launcher(\"{}\", [{}](auto... foothill_arguments) {{ ",
              name, capture);
}
constexpr const char* kLaunchMiddle = "(foothill_arguments...); }, ";

std::string launcher_definition(const KernelEntry& entry) {
  std::string copies;
  std::vector<std::string> arguments;
  for (size_t i = 0; i < entry.parameters.size(); ++i) {
    const Declared& parameter = entry.parameters[i];
    arguments.push_back(text("foothill_{}", i));
    if (passing_of(parameter) != Passing::kCopied) continue;
    copies += text(
        "std::decay_t<{0}> foothill_{1}_copy{{}}; if (const uint32_t foothill_status = "
        "::foothill::kernel::take_argument(\"{2}\", \"argument {3}\", foothill_{1}, "
        "foothill_{1}_copy)) return foothill_status; ",
        parameter.type, i, entry.name, i + 1);
    arguments.back() += "_copy";
  }
  return text(
      " extern \"C\" __attribute__((weak, visibility(\"default\"))) {} {{ {}return "
      "{}{}{}foothill_block_dim, nullptr, foothill_stream)({}); }}",
      launcher_head(entry), copies, launch_opening(entry.name, ""), entry.name, kLaunchMiddle,
      join(arguments));
}

// Where the expression starts that ends before `end`: a name with its scopes and arguments.
size_t start_of_callee(const PreprocessedCode& code, size_t end) {
  static const std::set<std::string_view> kKeywords = {"return", "else", "do"};
  const auto is_name = [&](size_t i) { return is_word(code[i]) && !kKeywords.contains(code[i]); };
  if (code[end - 1] == ")") return code.partner(end - 1);
  for (size_t start = end;; start -= 2) {
    const size_t name =
        (code[start - 1] == ">" || code[start - 1] == "]" ? code.partner(start - 1) : start) - 1;
    if (!is_name(name)) return start != end ? start : kNone;
    start = name;
    if (!code.is_at(start - 2, "::")) return start;
  }
}

// The tokens of a launch on a stream.
struct LaunchTokens {
  size_t callee;
  size_t open;   // Of <<<, or else of the arguments of a launcher.
  size_t close;  // Of >>>, or else kNone.
  size_t last;

  std::string name_in(const PreprocessedCode& code) const {
    return text("{}: the launch of {}", code.place_of(callee), code.text_of(callee, open));
  }
};

LaunchTokens launch_at(const PreprocessedCode& code, size_t open) {
  const size_t callee = start_of_callee(code, open);
  size_t close = open + 3;
  while (!ends_declaration(code[close]) && !(code.is_at(close, ">>>") && code[close + 3] == "(")) {
    close = code[close] == "<" ? close + 1 : code.after(close);
  }
  const size_t last = ends_declaration(code[close]) ? kNone : code.partner(close + 3);
  if (callee == kNone || last == kNone) {
    refuse("{}: a launch must have the form kernel<<<blockDim, nullptr, stream>>>(arguments)",
           code.place_of(open));
  }
  return {callee, open, close, last};
}

bool calls_launcher(const PreprocessedCode& code, size_t name) {
  return code[name].starts_with(kLauncherPrefix) && code[name + 1] == "(" &&
         (!is_word(code[name - 1]) || code[name - 1] == "return" || code[name - 1] == "else") &&
         code[name - 1] != "." && !code.is_at(name - 2, "->") && !code.is_at(name - 2, "::");
}

std::vector<LaunchTokens> launch_tokens_in(const PreprocessedCode& code) {
  std::vector<LaunchTokens> launches;
  for (size_t i = 0; i < code.size(); ++i) {
    if (code.is_at(i, "<<<") && code[i - 1] != "operator") launches.push_back(launch_at(code, i));
    if (calls_launcher(code, i)) launches.push_back({i, i + 1, kNone, code.after(i + 1) - 1});
  }
  return launches;
}

void rewrite_launch(const PreprocessedCode& code, const LaunchTokens& launch, const Rewriting& how,
                    Edits& edits) {
  const auto [callee, open, close, last] = launch;
  if (how.dropped_launches.contains(launch.name_in(code))) {
    edits.insert_before(callee, "(::foothill::kernel::report_dropped_launch(), ");
    edits.insert_after(last, ")");
  }
  if (close == kNone) return;
  edits.insert_before(callee, " " + launch_opening(code.text_of(callee, open), "="));
  edits.replace(open, open + 3, kLaunchMiddle);
  edits.replace(close, close + 3, ")");
  // NULL is an integer once it has passed through a template.
  for (size_t i = close + 3; i < last; ++i) {
    if (code[i] == "__null") edits.replace(i, i + 1, "nullptr");
  }
}

}  // namespace

std::vector<KernelEntry> find_kernel_entries(std::string_view preprocessed) {
  return entries_in(PreprocessedCode(preprocessed));
}

std::vector<KernelEntry> entries_in(const PreprocessedCode& code) {
  return definitions_with(kEntryMark, code);
}

std::vector<KernelEntry> device_functions_in(const PreprocessedCode& code) {
  std::vector<KernelEntry> functions = definitions_with(kDeviceMark, code);
  std::erase_if(functions, [&](const KernelEntry& function) {
    return function.is_template || code.is_sdks(function.mark) ||
           code[function.name_token - 1] == ":" || code[function.name_token - 1] == "~" ||
           code[function.name_token + 1] != "(" ||
           head_has(code, function.mark,
                    {kEntryMark, "inline", "__inline__", "static", "constexpr", "auto", "operator",
                     "."});
  });
  return functions;
}

std::vector<KernelEntry> device_members_and_templates_in(const PreprocessedCode& code) {
  std::vector<KernelEntry> functions = definitions_with(kDeviceMark, code);
  std::erase_if(functions, [&](const KernelEntry& function) {
    const std::string_view before_body = code[function.first_brace - 1];
    return code.is_sdks(function.mark) || (before_body != ")" && before_body != "const") ||
           !(function.is_template || code[function.name_token - 1] == ":") ||
           head_has(code, function.mark, {kEntryMark, "inline", "__inline__", "constexpr"});
  });
  return functions;
}

std::set<std::string> launches_in(const PreprocessedCode& code) {
  std::set<std::string> names;
  for (const LaunchTokens& launch : launch_tokens_in(code)) names.insert(launch.name_in(code));
  return names;
}

std::string without_launches(std::string_view preprocessed) {
  const PreprocessedCode code(preprocessed);
  Edits edits(code);
  for (const LaunchTokens& launch : launch_tokens_in(code)) {
    if (launch.close != kNone) edits.replace(launch.callee, launch.last + 1, "0U");
  }
  return edits.applied_to(preprocessed);
}

std::string rewrite_kernel_source(std::string_view preprocessed, const Rewriting& how) {
  const PreprocessedCode code(preprocessed);
  const std::vector<KernelEntry> entries = entries_in(code);
  Edits edits(code);
  translate_spellings(code, edits);
  rewrite_for_cores(code, entries, how, edits);
  for (const LaunchTokens& launch : launch_tokens_in(code))
    rewrite_launch(code, launch, how, edits);
  for (const KernelEntry& entry : entries) {
    if (how.define_launchers && has_launcher(entry, entries))
      edits.insert_after(entry.last_brace, launcher_definition(entry));
  }
  return edits.applied_to(preprocessed);
}

std::vector<Launcher> launchers_of(const std::vector<KernelEntry>& entries) {
  std::vector<Launcher> launchers;
  for (const KernelEntry& entry : entries) {
    if (has_launcher(entry, entries))
      launchers.push_back({entry.name, text("extern \"C\" {};\n", launcher_head(entry))});
  }
  return launchers;
}

}  // namespace foothill::cli
