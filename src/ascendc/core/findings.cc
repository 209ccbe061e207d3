#include "ascendc/core/findings.h"

#include <algorithm>
#include <array>
#include <fstream>

#include "base/diagnosis.h"
#include "base/frames.h"
#include "base/strict.h"
#include "base/text.h"
#include "base/unwind.h"

namespace foothill::ascendc {
namespace {

constexpr size_t kMostFrames = 52;
constexpr size_t kLongestQuote = 100;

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

const char* word_for(Severity severity) {
  return severity == Severity::kError ? "error" : "warning";
}

Diagnosis diagnosis_of(Severity severity, Check check, const char* call,
                       std::span<const Site> stack, const std::string& message) {
  Diagnosis diagnosis{severity, check, {"at", call, frames_of(stack, Author::kOperator)}, message};
  if (!diagnosis.where.frames.empty()) {
    diagnosis.identity = text("{} {}", word_for(severity), place_of(diagnosis.where.frames[0]));
  } else if (!stack.empty() && stack[0] != nullptr) {
    diagnosis.advice = "to see source lines, compile the kernel with -g and install binutils";
  }
  // Their number would only say how often the kernel's loops ran.
  diagnosis.counts_repeats = false;
  return diagnosis;
}

}  // namespace

std::string place_of(std::span<const Site> stack) {
  const std::vector<Frame> frames = frames_of(stack, Author::kOperator);
  return frames.empty() ? "an unknown line" : place_of(frames[0]);
}

std::string describe(const Call& call) { return text("{} at {}", call.name, place_of(call.site)); }

std::string place_and_text_of(Site site) {
  const std::vector<Frame> frames = frames_of({&site, 1}, Author::kOperator);
  const std::string code = frames.empty() ? "" : code_on(frames[0].source);
  return code.empty() ? place_of(site) : text("{}: {}", place_of(site), code);
}

std::vector<Site> stack_from(Site site) {
  std::array<Site, kMostFrames> stack{site};
  const size_t count = std::max<size_t>(unwind_from(site, stack), 1);
  std::vector<Site> sites(stack.begin(), stack.begin() + count);
  return sites;
}

Severity severity_for(Check check, Severity usual) {
  return is_strict(check) ? Severity::kError : usual;
}

void print_finding(Severity severity, Check check, const Call& call, Describe description,
                   std::span<const Site> stack) {
  severity = severity_for(check, severity);
  if (call.site == nullptr) return print_finding(severity, check, stack, description());
  print_diagnosis_once({check, call.site, nullptr, word_for(severity)}, [&] {
    const std::vector<Site> own = stack.empty() ? stack_from(call.site) : std::vector<Site>();
    return diagnosis_of(severity, check, call.name, stack.empty() ? own : stack, description());
  });
}

void print_finding(Severity severity, Check check, std::span<const Site> stack,
                   const std::string& description) {
  print_diagnosis(diagnosis_of(severity_for(check, severity), check, "", stack, description));
}

}  // namespace foothill::ascendc
