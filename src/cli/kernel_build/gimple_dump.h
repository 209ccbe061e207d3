// Reads what g++ dumps of a compilation: each function as simple statements, with their types.
#pragma once

#include <map>
#include <string_view>
#include <vector>

namespace foothill::cli {

// The path of the dump follows.
constexpr const char* kDumpGimpleTo = "-fdump-tree-ssa-lineno-asmname=";

// All the views are of the dump's text.
struct GimpleStatement {
  std::string_view file;
  int line = 0;
  size_t column = 0;        // From 1.
  std::string_view result;  // The variable that it assigns, if any.
  std::string_view callee;  // The symbol that it calls, if any.
  std::string_view cast_to;
  std::string_view cast_from;  // The operand's type. Empty if it is not known.
  std::string_view cast_name;  // The variable or the member that the operand was read from.
};

struct GimpleFunction {
  std::vector<GimpleStatement> statements;
  // Of its parameters and variables. A name that has two types has an empty one.
  std::map<std::string_view, std::string_view> types;
  // The member that each of the compiler's own variables was read from, if any.
  std::map<std::string_view, std::string_view> members;

  // `value` may be one version of a variable, such as "count_5".
  std::string_view type_of(std::string_view value) const;
};

struct DumpedFunction {
  std::string_view name;  // "ns::Kernel<float>::Compute"
  std::string_view text;
};

// By symbol. Most are the host's, and need never be read.
std::map<std::string_view, DumpedFunction> split_gimple(std::string_view dump);

// The key of the function that a call of `symbol` runs, or else `symbol`.
std::string_view defined_symbol(const std::map<std::string_view, DumpedFunction>& functions,
                                std::string_view symbol);

GimpleFunction read_gimple(std::string_view function);

}  // namespace foothill::cli
