// What must be done to preprocessed Ascend C before a host compiler can take it.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cli/rewriter/preprocessed_code.h"

namespace foothill::cli {

struct Declared {
  std::string type;       // "uint8_t *", "typename"
  std::string name;       // Empty if it has none.
  size_t name_token = 0;  // If it has none, the token that it would follow.
};

// The definition of a __global__ function, or of another that runs on a core.
struct KernelEntry {
  std::string name;
  std::vector<Declared> template_parameters;
  std::vector<Declared> parameters;
  std::string scope = "::";    // Or such as "::kernels::".
  std::string task_type = {};  // An expression, if a qualifier such as __cube__ gives one.
  bool is_template = false;    // Or a specialisation of one.
  // The numbers of its tokens.
  size_t mark = 0;
  size_t name_token = 0;
  size_t first_brace = 0;
  size_t last_brace = 0;
};

// The preprocessor must be given this flag, so that entries can be found in its output.
constexpr const char* kKeepEntryMarks = "-D__global__=__global__";

std::vector<KernelEntry> find_kernel_entries(std::string_view preprocessed);
std::vector<KernelEntry> entries_in(const PreprocessedCode& code);

// The other __aicore__ functions that another file can call, apart from members and templates.
std::vector<KernelEntry> device_functions_in(const PreprocessedCode& code);
// Those that another file may call too, but that cannot pass a cube core on to its own build.
std::vector<KernelEntry> device_members_and_templates_in(const PreprocessedCode& code);

// Each launch on a stream, as "add.cpp:12: the launch of add".
std::set<std::string> launches_in(const PreprocessedCode& code);

// Every line keeps its number.
std::string without_launches(std::string_view preprocessed);

enum class CoreBuild { kOnly, kVector, kCube };

struct Rewriting {
  bool define_launchers = false;                // aclrtlaunch_<name> after each entry.
  std::set<std::string> dropped_launches = {};  // They are reported when they run.
  CoreBuild build = CoreBuild::kOnly;
  bool has_lines_for_one_kind = false;  // The preprocessor gives the two builds different code.
};

// Turns each <<<>>> and each of the device's spellings into C++. Every line keeps its number.
// Fails, naming the file and the line, on a launch that it cannot read.
std::string rewrite_kernel_source(std::string_view preprocessed, const Rewriting& how = {});

struct Launcher {
  std::string kernel;
  std::string declaration;
};

// Templates and overloaded entries have none.
std::vector<Launcher> launchers_of(const std::vector<KernelEntry>& entries);

}  // namespace foothill::cli
