// How a kernel's broken rules and source lines are put to base/diagnosis.h.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/checks.h"
#include "base/function_ref.h"
#include "base/report.h"

namespace foothill::ascendc {

// The return address of a call that the author made.
using Site = const void*;

struct Call {
  const char* name = "";
  Site site = nullptr;

  bool operator==(const Call&) const = default;
};

// Gives a finding's message. Each further line of it becomes a note. It is only called for a
// finding that will be printed.
using Describe = FunctionRef<std::string()>;

// "add.cpp:12"
std::string place_of(std::span<const Site> stack);
inline std::string place_of(Site site) { return place_of({&site, 1}); }
// "DataCopy at add.cpp:12"
std::string describe(const Call& call);
// "add.cpp:12: pipe.InitBuffer(queue, 2, 64);", so that a buffer is shown by the author's name.
std::string place_and_text_of(Site site);

// The return addresses from `site` outward, or only that if this thread has left its call.
std::vector<Site> stack_from(Site site);

// An error if FOOTHILL_STRICT names the check.
Severity severity_for(Check check, Severity usual);

// For the call that this thread is in, or else the one whose `stack` was kept. Each line is
// reported once for each check and severity.
void print_finding(Severity severity, Check check, const Call& call, Describe description,
                   std::span<const Site> stack = {});
// For what is no call, such as a crash.
void print_finding(Severity severity, Check check, std::span<const Site> stack,
                   const std::string& description);

}  // namespace foothill::ascendc

// The typed layer's template of this name would hide it.
namespace foothill::kernel {
using ascendc::place_of;
}
