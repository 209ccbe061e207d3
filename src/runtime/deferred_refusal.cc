#include "runtime/deferred_refusal.h"

#include <optional>
#include <utility>

#include "base/boundary.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/report.h"
#include "runtime/context.h"

namespace foothill {
namespace {

bool is_torch_npu_queue_thread() { return thread_name() == "acl_thread"; }

// Only the queue thread ever reaches it.
std::optional<Error>& waiting_refusal() {
  thread_local std::optional<Error> refusal;
  return refusal;
}

}  // namespace

int defer_refusal(int status) noexcept {
  if (status == 0 || !is_torch_npu_queue_thread()) return status;
  try {
    if (!waiting_refusal()) waiting_refusal().emplace(status, take_failure_message());
    take_failure_code();
    return 0;
  } catch (...) {
    return status;
  }
}

int defer_refusal(int status, const char* call, aclrtStream stream) noexcept {
  if (status == 0 || defer_refusal(status) != 0) return status;
  take_failure_message();
  return runtime_call(call, [&] {
    const Error refusal = *std::exchange(waiting_refusal(), std::nullopt);
    const std::shared_ptr<Stream> queue = stream_of(stream);
    // The program may never synchronise with this stream.
    print_report({Severity::kWarning,
                  "deferred-refusal",
                  refusal.what(),
                  {"torch_npu's task queue is on, so this raises only when the stream is "
                   "synchronised. With TASK_QUEUE_ENABLE=0 it raises at its line"}});
    queue->launch(Task::of_action(call, [refusal] { throw Error(refusal); }));
  });
}

}  // namespace foothill
