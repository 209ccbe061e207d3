// The one path from a broken rule to its report, for checking mode and for Ascend C. Any thread may
// call these.
//
// Repeats are folded twice: by address, before any text is made, and then by source line, since one
// line has an address for each template instance and each place where it is inlined.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/checks.h"
#include "base/export.h"
#include "base/function_ref.h"
#include "base/report.h"

namespace foothill {

// It is printed in this order:
//
//   <place>: <call>: <the message's first line>
//     <its other lines>
//     called from <place>, in <function>
//     <words> by <call> at <place>
//     <advice>
struct Diagnosis {
  struct OtherPlace {
    std::string words;
    Stack stack;
  };

  Severity severity;
  Check check;
  Stack where;
  std::string message;
  std::vector<OtherPlace> other_places = {};
  std::string advice = {};
  // Two of one check are the same if these are equal. If it is empty, their texts are compared.
  std::string identity = {};
  bool counts_repeats = true;
};

// Prints it, unless it is a repeat or is suppressed.
FOOTHILL_API LoggedReport& print_diagnosis(const Diagnosis& diagnosis);

// What marks a repeat without looking up any line.
struct Occurrence {
  Check check;
  const void* site;
  const void* other_site = nullptr;
  std::string_view detail = {};
};

// The same, but `diagnose` is called only for a new occurrence. Returns false if it is suppressed.
FOOTHILL_API bool print_diagnosis_once(const Occurrence& occurrence,
                                       FunctionRef<Diagnosis()> diagnose);

}  // namespace foothill
