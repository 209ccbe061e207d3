#include "base/frames.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/text.h"

namespace foothill {
namespace {

constexpr std::string_view kOthersLibraries[] = {
    "libascendcl.", "libnnopbase.", "libopapi.", "libascendc.", "libc.",
    "libm.",        "libstdc++.",   "libgcc_s.", "libgomp.",    "libpthread.",
    "ld-linux",     "libasan.",     "libtsan."};
// What lies between a Python line and its call.
constexpr std::string_view kPythonsLibraries[] = {
    "libtorch", "libc10", "libpython", "python",           "libffi",
    "_ctypes",  "_C.",    "_native.",  "libms_tools_ext.", "libacl_op_compiler."};
constexpr std::string_view kPyTorchFolders[] = {"-packages/torch/", "-packages/torch_npu/",
                                                "/foothill/_"};
// It holds an operator's code, and a client calls it as it does libopapi.
constexpr std::string_view kOperatorsLibrary = "libcust_opapi.";

constexpr std::string_view kOthersHeaders[] = {"/include/c++/",
                                               "/usr/include/",
                                               "/ascendc/language/",
                                               "/ascendc/tikicpulib.h",
                                               "/ascendc/exe_graph/",
                                               "/ascendc/lib/matmul_intf.h",
                                               "/foothill/detail/kernel_table.h"};
constexpr std::string_view kLaunchHeader = "/ascendc/language/launch.h";
constexpr std::string_view kGeneratedEntry = "from foothill build-op>";

std::string demangled(const char* symbol) {
  if (symbol == nullptr) return "";
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  return name ? short_function_name(name.get()) : symbol;
}

bool is_others_library(std::string_view object, Author author) {
  return std::ranges::any_of(kOthersLibraries,
                             [&](auto name) { return object.starts_with(name); }) ||
         (author == Author::kClient && object.starts_with(kOperatorsLibrary));
}

bool is_in(const Frame& frame, std::string_view part) {
  return frame.source.file.find(part) != std::string::npos;
}

bool is_in_others_header(const Frame& frame) {
  return std::ranges::any_of(kOthersHeaders, [&](auto part) { return is_in(frame, part); });
}

std::string_view object_at(const void* return_address) {
  Dl_info symbol{};
  if (dladdr(static_cast<const char*>(return_address) - 1, &symbol) == 0) return "";
  const std::string_view path = symbol.dli_fname;
  return path.substr(path.rfind('/') + 1);
}

// The part of the stack that an extension of the program's own may be in.
std::span<const void* const> inside_python(std::span<const void* const> stack) {
  const auto is_pythons = [](const void* address) {
    const std::string_view object = object_at(address);
    return std::ranges::any_of(kPythonsLibraries,
                               [&](auto name) { return object.starts_with(name); });
  };
  return {stack.begin(), std::ranges::find_if(stack, is_pythons)};
}

// The program's own lines, after the innermost line of a package such as transformers.
void add_python_frames(std::vector<Frame>& frames, const PythonStack& lines) {
  const size_t native = frames.size();
  for (const SourceLine* line : lines) {
    const Frame frame{*line, "python"};
    const bool is_package = is_in(frame, "-packages/");
    const bool is_hidden =
        std::ranges::any_of(kPyTorchFolders, [&](auto part) { return is_in(frame, part); }) ||
        (!is_package && (is_in(frame, "/lib/python3.") || is_in(frame, "<frozen ")));
    if (!is_hidden && (!is_package || frames.size() == native)) frames.push_back(frame);
  }
  if (frames.empty()) frames.push_back({*lines.front(), "python"});
}

// One for each function that is inlined there. None if the library is not the author's.
std::vector<Frame> frames_at(const void* return_address, Author author) {
  const char* code = static_cast<const char*>(return_address) - 1;
  Dl_info symbol{};
  link_map* library = nullptr;
  if (dladdr1(code, &symbol, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) == 0) {
    return {Frame{{}, "unloaded code", reinterpret_cast<uintptr_t>(code)}};
  }
  const std::string path = symbol.dli_fname;
  const std::string object = path.substr(path.rfind('/') + 1);
  if (is_others_library(object, author)) return {};
  const uint64_t offset = reinterpret_cast<uintptr_t>(code) - library->l_addr;
  std::vector<Frame> frames;
  for (const SourceLine& line : source_lines_at(code)) frames.push_back({line, object, offset});
  if (frames.empty()) frames.push_back({{"", 0, demangled(symbol.dli_sname)}, object, offset});
  return frames;
}

}  // namespace

std::vector<Frame> frames_of(std::span<const void* const> stack, Author author) {
  std::vector<Frame> frames;
  for (const void* return_address : stack) {
    if (return_address == nullptr) continue;
    const std::vector<Frame> here = frames_at(return_address, author);
    if (author == Author::kClient && here.empty() && !frames.empty()) break;
    for (const Frame& frame : here) {
      if (author == Author::kOperator) {
        if (frame.source.file.empty()) continue;
        if (is_in(frame, kGeneratedEntry)) return frames;
        if (is_in(frame, kLaunchHeader) && !frames.empty()) {
          // The launch's own lambda has the line of the macro or the <<<>>> that it came from.
          const bool is_lambda = frames.back().source.function.starts_with("operator");
          if (frames.size() > 1 && is_lambda) frames.pop_back();
          return frames;
        }
      }
      if (!is_in_others_header(frame)) frames.push_back(frame);
    }
  }
  return frames;
}

Stack stack_of(const char* role, const CallSite* site) {
  if (site == nullptr) return {role, "", {}};
  if (site->python.empty()) return {role, site->call, frames_of(site->stack, Author::kClient)};
  Stack stack{role, site->call, frames_of(inside_python(site->stack), Author::kClient)};
  std::erase_if(stack.frames, [](const Frame& frame) { return frame.source.file.empty(); });
  add_python_frames(stack.frames, site->python);
  return stack;
}

bool is_called_by_torch_npu(const CallSite& site) {
  return std::ranges::any_of(site.stack, [](const void* address) {
    return object_at(address).starts_with("libtorch_npu.");
  });
}

std::string place_of(const Frame& frame) {
  return frame.source.file.empty() ? text("{}+{:#x}", frame.object, frame.offset)
                                   : place_text(frame.source);
}

std::string lines_of(const Stack& stack) {
  std::string lines = stack.call;
  for (const Frame& frame : stack.frames) lines += " " + place_of(frame);
  return lines;
}

}  // namespace foothill
