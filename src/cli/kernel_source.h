// What must be done to preprocessed Ascend C before a host compiler can take it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace foothill::cli {

struct Declared {
  std::string type;  // "uint8_t *", "typename"
  std::string name;  // Empty if it has none.
};

// The definition of a __global__ function.
struct KernelEntry {
  std::string name;
  std::vector<Declared> template_parameters;
  std::vector<Declared> parameters;
  std::string scope = "::";    // Or such as "::kernels::".
  std::string task_type = {};  // An expression, if a qualifier such as __cube__ gives one.
  size_t first_brace = 0;      // The numbers of its body's first and last tokens.
  size_t last_brace = 0;
};

// The preprocessor must be given this flag, so that entries can be found in its output.
constexpr const char* kKeepEntryMarks = "-D__global__=__global__";

std::vector<KernelEntry> find_kernel_entries(std::string_view preprocessed);

// Turns each <<<>>> into C++, and may define aclrtlaunch_<name> after each entry. Every line keeps
// its number. Fails, naming the file and the line, on a launch that it cannot read.
std::string rewrite_kernel_source(std::string_view preprocessed, bool define_launchers = false);

struct Launcher {
  std::string kernel;
  std::string declaration;
};

// Templates and overloaded entries have none.
std::vector<Launcher> launchers_of(const std::vector<KernelEntry>& entries);

}  // namespace foothill::cli
