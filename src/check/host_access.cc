// The host touches device memory.
#include "check/finding.h"
#include "check/observers.h"
#include "runtime/facade.h"
#include "runtime/page_faults.h"

namespace foothill::check {
namespace {

class HostAccessCheck : public Observer {
  void on_call(Api /*api*/, const char* /*call*/) override { shut_host_out(); }

  void on_fault(const PageFault& fault) override {
    const Allocation& home = fault.allocation;
    if (fault.site == nullptr || home.kind != MemoryKind::kDevice || !home.is_live) return;
    report({Check::kHostAccess, fault.site}, [&] {
      return Finding{text("the host {} byte {} of device memory\nonly the device can reach it: "
                          "use aclrtMemcpy or aclrtMemset",
                          fault.is_write ? "writes" : "reads", fault.offset)}
          .about(home);
    });
  }
};

}  // namespace

Observer& host_access_check() {
  static Observer& instance = *new HostAccessCheck;
  return instance;
}

}  // namespace foothill::check
