#include "cli/rewriter/thread_indices.h"

#include <map>
#include <string_view>

namespace foothill::cli {

void free_unused_thread_indices(const PreprocessedCode& code, Edits& edits) {
  constexpr size_t kBeforeName = 4;  // using fhk::
  std::map<std::string_view, size_t> unused;
  for (size_t i = 0; i < code.size(); ++i) {
    const std::string_view name = code[i];
    if (name != "threadIdx" && name != "blockDim" && name != "blockIdx" && name != "gridDim")
      continue;
    if (code.is_sdks(i) && code[i - kBeforeName] == "using") unused[name] = i;
    if (code[i + 1] == "." && (code[i + 2] == "x" || code[i + 2] == "y" || code[i + 2] == "z"))
      unused.erase(name);
  }
  for (const auto& [name, place] : unused) edits.replace(place - kBeforeName, place + 2);
}

}  // namespace foothill::cli
