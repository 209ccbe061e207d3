// An operator or a kernel is given host memory.
#include "check/finding.h"
#include "check/observers.h"
#include "runtime/task.h"

namespace foothill::check {
namespace {

class HostPointerCheck : public Observer {
  void on_submit(const Task& task, StreamId stream) override {
    const Submission& given = *task.submission();
    if (given.kind != TaskKind::kOperator || stream == kNoStream) return;
    for (const OperandUse& operand : given.operand_uses) {
      if (operand.bound.bytes.empty() || operand.is_on_device() || operand.home.is_for_device_too) {
        continue;
      }
      report({Check::kHostPointer, given.site, operand.name}, [&] {
        return Finding{text("{} is host memory, but must be device memory\nallocate it with "
                            "aclrtMalloc, and copy the data there",
                            describe(operand))}
            .about(operand.home);
      });
    }
  }
};

}  // namespace

Observer& host_pointer_check() {
  static Observer& instance = *new HostPointerCheck;
  return instance;
}

}  // namespace foothill::check
