#include "check/frames.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/text.h"

namespace foothill::check {
namespace {

constexpr std::string_view kOthersLibraries[] = {
    "libascendcl.", "libnnopbase.", "libopapi.",  "libascendc.", "libcust_opapi.",
    "libc.",        "libm.",        "libstdc++.", "libgcc_s.",   "libgomp.",
    "libpthread.",  "ld-linux",     "libasan.",   "libtsan."};
constexpr std::string_view kOthersHeaders[] = {"/include/c++/", "/usr/include/",
                                               "/ascendc/language/", "/ascendc/tikicpulib.h"};

std::string demangled(const char* symbol) {
  if (symbol == nullptr) return "";
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  return name ? short_function_name(name.get()) : symbol;
}

// False if the code is not the program's.
bool add_frames(const void* return_address, std::vector<Frame>& frames) {
  const char* code = static_cast<const char*>(return_address) - 1;
  Dl_info symbol{};
  link_map* library = nullptr;
  if (dladdr1(code, &symbol, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) == 0) {
    frames.push_back({{}, "unloaded code", reinterpret_cast<uintptr_t>(code)});
    return true;
  }
  const std::string path = symbol.dli_fname;
  const std::string object = path.substr(path.rfind('/') + 1);
  if (std::ranges::any_of(kOthersLibraries, [&](auto name) { return object.starts_with(name); })) {
    return false;
  }
  const uint64_t offset = reinterpret_cast<uintptr_t>(code) - library->l_addr;
  const std::vector<SourceLine> lines = source_lines_at(code);
  if (lines.empty()) frames.push_back({{"", 0, demangled(symbol.dli_sname)}, object, offset});
  for (const SourceLine& line : lines) {
    const auto is_in = [&](auto part) { return line.file.find(part) != std::string::npos; };
    if (std::ranges::none_of(kOthersHeaders, is_in)) frames.push_back({line, object, offset});
  }
  return true;
}

}  // namespace

std::vector<Frame> frames_of(const CallSite& site) {
  std::vector<Frame> frames;
  for (const void* return_address : site.stack) {
    if (!add_frames(return_address, frames) && !frames.empty()) break;
  }
  return frames;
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

}  // namespace foothill::check
