#include "ascendc/core/findings.h"

#include <dlfcn.h>
#include <execinfo.h>

#include <algorithm>
#include <fstream>
#include <mutex>
#include <set>
#include <sstream>
#include <tuple>

#include "base/fork.h"
#include "base/source_lines.h"
#include "base/text.h"

namespace foothill::ascendc {
namespace {

constexpr int kMostFrames = 48;
constexpr size_t kMostCallers = 6;
constexpr size_t kLongestQuote = 100;

bool is_in(const SourceLine& line, std::string_view folder) {
  return line.file.find(folder) != std::string::npos;
}

bool is_in_headers(const SourceLine& line) {
  constexpr std::string_view kHeaders[] = {"/ascendc/language/", "/ascendc/lib/matmul_intf.h",
                                           "/ascendc/tikicpulib.h", "/ascendc/exe_graph/",
                                           "/include/c++/"};
  return std::ranges::any_of(kHeaders, [&](std::string_view part) { return is_in(line, part); });
}

bool is_in_this_library(Site site) {
  Dl_info theirs{};
  Dl_info ours{};
  return dladdr(site, &theirs) != 0 && dladdr(&kMostFrames, &ours) != 0 &&
         theirs.dli_fbase == ours.dli_fbase;
}

// The author's lines in a stack. They end where the launch's own code begins.
std::vector<SourceLine> authors_lines(std::span<const Site> stack) {
  std::vector<SourceLine> lines;
  for (const Site site : stack) {
    if (site == nullptr || is_in_this_library(site)) continue;
    for (SourceLine& line : source_lines_at(static_cast<const char*>(site) - 1)) {
      if (is_in(line, "from foothill build-op>")) return lines;
      if (is_in(line, "/ascendc/language/launch.h") && !lines.empty()) {
        // The launch's own lambda has the line of the macro or the <<<>>> that it came from.
        if (lines.size() > 1 && lines.back().function.starts_with("operator")) lines.pop_back();
        return lines;
      }
      if (!is_in_headers(line)) lines.push_back(std::move(line));
    }
  }
  return lines;
}

// Without its comment, which may be in any encoding.
std::string code_on(const SourceLine& line) {
  std::ifstream file(line.file, std::ios::binary);
  std::string code;
  for (int number = 0; number < line.line; ++number) {
    if (!std::getline(file, code)) return "";
  }
  code.resize(std::min({code.find("//"), code.find("/*"), code.size(), kLongestQuote}));
  std::erase_if(code, [](unsigned char letter) { return letter < ' ' || letter > '~'; });
  return std::string(trim(code));
}

template <class Key>
bool is_first(const Key& key) {
  static ForkSafe<std::mutex> mutex;
  static std::set<Key>& seen = *new std::set<Key>;
  const std::lock_guard lock(mutex);
  return seen.insert(key).second;
}

}  // namespace

std::string place_of(std::span<const Site> stack) {
  const std::vector<SourceLine> lines = authors_lines(stack);
  return lines.empty() ? "an unknown line" : place_text(lines[0]);
}

std::string describe(const Call& call) { return text("{} at {}", call.name, place_of(call.site)); }

std::string place_and_text_of(Site site) {
  const std::vector<SourceLine> lines = authors_lines({&site, 1});
  const std::string code = lines.empty() ? "" : code_on(lines[0]);
  return code.empty() ? place_of(site) : text("{}: {}", place_of(site), code);
}

std::vector<Site> stack_from(Site site) {
  void* frames[kMostFrames];
  void** const end = frames + backtrace(frames, kMostFrames);
  void** const first = std::find(frames, end, site);
  return first != end ? std::vector<Site>(first, end) : std::vector<Site>{site};
}

bool is_new_finding(Severity severity, Check check, Site site) {
  return is_first(std::tuple(severity, check, site));
}

void print_finding(Severity severity, Check check, const char* call, std::span<const Site> stack,
                   const std::string& description, const std::string& context) {
  const std::vector<SourceLine> lines = authors_lines(stack);
  const std::string place = lines.empty() ? "" : place_text(lines[0]) + ": ";
  // One line has many addresses: a copy for each template instance and each place it is inlined.
  if (!lines.empty() && !is_first(std::tuple(severity, check, place))) return;

  std::istringstream parts(description);
  std::string part;
  std::getline(parts, part);
  Report report{severity, std::string(name_of(check)),
                text("{}{}{}{}", place, call, *call != '\0' ? ": " : "", part)};
  while (std::getline(parts, part)) report.notes.push_back(part);
  report.notes.push_back(context);
  for (size_t i = 1; i < std::min(lines.size(), 1 + kMostCallers); ++i) {
    report.notes.push_back(text("called from {}, in {}", place_text(lines[i]), lines[i].function));
  }
  if (lines.empty() && !stack.empty() && stack[0] != nullptr) {
    report.notes.emplace_back(
        "to see source lines, compile the kernel with -g and install binutils");
  }
  Stack& where = report.stacks.emplace_back(Stack{"at", call, {}});
  for (const SourceLine& line : lines) where.frames.push_back({line});
  print_report(report);
}

}  // namespace foothill::ascendc
