#include "ascendc/foothill/detail/refusals.h"

#include "ascendc/core/findings.h"
#include "base/diagnosis.h"

namespace foothill::kernel {

void report_refusal(const char* file, int line, const char* function, const char* message) {
  if (!is_on(Check::kDeviceCompiler)) return;
  const Stack where = {"at", "", {Frame{{file, line, function}}}};
  print_diagnosis({.severity = ascendc::severity_for(Check::kDeviceCompiler, Severity::kWarning),
                   .check = Check::kDeviceCompiler,
                   .where = where,
                   .message = message,
                   .counts_repeats = false});
}

}  // namespace foothill::kernel
