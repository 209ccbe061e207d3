#include "cli/kernel_build/device_refusals.h"

#include <algorithm>
#include <iomanip>
#include <optional>
#include <set>
#include <sstream>

#include "base/text.h"
#include "cli/compiler.h"
#include "cli/files.h"
#include "cli/kernel_build/float_casts.h"
#include "cli/kernel_build/gimple_dump.h"
#include "cli/rewriter/kernel_source.h"
#include "cli/rewriter/kernel_spellings.h"
#include "cli/rewriter/preprocessed_code.h"
#include "cli/rewriter/tokens.h"

namespace foothill::cli {
namespace {

using Names = std::set<std::string_view>;

const Names kHostClasses = {"basic_ostream", "basic_string", "deque",      "function",
                            "list",          "map",          "multimap",   "multiset",
                            "set",           "shared_ptr",   "unique_ptr", "unordered_map",
                            "unordered_set", "vector"};

const Names kHostMathematics = {"acos",  "asin", "atan", "atan2", "cbrt",  "ceil", "cos", "cosh",
                                "erf",   "exp",  "exp2", "expm1", "floor", "fmod", "log", "log10",
                                "log1p", "log2", "pow",  "round", "sin",   "sinh", "tan", "tanh"};

// "ns::Kernel::Compute" for "ns::Kernel<float>::Compute<2>". An operator's sign may be lost.
std::string without_template_arguments(std::string_view name) {
  std::string plain;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '<') ++depth;
    if (depth == 0) plain += letter;
    if (letter == '>' && depth > 0) --depth;
  }
  return plain;
}

std::string_view last_part(std::string_view name) { return name.substr(name.rfind(':') + 1); }

std::string_view class_part(std::string_view name) {
  const size_t end = name.rfind("::");
  return end == std::string_view::npos ? "" : last_part(name.substr(0, end));
}

bool is_unsigned(std::string_view type) {
  return type.ends_with("unsigned int") || type == "unsigned char" || type == "size_t" ||
         (type.starts_with("uint") && type.ends_with("_t"));
}

bool is_integer(std::string_view type) { return type.ends_with("int") || type.ends_with("char"); }

// The compiler's own variables start with _ or hold a dot.
bool is_authors_variable(std::string_view name) {
  return !name.starts_with('_') && is_word(name) && name.find_first_of(".-[") == std::string::npos;
}

bool is_float16_arithmetic(std::string_view name) {
  constexpr std::string_view kSigns = "+-*/";
  constexpr std::string_view kBinary = "foothill::kernel::operator";
  if (name.starts_with("foothill::kernel::Float16<")) {
    return name.ends_with('=') && kSigns.find(name[name.size() - 2]) != std::string::npos;
  }
  return name.starts_with(kBinary) &&
         name.substr(kBinary.size() + 1).starts_with("<foothill::float_to_");
}

std::optional<std::string> refusal_of_mixed_types(std::string_view name) {
  if (!name.starts_with("min<") && !name.starts_with("max<")) return std::nullopt;
  const size_t comma = name.find(", ");
  if (comma == std::string::npos) return std::nullopt;
  const std::string_view first = name.substr(4, comma - 4);
  const std::string_view second =
      name.substr(comma + 2, name.find_first_of(",>", comma + 2) - comma - 2);
  if (first == second || !is_integer(first) || !is_integer(second)) return std::nullopt;
  return text("{} of {} and {} is ambiguous to a device's compiler: cast one to the other's type",
              name.substr(0, 3), first, second);
}

std::optional<std::string> refusal_of_library_call(std::string_view name) {
  if (is_float16_arithmetic(name)) {
    return "a device's compiler has no arithmetic on half or bfloat16_t scalars: convert them to "
           "float first";
  }
  if (auto refusal = refusal_of_mixed_types(name)) return refusal;
  const std::string plain = without_template_arguments(name);
  const bool is_standard = plain.starts_with("std::");
  if (is_standard && kHostClasses.contains(class_part(plain))) {
    if (last_part(plain).starts_with('~')) return std::nullopt;
    return text("a device's compiler has no std::{}", class_part(plain));
  }
  std::string_view function = is_standard ? last_part(plain) : plain;
  if (function.starts_with("__builtin_")) function.remove_prefix(function.find("n_") + 2);
  if (kHostMathematics.contains(function) ||
      (function.ends_with('f') &&
       kHostMathematics.contains(function.substr(0, function.size() - 1)))) {
    return text("a device's compiler has no {}: use a vector call", plain);
  }
  if (plain == "malloc" || plain == "calloc" || plain == "_Znwm" || plain == "_Znam") {
    return "a device gives a kernel no heap: use a buffer of the TPipe";
  }
  if (plain == "__cxa_throw") return "a kernel cannot throw on a device";
  return std::nullopt;
}

// Whether the line lies in an #if that tells a CPU's build from a device's.
bool is_for_cpu_builds(const std::string& file, int line) {
  if (!is_file(file)) return false;
  std::istringstream lines(read_file(file));
  std::vector<bool> conditions;
  for (std::string words; line-- > 0 && std::getline(lines, words);) {
    const std::vector<Token> tokens = tokenize(words);
    if (tokens.size() < 2 || tokens[0].text != "#") continue;
    if (tokens[1].text.starts_with("if")) conditions.push_back(false);
    if (conditions.empty()) continue;
    if (words.find("ASCENDC_CPU_DEBUG") != std::string::npos ||
        words.find("__CCE_KT_TEST__") != std::string::npos) {
      conditions.back() = conditions.back() || tokens[1].text.find("if") != std::string::npos;
    }
    if (tokens[1].text == "endif") conditions.pop_back();
  }
  return std::ranges::count(conditions, true) > 0;
}

// By "file:line". A system header's macro splits a line into several.
std::multimap<std::string, std::string_view> authors_lines_in(std::string_view source) {
  const PreprocessedCode code(source);
  std::multimap<std::string, std::string_view> lines;
  for (size_t i = 0, end = 0; i < code.size(); ++i) {
    if (code.offset(i) < end || !code.is_authors(i)) continue;
    const size_t start = source.rfind('\n', code.offset(i)) + 1;
    end = source.find('\n', start);
    lines.emplace(code.place_of(i), source.substr(start, end - start));
  }
  return lines;
}

std::string place_of(const GimpleStatement& statement) {
  return text("{}:{}", statement.file, statement.line);
}

class RefusalSearch {
 public:
  explicit RefusalSearch(const CompiledKernel& kernel)
      : entries_(find_kernel_entries(kernel.preprocessed)),
        functions_(split_gimple(kernel.gimple)),
        authors_lines_(authors_lines_in(kernel.rewritten)) {
    const PreprocessedCode code(kernel.preprocessed);
    for (size_t i = 0; i < code.size(); ++i) {
      const bool is_mark = code[i] == kDeviceMark || (code[i] == "aicore" && code[i - 1] == "[");
      if (is_mark || code[i] == "constexpr") note_declared_name(code, i);
      if (code[i] == kEntryMark && !is_marked_near(code, i)) shows_marks_ = false;
    }
  }

  std::vector<DeviceRefusal> run() {
    for (const auto& [symbol, function] : functions_) {
      const std::string name = "::" + without_template_arguments(function.name);
      for (const KernelEntry& entry : entries_) {
        if (name == entry.scope + entry.name) visit(symbol);
      }
    }
    return std::move(found_);
  }

 private:
  static bool is_marked_near(const PreprocessedCode& code, size_t i) {
    while (!ends_declaration(code[i - 1])) --i;
    while (!ends_declaration(code[i]) && code[i] != kDeviceMark && code[i] != "aicore") ++i;
    return !ends_declaration(code[i]);
  }

  // Overloads and classes are not told apart, so a name that is marked anywhere counts as marked.
  void note_declared_name(const PreprocessedCode& code, size_t i) {
    for (; !ends_declaration(code[i]) && code[i] != "="; ++i) {
      if (code[i + 1] == "(" || code[i + 1] == "<") marked_.insert(code[i]);
    }
  }

  const GimpleFunction& body_of(std::string_view symbol) {
    const auto [place, is_new] = bodies_.try_emplace(symbol);
    if (!is_new) return place->second;
    place->second = read_gimple(functions_.at(symbol).text);
    for (GimpleStatement& statement : place->second.statements) {
      statement.callee = defined_symbol(functions_, statement.callee);
    }
    return place->second;
  }

  bool is_authors(std::string_view symbol) {
    if (!functions_.contains(symbol)) return false;
    const std::vector<GimpleStatement>& statements = body_of(symbol).statements;
    return std::ranges::any_of(statements, [&](const GimpleStatement& statement) {
      return authors_lines_.contains(place_of(statement));
    });
  }

  // Constructors, destructors and operators may be the compiler's own, or a lambda's.
  bool lacks_mark(const std::string& name) const {
    const std::string_view last = last_part(name);
    return shows_marks_ && !marked_.contains(last) && last != class_part(name) &&
           !last.starts_with('~') && name.find("operator") == std::string::npos;
  }

  // Shipped kernels convert unsigned variables implicitly, as in count + 0.0f.
  bool is_explicit(const GimpleStatement& conversion) const {
    const auto [first, end] = authors_lines_.equal_range(place_of(conversion));
    return std::any_of(first, end, [&](const auto& line) {
      return has_float_cast(line.second, conversion.column, conversion.cast_name);
    });
  }

  std::optional<std::string> refusal_of(const GimpleStatement& statement,
                                        const GimpleFunction& body) {
    if (statement.cast_to == "float" && is_unsigned(statement.cast_from) &&
        is_explicit(statement)) {
      return "a device's compiler refuses to cast an unsigned variable to float: cast it to a "
             "signed type first";
    }
    if (is_authors_variable(statement.result) && body.type_of(statement.result) == "double") {
      return "a device's compiler has no arithmetic in double: use float";
    }
    if (statement.callee.empty()) return std::nullopt;
    const auto callee = functions_.find(statement.callee);
    if (!is_authors(statement.callee)) {
      return refusal_of_library_call(callee != functions_.end() ? callee->second.name
                                                                : statement.callee);
    }
    const std::string name = without_template_arguments(callee->second.name);
    if (lacks_mark(name))
      return text("{} is not declared __aicore__, so a kernel cannot call it on a device", name);
    return std::nullopt;
  }

  void visit(std::string_view symbol) {
    if (!visited_.insert(symbol).second) return;
    const GimpleFunction& body = body_of(symbol);
    const std::string name = without_template_arguments(functions_.at(symbol).name);
    for (const GimpleStatement& statement : body.statements) {
      const std::string file(statement.file);
      if (const std::optional<std::string> refusal = refusal_of(statement, body)) {
        if (places_.emplace(file, statement.line, *refusal).second &&
            !is_for_cpu_builds(file, statement.line)) {
          found_.push_back({file, statement.line, std::string(last_part(name)), *refusal});
        }
      } else if (is_authors(statement.callee) && !visited_.contains(statement.callee) &&
                 !is_for_cpu_builds(file, statement.line)) {
        visit(statement.callee);
      }
    }
  }

  std::vector<KernelEntry> entries_;
  std::map<std::string_view, DumpedFunction> functions_;
  std::multimap<std::string, std::string_view> authors_lines_;
  std::map<std::string_view, GimpleFunction> bodies_;
  Names marked_;
  bool shows_marks_ = true;  // Not if the author defines __aicore__ as nothing.
  Names visited_;
  std::set<std::tuple<std::string, int, std::string>> places_;
  std::vector<DeviceRefusal> found_;
};

}  // namespace

std::vector<DeviceRefusal> find_device_refusals(const CompiledKernel& kernel) {
  return RefusalSearch(kernel).run();
}

std::string reporting_code(const std::vector<DeviceRefusal>& refusals) {
  std::ostringstream code;
  code << "#include "
       << std::quoted((ascendc_include_folder() / "foothill/detail/refusals.h").string())
       << "\n__attribute__((constructor)) static void report_refusals() {\n";
  for (const DeviceRefusal& refusal : refusals) {
    code << "  foothill::kernel::report_refusal("
         << std::quoted(fs::absolute(refusal.file).string()) << ", " << refusal.line << ", "
         << std::quoted(refusal.function) << ", " << std::quoted(refusal.message) << ");\n";
  }
  code << "}\n";
  return code.str();
}

}  // namespace foothill::cli
