#include "runtime/findings.h"

#include "runtime/submission.h"

namespace foothill {

std::atomic<uint64_t> running_checks{0};

void report_finding(Check check, const std::string& message) {
  const Submission* running = running_submission();
  const bool is_in_task = running != nullptr && running->kind != TaskKind::kHostCode;
  notify(&Observer::on_finding, check, message, is_in_task ? running->site : current_call_site());
}

}  // namespace foothill
