#include "base/openmp_runtime.h"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <string_view>

namespace foothill {
namespace {

const void* library_of(const void* symbol) {
  Dl_info found{};
  return dladdr(symbol, &found) != 0 ? found.dli_fbase : nullptr;
}

// Null unless the runtime that runs our regions has it. A process may hold two.
template <class Function>
Function* optional_function(const char* name) noexcept {
  void* symbol = dlsym(RTLD_DEFAULT, name);
  if (symbol == nullptr) {
    dlerror();  // The program must not take it for its own.
    return nullptr;
  }
  const void* ours = library_of(reinterpret_cast<const void*>(&omp_get_num_threads));
  return library_of(symbol) == ours ? reinterpret_cast<Function*>(symbol) : nullptr;
}

// A number of KiB, or of the unit that follows it. 0 if it is not set.
size_t size_in_variable(const char* name) noexcept {
  const char* value = std::getenv(name);
  if (value == nullptr) return 0;
  char* unit = nullptr;
  const double number = static_cast<double>(std::strtoull(value, &unit, 10));
  while (std::isspace(static_cast<unsigned char>(*unit)) != 0) ++unit;
  const size_t power = std::string_view("bkmg").find(
      static_cast<char>(std::tolower(static_cast<unsigned char>(*unit))));
  const int shift = power == std::string_view::npos ? 10 : 10 * static_cast<int>(power);
  return static_cast<size_t>(std::min(number * (1 << shift), 0x1p62));
}

// Looked up as the library loads: GNU's runtime reads its variables then, and a handler of fork
// must not wait for the loader's lock.
auto* const pause_all = optional_function<int(int)>("omp_pause_resource_all");
auto* const llvm_stack_bytes = optional_function<size_t()>("kmp_get_stacksize_s");
const size_t stack_bytes_asked_for =
    std::max({size_in_variable("OMP_STACKSIZE"), size_in_variable("OMP_STACKSIZE_ALL"),
              size_in_variable("GOMP_STACKSIZE")});

}  // namespace

bool is_llvm_openmp() { return llvm_stack_bytes != nullptr; }

bool can_dismiss_openmp_team() { return pause_all != nullptr; }

bool dismiss_openmp_team() {
  constexpr int kSoftPause = 1;
  return pause_all != nullptr && pause_all(kSoftPause) == 0;
}

size_t openmp_stack_bytes() {
  if (is_llvm_openmp()) return llvm_stack_bytes();
  pthread_attr_t attributes;
  size_t usual = 0;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &usual);
  pthread_attr_destroy(&attributes);
  return std::max(usual, stack_bytes_asked_for);
}

}  // namespace foothill
