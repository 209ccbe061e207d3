// A copy's kind contradicts its pointers.
#include "check/finding.h"
#include "check/observers.h"
#include "runtime/task.h"
#include "runtime/transfers.h"

namespace foothill::check {
namespace {

bool fits(const OperandUse& operand, bool says_device) {
  return operand.is_on_device() == says_device || operand.home.is_for_host_too ||
         operand.home.is_for_device_too;
}

bool fits(aclrtMemcpyKind kind, const OperandUse& from, const OperandUse& to) {
  switch (kind) {
    case ACL_MEMCPY_HOST_TO_HOST:
      return fits(from, false) && fits(to, false);
    case ACL_MEMCPY_HOST_TO_DEVICE:
    case ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE:
      return fits(from, false) && fits(to, true);
    case ACL_MEMCPY_DEVICE_TO_HOST:
      return fits(from, true) && fits(to, false);
    case ACL_MEMCPY_INNER_DEVICE_TO_DEVICE:
      return fits(from, true) && fits(to, true) &&
             (from.is_pinned() || to.is_pinned() || from.home.device == to.home.device);
    case ACL_MEMCPY_DEVICE_TO_DEVICE:
    case ACL_MEMCPY_INTER_DEVICE_TO_DEVICE:
      return fits(from, true) && fits(to, true);
    default:
      return true;
  }
}

std::string side_of(const OperandUse& operand) {
  return operand.is_on_device() ? text("device {}", operand.home.device) : "the host";
}

class CopyKindCheck : public Observer {
  void on_submit(const Task& task, StreamId /*stream*/) override {
    const Submission& copy = *task.submission();
    if (copy.kind != TaskKind::kCopy) return;
    const OperandUse& to = copy.operand_uses[0];
    const OperandUse& from = copy.operand_uses[kCopySourceSlot];
    const aclrtMemcpyKind kind = task.plan().direction;
    if (to.bound.bytes.empty() || fits(kind, from, to)) return;
    report({Check::kCopyKind, copy.site}, [&] {
      return Finding{text("kind is ACL_MEMCPY_{}, but src is on {} and dst on {}\nthe kind for "
                          "these is ACL_MEMCPY_{}, unless dst and src are swapped",
                          name_of(kind), side_of(from), side_of(to), name_of(direction_of(copy)))}
          .about(from.home)
          .about(to.home);
    });
  }
};

}  // namespace

Observer& copy_kind_check() {
  static Observer& instance = *new CopyKindCheck;
  return instance;
}

}  // namespace foothill::check
