// A stream or a pointer belongs to another device.
#include "check/finding.h"
#include "check/observers.h"
#include "runtime/context.h"
#include "runtime/task.h"
#include "runtime/transfers.h"

namespace foothill::check {
namespace {

constexpr const char* kPeerAdvice =
    "use memory of the same device, or call aclrtDeviceEnablePeerAccess first";

bool is_bound_to_device(const OperandUse& operand) {
  return operand.is_on_device() && !operand.home.is_for_host_too;
}

// Which of the two devices must have enabled access for a copy is unconfirmed, so either will do.
bool can_use(const Submission& task, int device, int other) {
  return can_reach(device, other) || (task.kind == TaskKind::kCopy && can_reach(other, device));
}

void check_stream(const Submission& task) {
  const std::optional<int> device = current_device();
  if (!device || *device == task.stream->device) return;
  report({Check::kWrongDevice, task.site, "stream"}, [&] {
    return Finding{
        text("stream {} belongs to device {}, but this thread is on device {}\ncall "
             "aclrtSetDevice({}) first, or use a stream of device {}",
             task.stream->stream, task.stream->device, *device, task.stream->device, *device)};
  });
}

void check_operands(const Submission& task) {
  for (const OperandUse& operand : task.operand_uses) {
    if (!is_bound_to_device(operand) || can_use(task, task.stream->device, operand.home.device))
      continue;
    report({Check::kWrongDevice, task.site, operand.name}, [&] {
      return Finding{text("{} is on device {}, but stream {} belongs to device {}\n{}",
                          describe(operand), operand.home.device, task.stream->stream,
                          task.stream->device, kPeerAdvice)}
          .about(operand.home);
    });
  }
}

void check_blocking_copy(const Submission& copy) {
  const OperandUse& to = copy.operand_uses[0];
  const OperandUse& from = copy.operand_uses[kCopySourceSlot];
  if (!is_bound_to_device(to) || !is_bound_to_device(from) ||
      can_use(copy, from.home.device, to.home.device)) {
    return;
  }
  report({Check::kWrongDevice, copy.site}, [&] {
    return Finding{text("src is on device {} and dst on device {}, with no peer access\n{}",
                        from.home.device, to.home.device, kPeerAdvice)}
        .about(from.home)
        .about(to.home);
  });
}

class WrongDeviceCheck : public Observer {
  void on_submit(const Task& task, StreamId /*stream*/) override {
    if (settings().devices == 1) return;
    const Submission& given = *task.submission();
    if (given.stream) {
      check_stream(given);
      check_operands(given);
    } else if (given.kind == TaskKind::kCopy) {
      check_blocking_copy(given);
    }
  }
};

}  // namespace

Observer& wrong_device_check() {
  static Observer& instance = *new WrongDeviceCheck;
  return instance;
}

}  // namespace foothill::check
