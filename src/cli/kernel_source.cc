#include "cli/kernel_source.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "cli/preprocessed_code.h"
#include "cli/tokens.h"

namespace foothill::cli {
namespace {

constexpr size_t kNone = PreprocessedCode::kNone;
constexpr std::string_view kEntryMark = "__global__";

bool is_builtin_type_word(std::string_view word) {
  static const std::set<std::string_view> kWords = {
      "const",   "signed",  "unsigned", "bool",     "char",    "short",   "int",
      "long",    "float",   "double",   "size_t",   "int8_t",  "int16_t", "int32_t",
      "int64_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t"};
  return kWords.contains(word);
}

Declared declared_in(const PreprocessedCode& code, size_t first, size_t end) {
  size_t type_words = 0;
  for (size_t i = first; i + 1 < end; ++i)
    type_words += code[i] != "const" && code[i] != "struct" ? 1 : 0;
  const bool is_named = type_words > 0 && is_word(code[end - 1]) &&
                        !is_builtin_type_word(code[end - 1]) && code[end - 2] != ":";
  return {code.text_of(first, is_named ? end - 1 : end),
          std::string(is_named ? code[end - 1] : "")};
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

bool ends_declaration(std::string_view token) {
  return token.empty() || token == ";" || token == "{" || token == "}";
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

std::vector<KernelEntry> entries_in(const PreprocessedCode& code) {
  std::vector<KernelEntry> entries;
  std::vector<std::string> scopes = {"::"};
  for (size_t mark = 0; mark < code.size(); ++mark) {
    if (code[mark] == "{") scopes.push_back(scopes.back() + namespace_opened_at(code, mark));
    if (code[mark] == "}" && scopes.size() > 1) scopes.pop_back();
    if (code[mark] != kEntryMark) continue;
    size_t name = mark + 1;
    while (!ends_declaration(code[name]) &&
           !(is_word(code[name]) && code[name] != "__attribute__" && code[name + 1] == "(")) {
      name = code.after(name);
    }
    if (!is_word(code[name])) continue;
    const size_t close = code.partner(name + 1);
    size_t body = close;
    while (!ends_declaration(code[body])) body = code.after(body);
    const size_t last = code[body] == "{" ? code.partner(body) : kNone;
    if (last == kNone) continue;
    entries.push_back({std::string(code[name]), template_parameters_before(code, mark),
                       list_in(code, name + 1, close), code.offset(last) + 1, scopes.back()});
    mark = last;
  }
  return entries;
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
  return entry.template_parameters.empty() &&
         std::ranges::count(all, entry.name, &KernelEntry::name) == 1;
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

struct Edit {
  size_t offset;
  size_t erased;
  std::string inserted;
};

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

void rewrite_launch(const PreprocessedCode& code, size_t open, std::vector<Edit>& edits) {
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
  edits.push_back({code.offset(callee), 0, " " + launch_opening(code.text_of(callee, open), "=")});
  edits.push_back({code.offset(open), 3, kLaunchMiddle});
  edits.push_back({code.offset(close), 3, ")"});
  // NULL is an integer once it has passed through a template.
  for (size_t i = close + 3; i < last; ++i) {
    if (code[i] == "__null") edits.push_back({code.offset(i), code[i].size(), "nullptr"});
  }
}

// The device's build makes the type that REGISTER_TILING_DEFAULT names known to the whole file.
void spread_tiling_type(const PreprocessedCode& code, std::vector<Edit>& edits) {
  std::set<std::string> types;
  std::vector<size_t> uses;
  for (size_t i = 0; i < code.size(); ++i) {
    if (code[i] != "FoothillTilingData") continue;
    if (code[i - 1] != "using") {
      uses.push_back(i);
      continue;
    }
    size_t equals = i;
    while (!ends_declaration(code[equals]) && code[equals] != "=") ++equals;
    size_t end = equals;
    while (!ends_declaration(code[end])) ++end;
    types.insert(code.text_of(equals + 1, end));
  }
  if (types.size() != 1) return;
  for (const size_t use : uses)
    edits.push_back({code.offset(use), code[use].size(), *types.begin()});
}

// Not every version of the device's headers has each constant. Where the author has a global one of
// the same name, it gets another, or `using namespace AscendC` would make both ambiguous.
void rename_own_constants(const PreprocessedCode& code, std::vector<Edit>& edits) {
  std::set<std::string_view> ours;
  std::set<std::string_view> own;
  bool is_in_language = false;
  for (size_t i = 0, depth = 0; i < code.size(); ++i) {
    if (code[i] == "{" && depth++ == 0) is_in_language = code[i - 1] == "AscendC";
    if (code[i] == "}") --depth;
    const bool is_defined = is_word(code[i]) && is_word(code[i - 1]) && code[i + 1] == "=";
    if (is_defined && depth == 1 && is_in_language && code[i - 2] == "constexpr")
      ours.insert(code[i]);
    if (is_defined && depth == 0 && ours.contains(code[i])) own.insert(code[i]);
    if (own.contains(code[i]) && !(code[i - 3] == "AscendC" && code[i - 1] == ":") &&
        !(depth > 0 && is_in_language)) {
      edits.push_back({code.offset(i) + code[i].size(), 0, "_"});
    }
  }
}

}  // namespace

std::vector<KernelEntry> find_kernel_entries(std::string_view preprocessed) {
  return entries_in(PreprocessedCode(preprocessed));
}

std::string rewrite_kernel_source(std::string_view preprocessed, bool define_launchers) {
  const PreprocessedCode code(preprocessed);
  std::vector<Edit> edits;
  spread_tiling_type(code, edits);
  rename_own_constants(code, edits);
  for (size_t i = 0; i < code.size(); ++i) {
    if (code[i] == kEntryMark)
      edits.push_back({code.offset(i), kEntryMark.size(), std::string(kEntryMark.size(), ' ')});
    if (code.is_at(i, "<<<") && code[i - 1] != "operator") rewrite_launch(code, i, edits);
  }
  const std::vector<KernelEntry> entries =
      define_launchers ? entries_in(code) : std::vector<KernelEntry>();
  for (const KernelEntry& entry : entries) {
    if (has_launcher(entry, entries)) edits.push_back({entry.end, 0, launcher_definition(entry)});
  }

  std::ranges::stable_sort(edits, {},
                           [](const Edit& edit) { return std::pair(edit.offset, edit.erased); });
  std::string rewritten;
  size_t done = 0;
  for (Edit& edit : edits) {
    if (edit.offset < done) continue;  // A launch inside another's arguments finds them twice.
    std::ranges::replace(edit.inserted, '\n', ' ');  // A copied literal may hold one.
    rewritten.append(preprocessed.substr(done, edit.offset - done)).append(edit.inserted);
    done = edit.offset + edit.erased;
  }
  return rewritten.append(preprocessed.substr(done));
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
