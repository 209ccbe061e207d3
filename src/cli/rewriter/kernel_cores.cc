#include "cli/rewriter/kernel_cores.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "cli/rewriter/kernel_spellings.h"

namespace foothill::cli {
namespace {

// The first token of `::AscendC::g_coreType`, or of a shorter spelling.
size_t start_of_core_type(const PreprocessedCode& code, size_t name) {
  size_t first = name;
  while (code.is_at(first - 2, "::")) {
    first -= 2;
    if (code[first - 1] != "AscendC" && code[first - 1] != "tik2") break;
    --first;
  }
  return first;
}

// None if the author has a variable of that name.
std::vector<size_t> uses_of_core_type(const PreprocessedCode& code) {
  static const std::set<std::string_view> kBeforeValues = {"return", "case", "and", "or", "not"};
  std::vector<size_t> uses;
  for (size_t i = 0; i < code.size(); ++i) {
    if (code[i] != "g_coreType" || code.is_sdks(i)) continue;
    const std::string_view before = code[start_of_core_type(code, i) - 1];
    if (before == "using") continue;
    if (is_word(before) && !kBeforeValues.contains(before)) return {};
    uses.push_back(i);
  }
  return uses;
}

void fix_core_type(const PreprocessedCode& code, const Rewriting& how, Edits& edits) {
  const bool is_cube = how.build == CoreBuild::kCube;
  for (const size_t use : uses_of_core_type(code)) {
    const size_t first = start_of_core_type(code, use);
    edits.replace(first, use + 1, is_cube ? " ::AscendC::AIC" : " ::fhk::core_type()");
    // `if ASCEND_IS_AIC` may guard a template's use of what only that kind's macro declares.
    const bool is_bare_test = code[first - 2] == "if" && code.is_at(use + 1, "==") &&
                              code.after(first - 1) == use + 10 && code[use + 5] == "AscendC";
    if (is_bare_test && how.has_lines_for_one_kind) edits.insert_after(first - 2, " constexpr");
  }
}

// Gives a name to each parameter that has none.
std::vector<std::string> parameter_names(const KernelEntry& function, Edits& edits) {
  std::vector<std::string> names;
  for (const Declared& parameter : function.parameters) {
    names.push_back(parameter.name);
    if (!names.back().empty()) continue;
    names.back() = text("foothill_{}", names.size());
    edits.insert_after(parameter.name_token, " " + names.back());
  }
  return names;
}

std::string call_of_cube_build(const PreprocessedCode& code, const KernelEntry& function,
                               Edits& edits) {
  std::vector<std::string> types;
  std::vector<std::string> arguments;
  for (const std::string& name : parameter_names(function, edits)) {
    const std::string& type = function.parameters[types.size()].type;
    const char* dots = type.ends_with("...") ? "..." : "";
    types.push_back(text("decltype({}){}", name, dots));
    arguments.push_back(text("static_cast<decltype({0})&&>({0}){1}", name, dots));
  }
  const std::string result =
      function.is_template || code[function.name_token - 1] == "void"
          ? "void"
          : text("decltype({}{}({}))", function.scope, function.name, join(arguments));
  return text("reinterpret_cast<{} (*)({})>(foothill_entry.cube_build)({})", result, join(types),
              join(arguments));
}

// core_objects.cc fills in the record, which it finds by this name.
std::string prologue(const PreprocessedCode& code, const KernelEntry& function, CoreBuild build,
                     Edits& edits) {
  const std::string record =
      " static ::foothill::kernel::Entry foothill_entry = {&::foothill::kernel::no_cube_build};";
  const char* entering = "::foothill::kernel::enter_entry(foothill_entry)";
  if (build != CoreBuild::kVector) return text("{} {};", record, entering);
  return text("{} if ({}) return {};", record, entering, call_of_cube_build(code, function, edits));
}

bool names_cube_cores(std::string_view word) {
  return word == "__cube__" || word == "__mix__" ||
         (word.starts_with("KERNEL_TYPE_") && word.find("_AIC_") != std::string_view::npos);
}

bool declares_vector_cores(const PreprocessedCode& code, const KernelEntry& entry) {
  for (size_t i = entry.first_brace; i < entry.last_brace; ++i) {
    if (code[i] == "declare_task_type" && code[i + 2].starts_with("KERNEL_TYPE_") &&
        code[i + 4] == "true")
      return true;
  }
  return !entry.task_type.empty();
}

}  // namespace

bool asks_for_core_type(const PreprocessedCode& code) { return !uses_of_core_type(code).empty(); }

bool can_run_on_cube_cores(const PreprocessedCode& code) {
  const std::vector<KernelEntry> entries = entries_in(code);
  if (entries.empty())
    return !device_functions_in(code).empty() || !device_members_and_templates_in(code).empty();
  for (size_t i = 0; i < code.size(); ++i) {
    if (names_cube_cores(code[i]) && !code.is_sdks(i)) return true;
  }
  return !std::ranges::all_of(
      entries, [&](const KernelEntry& entry) { return declares_vector_cores(code, entry); });
}

void rewrite_for_cores(const PreprocessedCode& code, const std::vector<KernelEntry>& entries,
                       const Rewriting& how, Edits& edits) {
  fix_core_type(code, how, edits);
  if (how.build == CoreBuild::kVector && how.has_lines_for_one_kind) {
    for (const KernelEntry& function : device_members_and_templates_in(code))
      edits.insert_after(function.first_brace, " ::foothill::kernel::enter_vector_build();");
  }
  std::vector<KernelEntry> functions =
      how.build == CoreBuild::kOnly ? std::vector<KernelEntry>() : device_functions_in(code);
  functions.insert(functions.end(), entries.begin(), entries.end());
  for (const KernelEntry& function : functions) {
    // Or the compiler might keep only copies that it has inlined, or whose parameters it has
    // changed.
    edits.insert_before(function.mark, "__attribute__((used))");
    if (how.build == CoreBuild::kCube) continue;
    if (!function.task_type.empty()) {
      edits.insert_after(
          function.first_brace,
          text(" ::foothill::kernel::declare_task_type({}, true);", function.task_type));
    }
    edits.insert_after(function.first_brace, prologue(code, function, how.build, edits));
  }
}

}  // namespace foothill::cli
