#include "cli/rewriter/kernel_spellings.h"

#include <dlfcn.h>

#include <set>
#include <utility>
#include <vector>

#include "base/text.h"
#include "cli/rewriter/own_names.h"
#include "cli/rewriter/thread_indices.h"

namespace foothill::cli {
namespace {

// The end of a qualifier such as [aicore] or [host, aicore] that starts here, or else `open`. What
// follows it tells it from a subscript.
size_t end_of_bracketed_qualifier(const PreprocessedCode& code, size_t open) {
  size_t i = open;
  while (code[i] == (i == open ? "[" : ",") && (code[i + 1] == "aicore" || code[i + 1] == "host"))
    i += 2;
  const bool declares = is_word(code[i + 1]) || code[i + 1] == "~" || code.is_at(i + 1, "::") ||
                        (code[open - 1] == ")" && code[i + 1] == "{");
  return i > open && code[i] == "]" && declares ? i + 1 : open;
}

void translate_qualifiers(const PreprocessedCode& code, Edits& edits) {
  static const std::set<std::string_view> kErased = {kEntryMark, kDeviceMark, "__vector__",
                                                     "__cube__"};
  bool is_inline = false;
  for (size_t i = 0; i < code.size(); ++i) {
    const std::string_view token = code[i];
    if (ends_declaration(token)) is_inline = false;
    if (token == "[") {
      edits.replace(i, end_of_bracketed_qualifier(code, i));
    } else if (kErased.contains(token)) {
      edits.replace(i, i + 1);
    } else if (token == "__mix__" && code[i + 1] == "(") {
      edits.replace(i, code.after(i + 1));
    } else if (token == "__noinline__" && code[i + 1] != ")" && code[i + 1] != "," &&
               code[i + 1] != "]") {
      // No macro can do this, since system headers have the word inside attributes.
      edits.replace(i, i + 1, "__attribute__((noinline))");
    } else if (token == "inline" || token == "__inline__") {
      if (std::exchange(is_inline, true)) edits.replace(i, i + 1);
    } else if (token == "tik2" && code[i - 1] == "namespace" &&
               (code[i + 1] == "{" || code[i + 1] == ":") && code[i - 2] != "using") {
      edits.replace(i, i + 1, "AscendC");  // An alias cannot be opened.
    }
  }
}

// The functions that the code declares as entries, or launches.
std::set<std::string_view> kernel_names(const PreprocessedCode& code) {
  std::set<std::string_view> names;
  for (size_t i = 0; i < code.size(); ++i) {
    if (code[i] == kEntryMark) names.insert(code[name_after(code, i)]);
    if (code.is_at(i, "<<<")) names.insert(code[i - 1]);
    if (code[i + 1] == "(" && code[i + 2] == "foothill_arguments") names.insert(code[i]);
  }
  return names;
}

// With C's linkage, an entry named `hypot` would clash with the library's declaration, and one
// named `exp` would take the library's place for the whole process.
void overload_c_functions(const PreprocessedCode& code, Edits& edits) {
  std::set<std::string_view> names = kernel_names(code);
  std::erase_if(names, [](std::string_view name) { return !is_in_c_library(std::string(name)); });
  std::vector<bool> is_c_block = {false};
  for (size_t i = 0, first = 0; i < code.size() && !names.empty(); ++i) {
    if (code[i] == "{") {
      is_c_block.push_back(code[i - 1] == R"("C")" ||
                           (is_c_block.back() && code[first] == "namespace"));
    }
    if (code[i] == "}" && is_c_block.size() > 1) is_c_block.pop_back();
    if (ends_declaration(code[i])) first = i + 1;
    if (!names.contains(code[i]) || code[i + 1] != "(" || !code.is_authors(i)) continue;
    size_t linkage = first;
    while (linkage < i && code[linkage] != R"("C")") ++linkage;
    if (linkage < i) {
      edits.replace(linkage, linkage + 1, R"("C++")");
    } else if (is_c_block.back() && code[first] != "static") {
      edits.insert_before(first, R"(extern "C++" )");
    }
  }
}

// The function templates that the SDK declares in its namespaces.
std::set<std::string_view> templates_of_language(const PreprocessedCode& code) {
  std::set<std::string_view> names;
  for (size_t i = 0, first = 0; i < code.size(); ++i) {
    if (code[i] == "template" && code[i + 1] == "<" && code.is_sdks(i))
      names.insert(code[name_after(code, code.after(i + 1) - 1)]);
    if (code[i] == "{" && code[first] != "namespace") i = code.after(i) - 1;
    if (ends_declaration(code[i])) first = i + 1;
  }
  return names;
}

// Before C++20, g++ reads `Adds<float>(...)` as a call only if it sees some template of that name.
// It then finds the right one by the arguments. So each such name gets one that no call matches.
void declare_called_templates(const PreprocessedCode& code, Edits& edits) {
  const std::set<std::string_view> ours = templates_of_language(code);
  std::set<std::string_view> called;
  std::set<std::string_view> no_functions;
  bool sees_language = false;
  for (size_t i = 0, depth = 0; i < code.size(); ++i) {
    depth += code[i] == "{" ? 1 : code[i] == "}" ? -1 : 0;
    if (depth == 0 && code[i] == "using" && code[i + 1] == "namespace" &&
        code[i + 2] == "AscendC" && code[i + 3] == ";")
      sees_language = true;
    // Its names meet no others.
    if (code[i] == "enum" && code[i + 1] == "class") {
      while (!ends_declaration(code[i])) ++i;
      i = code.after(i) - 1;
    }
    if (!is_word(code[i]) || !ours.contains(code[i]) || code.is_at(i - 2, "::")) continue;
    const bool is_call = code[i + 1] == "<" && code[code.after(i + 1)] == "(";
    if (code[i - 1] == "." || code.is_at(i - 2, "->") || code[i - 1] == "template") continue;
    if (!is_call && code[i + 1] != "(") no_functions.insert(code[i]);
    if (is_call && !sees_language && code.is_authors(i)) called.insert(code[i]);
  }
  for (const std::string_view name : called) {
    if (!no_functions.contains(name))
      edits.insert_before(0, text("template <class> void {}(struct FoothillNothing*); ", name));
  }
}

// The device's build makes the type that REGISTER_TILING_DEFAULT names known to the whole file.
void spread_tiling_type(const PreprocessedCode& code, Edits& edits) {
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
  for (const size_t use : uses) edits.replace(use, use + 1, *types.begin());
}

}  // namespace

size_t name_after(const PreprocessedCode& code, size_t qualifier) {
  static const std::set<std::string_view> kNoNames = {"__attribute__", "__mix__", "decltype"};
  const auto is_name = [&](size_t i) {
    return is_word(code[i]) && !kNoNames.contains(code[i]) &&
           code[code[i + 1] == "<" ? code.after(i + 1) : i + 1] == "(";
  };
  size_t name = qualifier + 1;
  while (!ends_declaration(code[name]) && !is_name(name)) name = code.after(name);
  return name;
}

bool is_in_c_library(const std::string& name) {
  return dlsym(RTLD_DEFAULT, name.c_str()) != nullptr;
}

void translate_spellings(const PreprocessedCode& code, Edits& edits) {
  translate_qualifiers(code, edits);
  overload_c_functions(code, edits);
  declare_called_templates(code, edits);
  spread_tiling_type(code, edits);
  make_way_for_own_names(code, edits);
  free_unused_thread_indices(code, edits);
}

}  // namespace foothill::cli
