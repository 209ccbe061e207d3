#include "base/source_lines.h"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>
#include <sstream>

#include "base/child_process.h"
#include "base/fork.h"
#include "base/text.h"

namespace foothill {
namespace {

namespace fs = std::filesystem;

// Empty if there is no addr2line. It gets no environment, so it preloads and downloads nothing.
std::string ask_addr2line(const std::string& file, uintptr_t offset) {
  return run_child({.program = "addr2line",
                    .arguments = {"addr2line", "-ifCe", file, text("{:#x}", offset)},
                    .inherits_environment = false,
                    .output = ChildOutput::kCaptured,
                    .errors = ChildOutput::kDiscarded})
      .captured;
}

std::vector<SourceLine> look_up(const void* code) {
  Dl_info symbol{};
  link_map* library = nullptr;
  if (dladdr1(code, &symbol, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) == 0) return {};
  std::error_code ignored;
  const fs::path file =
      *library->l_name != '\0' ? library->l_name : fs::read_symlink("/proc/self/exe", ignored);

  // Lines come in pairs: the function, and "file:12 (discriminator 3)".
  std::istringstream answer(
      ask_addr2line(file, reinterpret_cast<uintptr_t>(code) - library->l_addr));
  std::vector<SourceLine> lines;
  for (std::string function, place;
       std::getline(answer, function) && std::getline(answer, place);) {
    const size_t colon = place.rfind(':');
    const int line =
        colon != std::string::npos ? std::strtol(place.c_str() + colon + 1, nullptr, 10) : 0;
    if (line > 0) lines.push_back({place.substr(0, colon), line, short_function_name(function)});
  }
  return lines;
}

}  // namespace

std::string short_function_name(const std::string& function) {
  std::string name;
  bool is_complete = false;
  int depth = 0;
  for (const char letter : function) {
    if (letter == '(' && depth == 0 && !name.empty()) is_complete = true;
    if (letter == '<' || letter == '(' || letter == '{') ++depth;
    if (depth == 0 && letter == ':') is_complete = false;
    if (depth == 0 && !is_complete) {
      name += letter;
      if (letter == ':' || letter == ' ') name.clear();
    }
    if (depth > 0 && (letter == '>' || letter == ')' || letter == '}')) --depth;
  }
  return name;
}

std::vector<SourceLine> source_lines_at(const void* code) {
  static ForkSafe<std::mutex> mutex;
  static auto& known = *new std::map<const void*, std::vector<SourceLine>>;
  const std::lock_guard lock(mutex);
  const auto found = known.find(code);
  return found != known.end() ? found->second : known[code] = look_up(code);
}

std::string place_text(const SourceLine& line) {
  std::error_code ignored;
  const fs::path file = fs::path(line.file).lexically_normal();
  const fs::path inside = file.lexically_relative(fs::current_path(ignored));
  return text("{}:{}", (inside.empty() || *inside.begin() == ".." ? file : inside).string(),
              line.line);
}

}  // namespace foothill
