#include "check/runtime_rules.h"

#include <algorithm>

#include "check/finding.h"
#include "runtime/capture.h"
#include "runtime/context.h"
#include "runtime/event.h"
#include "runtime/findings.h"

namespace foothill::check {
namespace {

constexpr const char* kCaptureAdvice =
    "make the call outside the capture, or give this thread the mode RELAXED with "
    "aclmdlRICaptureThreadExchangeMode";

// Returns false if the check is off or the report is suppressed.
bool report_rule(Check check, Severity severity, const std::string& what,
                 const std::string& advice) {
  return report({check, current_call_site(), severity == Severity::kError ? "refused" : "doubted"},
                [&] {
                  return Finding{what + "\n" + advice, {}, severity};
                });
}

void warn_of_rule(Check check, const std::string& what, const std::string& advice) {
  report_rule(check, Severity::kWarning, what, advice);
}

void refuse_by_rule(Check check, int code, const std::string& what, const std::string& advice) {
  const std::string message = text("{}, so a device refuses this call with {}", what, code);
  if (report_rule(check, Severity::kError, message, advice)) fail(code, "{}: {}", what, advice);
}

bool reaches_a_device(const Task& transfer) {
  return std::ranges::any_of(transfer.plan().operands, [&](const Operand& operand) {
    const std::optional<Allocation> home = find_allocation(transfer.address(operand.slot));
    return operand.bytes.size() > 0 && home && home->kind == MemoryKind::kDevice;
  });
}

std::string describe_capture(const StrictCapture& capture) {
  return text("stream {} is being captured{} in the mode {}", capture.stream,
              capture.is_this_threads ? "" : " by another thread",
              capture.mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL ? "GLOBAL" : "THREAD_LOCAL");
}

void warn_of_blocking(const StrictCapture& capture) {
  warn_of_rule(Check::kDeviceHazard,
               describe_capture(capture) + ", so a device may refuse a blocking call",
               kCaptureAdvice);
}

}  // namespace

void before_destroying(const Stream& stream) {
  if (!is_checked(Check::kWrongDevice)) return;
  const std::shared_ptr<Context> current = entered_context();
  if (!current || current->handle == stream.context()) return;
  if (current->device != stream.device()) {
    refuse_by_rule(Check::kWrongDevice, ACL_ERROR_RT_STREAM_CONTEXT,
                   text("stream {} belongs to device {}, but this thread is on device {}",
                        stream.id(), stream.device(), current->device),
                   text("call aclrtSetDevice({}) first", stream.device()));
  } else if (is_live_context(stream.context())) {
    warn_of_rule(Check::kWrongDevice,
                 text("stream {} was made in another context of device {}, so a device may refuse "
                      "this call",
                      stream.id(), stream.device()),
                 "call aclrtSetCurrentContext with that context first");
  }
}

void before_blocking_on(const Task& transfer) {
  if (!is_checked(Check::kDeviceHazard)) return;
  const std::vector<StrictCapture> captures = captures_that_forbid_blocking();
  if (captures.empty()) return;
  // No source covers a capture on another device, or a transfer that stays on the host.
  const std::optional<int> device = current_device();
  const auto here = std::ranges::find(captures, device.value_or(-1), &StrictCapture::device);
  if (here == captures.end() || !reaches_a_device(transfer)) return warn_of_blocking(captures[0]);
  refuse_by_rule(Check::kDeviceHazard, ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT,
                 describe_capture(*here), kCaptureAdvice);
}

void before_synchronizing(int device) {
  if (!is_checked(Check::kDeviceHazard)) return;
  const std::vector<StrictCapture> captures = captures_that_forbid_blocking();
  const auto here = std::ranges::find(captures, device, &StrictCapture::device);
  if (here != captures.end()) warn_of_blocking(*here);
}

void before_old_style_use(const Event& event, const char* advice) {
  if (!is_checked(Check::kDeviceHazard) || !event.is_ex()) return;
  warn_of_rule(
      Check::kDeviceHazard,
      "event comes from aclrtCreateEventExWithFlag, so a device does not support this call",
      advice);
}

}  // namespace foothill::check
