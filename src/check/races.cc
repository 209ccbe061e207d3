// Two tasks use the same bytes, one writing, and nothing that the program asked for orders them.
// With two streams that is a race; with a blocking call, a missing synchronisation.
//
// Order is decided when the later task is given, so timing plays no part. If either shows its
// touches only by running, the pair is compared when that is over.
#include <unordered_map>

#include "check/access_history.h"
#include "check/finding.h"
#include "check/observers.h"
#include "runtime/task.h"

namespace foothill::check {
namespace {

struct Pair {
  Visit earlier;
  Visit later;
};

bool conflict(Usage one, Usage other) { return one != other || one == Usage::kWrite; }

void report_race(const Pair& pair, const Touch& first, const Touch& second) {
  const Submission& earlier = *pair.earlier.task;
  const Submission& later = *pair.later.task;
  const StreamId other_stream = earlier.stream->stream;
  report(
      {later.stream ? Check::kStreamRace : Check::kMissingSync, later.site, "", earlier.site}, [&] {
        const std::string action =
            text("{} {}", verb_for(second.use), describe(*pair.later.operand, second.bytes));
        const std::string message =
            later.stream
                ? text(
                      "stream {0} {1} while stream {2} {3} the same bytes\nrecord an event on "
                      "stream "
                      "{2} after its work, and make stream {0} wait for it",
                      later.stream->stream, action, other_stream, verb_for(first.use))
                : text(
                      "this {0} while stream {1} {2} the same bytes\na blocking call waits for no "
                      "stream: synchronise stream {1} first",
                      action, other_stream, verb_for(first.use));
        return Finding{message,
                       {{"other", earlier.site,
                         text("stream {} {} {}, launched", other_stream, verb_for(first.use),
                              describe(*pair.earlier.operand, first.bytes))}}}
            .about(pair.later.operand->home);
      });
}

void compare(const Pair& pair) {
  for (const Touch& first : pair.earlier.operand->touches()) {
    for (const Touch& second : pair.later.operand->touches()) {
      if (!conflict(first.use, second.use) || !first.bytes.overlaps(second.bytes)) continue;
      pair.earlier.task->may_race = pair.later.task->may_race = true;
      return report_race(pair, first, second);
    }
  }
}

class RaceCheck : public Observer {
  void on_submit(const Task& task, StreamId /*stream*/) override {
    const std::shared_ptr<Submission> given = task.submission()->shared_from_this();
    const std::lock_guard lock(checks_mutex());
    for (const OperandUse& operand : given->operand_uses) {
      if (operand.home.id == 0) continue;
      const Visit visit{given, &operand};
      access_history().for_each_unordered(operand.home.id, given.get(), [&](const Visit& earlier) {
        if (earlier.task != given && may_conflict(earlier, visit)) judge({earlier, visit});
      });
      if (given->stream) access_history().add(visit);
    }
  }

  void on_finish(const Task& task, StreamId /*stream*/) override {
    Submission& finished = *task.submission();
    if (std::ranges::none_of(finished.operand_uses, &OperandUse::is_only_bound)) return;
    const std::lock_guard lock(checks_mutex());
    finished.has_finished = true;
    if (const auto waiting = waiting_for_.extract(&finished)) {
      for (const Pair& pair : waiting.mapped()) judge(pair);
    }
  }

  // A task that was dropped never finishes.
  void on_synchronize(StreamPoint /*point*/) override {
    const std::lock_guard lock(checks_mutex());
    std::erase_if(waiting_for_, [](const auto& entry) {
      return entry.first->stream && entry.first->is_known_done();
    });
    access_history().forget_what_is_done();
  }

  void on_free(const Allocation& allocation) override {
    const std::lock_guard lock(checks_mutex());
    access_history().forget(allocation.id);
  }

  static bool may_conflict(const Visit& earlier, const Visit& later) {
    const Touch& first = earlier.operand->bound;
    const Touch& second = later.operand->bound;
    if (!conflict(first.use, second.use) || !first.bytes.overlaps(second.bytes)) return false;
    // A blocking call in a host function is over before what waits for that function.
    const Submission* host_code = later.task->stream ? nullptr : running_submission();
    return host_code == nullptr || !host_code->stream || !earlier.task->comes_after(*host_code);
  }

  void judge(const Pair& pair) {
    for (const Visit* side : {&pair.earlier, &pair.later}) {
      if (side->is_settled()) continue;
      // The other may now read what this has yet to write.
      if (side == &pair.earlier && side->operand->access == Access::kAny) {
        pair.later.task->may_race = true;
      }
      return waiting_for_[side->task.get()].push_back(pair);
    }
    compare(pair);
  }

  std::unordered_map<const Submission*, std::vector<Pair>> waiting_for_;
};

}  // namespace

Observer& race_check() {
  static Observer& instance = *new RaceCheck;
  return instance;
}

}  // namespace foothill::check
