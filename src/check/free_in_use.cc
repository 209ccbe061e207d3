// Memory is freed while queued work may still use it.
#include "check/access_history.h"
#include "check/finding.h"
#include "check/observers.h"

namespace foothill::check {
namespace {

class FreeInUseCheck : public Observer {
  void on_free(const Allocation& freed) override {
    const std::lock_guard lock(checks_mutex());
    std::optional<Visit> user;
    access_history().for_each_unordered(freed.id, nullptr, [&](const Visit& visit) {
      if (!user) user = visit;
    });
    if (!user) return;
    report({Check::kFreeInUse, freed.freed_at}, [&] {
      const StreamId stream = user->task->stream->stream;
      return Finding{text("stream {0} may still be using this memory\nFoothill holds it back until "
                          "then, but a device may not: synchronise stream {0} first",
                          stream),
                     {{"other", user->task->site,
                       text("stream {} uses it as {}, launched", stream, describe(*user->reach))}}}
          .about(user->reach->home);
    });
  }
};

}  // namespace

Observer& free_in_use_check() {
  static Observer& instance = *new FreeInUseCheck;
  return instance;
}

}  // namespace foothill::check
