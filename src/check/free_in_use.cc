// Memory is freed while queued work may still use it.
#include "check/access_history.h"
#include "check/finding.h"
#include "check/observers.h"

namespace foothill::check {
namespace {

class FreeInUseCheck : public Observer {
  void on_free(const Allocation& freed) override {
    if (!freed.is_reservation) check(freed, {0, static_cast<int64_t>(freed.size)}, freed.freed_at);
  }

  void on_unmap(const Allocation& reservation, ByteRange bytes) override {
    check(reservation, bytes, current_call_site());
  }

  static void check(const Allocation& home, ByteRange bytes, const CallSite* site) {
    const std::lock_guard lock(checks_mutex());
    const std::optional<Visit> user = access_history().user_of(home.id, bytes);
    if (!user) return;
    report({Check::kFreeInUse, site}, [&] {
      const StreamId stream = user->task->stream->stream;
      return Finding{
          text("stream {0} may still be using this memory\nFoothill holds it back until "
               "then, but a device may not: synchronise stream {0} first",
               stream),
          {{"other", user->task->site,
            text("stream {} uses it as {}, launched", stream, describe(*user->operand))}}}
          .about(user->operand->home);
    });
  }
};

}  // namespace

Observer& free_in_use_check() {
  static Observer& instance = *new FreeInUseCheck;
  return instance;
}

}  // namespace foothill::check
