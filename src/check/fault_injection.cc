// FOOTHILL_FAIL: calls and tasks that fail on purpose.
#include <strings.h>
#include <unistd.h>

#include "acl/acl_base.h"
#include "base/error.h"
#include "base/report.h"
#include "check/observers.h"
#include "runtime/task.h"

namespace foothill::check {
namespace {

int usual_code(Api api, std::string_view call) {
  if (api == Api::kAclnn) return ACLNN_ERR_INNER;
  return call.starts_with("aclrtMalloc") ? ACL_ERROR_RT_MEMORY_ALLOCATION
                                         : ACL_ERROR_INTERNAL_ERROR;
}

struct FaultInjection : Observer {
  void on_call(Api api, const char* call) override {
    if (const std::optional<int> code = count(false, call)) {
      throw Error::injected(*code != 0 ? *code : usual_code(api, call),
                            "FOOTHILL_FAIL made it fail");
    }
  }

  void on_submit(const Task& task, StreamId stream) override {
    if (stream == kNoStream) return;
    if (const std::optional<int> code = count(true, task.plan().name)) {
      task.submission()->failure_code = *code != 0 ? *code : ACL_ERROR_RT_AICORE_EXCEPTION;
    }
  }

  // Returns the code of the first entry whose turn it is.
  std::optional<int> count(bool is_task, const char* name) {
    std::optional<int> code;
    const std::lock_guard lock(checks_mutex());
    for (size_t i = 0; i < entries.size(); ++i) {
      const PlannedFailure& entry = entries[i];
      if (entry.is_task != is_task ||
          (!entry.name.empty() && strcasecmp(entry.name.c_str(), name) != 0))
        continue;
      ++counts[i];
      if (!code && (counts[i] == entry.nth || (entry.repeats && counts[i] > entry.nth)))
        code = entry.code;
    }
    return code;
  }

  std::vector<PlannedFailure> entries;
  std::vector<uint64_t> counts;
  const pid_t process = getpid();
};

FaultInjection& injection() {
  static FaultInjection& instance = *new FaultInjection;
  return instance;
}

}  // namespace

Observer& fault_injection(const std::vector<PlannedFailure>& failures) {
  const std::lock_guard lock(checks_mutex());
  if (injection().entries != failures) {
    injection().counts.assign(std::max(failures.size(), injection().entries.size()), 0);
    injection().entries = failures;
  }
  return injection();
}

void warn_of_unused_failures() {
  const std::lock_guard lock(checks_mutex());
  if (injection().process != getpid()) return;
  for (size_t i = 0; i < injection().entries.size(); ++i) {
    const PlannedFailure& entry = injection().entries[i];
    if (injection().counts[i] >= entry.nth) continue;
    print_report({Severity::kWarning, "unused-failure",
                  text("FOOTHILL_FAIL asks for {} {}{}{} to fail, but the program made {}",
                       entry.is_task ? "task" : "call", entry.nth, entry.name.empty() ? "" : " of ",
                       entry.name, injection().counts[i])});
  }
}

}  // namespace foothill::check
