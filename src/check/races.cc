// Two tasks use the same bytes, one writing, and nothing that the program asked for orders them.
// With two streams that is a race; with a blocking call, a missing synchronisation.
//
// Order is decided when the later task is given, so timing plays no part. If either shows its
// touches only by running, the pair is compared when that is over.
#include <algorithm>
#include <list>
#include <unordered_map>

#include "check/access_history.h"
#include "check/finding.h"
#include "check/observers.h"
#include "runtime/findings.h"
#include "runtime/task.h"

namespace foothill::check {
namespace {

// After this many, an operand's further races with one stream would only be counted.
constexpr size_t kRacesThatAreEnough = 256;

struct Race {
  Visit earlier;
  const Touch* first;
  const Touch* second;
};

// An operand that is to be compared with the visits of another stream.
struct Arrival {
  // A blocking call in a host function is over before what waits for that function.
  bool is_before(const Visit& queued) const {
    return caller != nullptr && caller->stream && queued.task->comes_after(*caller);
  }

  Visit visit;
  std::shared_ptr<Submission> caller;
  std::shared_ptr<Submission> last_unfinished;  // Of those visits, when this was given.
};

Check check_for(const Submission& later) {
  return later.stream ? Check::kStreamRace : Check::kMissingSync;
}

bool report_race(const Race& race, const Visit& arrived) {
  const Touch& first = *race.first;
  const Touch& second = *race.second;
  const Submission& earlier = *race.earlier.task;
  const Submission& later = *arrived.task;
  const StreamId other_stream = earlier.stream->stream;
  return report({check_for(later), later.site, "", earlier.site}, [&] {
    const std::string action =
        text("{} {}", verb_for(second.use), describe(*arrived.operand, second.bytes));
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
                          describe(*race.earlier.operand, first.bytes))}}}
        .about(arrived.operand->home);
  });
}

std::optional<Race> race_between(const Visit& earlier, const OperandUse& later) {
  for (const Touch& first : earlier.operand->touches()) {
    for (const Touch& second : later.touches()) {
      if (conflict(first.use, second.use) && first.bytes.overlaps(second.bytes)) {
        return Race{earlier, &first, &second};
      }
    }
  }
  return std::nullopt;
}

void compare_with_log(const Arrival& later, VisitLog& log, Window window) {
  std::vector<Race> races;
  // Returns whether to look for more: a race that is suppressed must not hide another.
  const auto report_all = [&] {
    std::ranges::stable_sort(races, std::greater(),
                             [](const Race& race) { return race.earlier.position; });
    bool is_shown = false;
    for (const Race& race : races) is_shown = report_race(race, later.visit) || is_shown;
    races.clear();
    return !is_shown && is_checked(check_for(*later.visit.task));
  };
  log.for_each_rival(*later.visit.operand, window, [&](const Visit& earlier) {
    if (later.is_before(earlier)) return true;
    std::optional<Race> race = race_between(earlier, *later.visit.operand);
    if (!race) return true;
    race->earlier.task->may_race = later.visit.task->may_race = true;
    races.push_back(std::move(*race));
    return races.size() < kRacesThatAreEnough || report_all();
  });
  if (!races.empty()) report_all();
}

// Whether it may read what a kernel has yet to write.
bool meets_unfinished_kernel(const Arrival& later, const Lane& lane, Window window) {
  for (auto visit = lane.unfinished.rbegin();
       visit != lane.unfinished.rend() && visit->position > window.after; ++visit) {
    if (visit->operand->access == Access::kAny &&
        visit->operand->bound.bytes.overlaps(later.visit.operand->bound.bytes) &&
        !later.is_before(*visit)) {
      return true;
    }
  }
  return false;
}

class RaceCheck : public Observer {
  // A comparison that waits for a task to finish: the later one, or else the last earlier one.
  struct Postponed {
    Postponed(Arrival arrival, std::shared_ptr<Lane> lane, Window window)
        : later(std::move(arrival)), earlier(std::move(lane), window) {}

    Arrival later;
    HeldWindow earlier;
  };

  void on_submit(const Task& task, StreamId /*stream*/) override {
    const std::shared_ptr<Submission> given = task.submission()->shared_from_this();
    Submission* const caller = given->stream ? nullptr : running_submission();
    const std::lock_guard lock(checks_mutex());
    for (const OperandUse& operand : given->operand_uses) {
      access_history().for_each_unordered(
          operand.home.id, *given, [&](const std::shared_ptr<Lane>& lane, Window window) {
            const Arrival later{Visit::of(given, operand),
                                caller != nullptr ? caller->shared_from_this() : nullptr,
                                lane->unfinished.empty() ? nullptr : lane->unfinished.back().task};
            given->may_race = given->may_race || meets_unfinished_kernel(later, *lane, window);
            if (later.visit.is_settled()) return judge(later, lane, window);
            waiting_for_[given.get()].emplace_back(later, lane, window);
          });
    }
    if (!given->stream) return;
    for (const OperandUse& operand : given->operand_uses) {
      if (operand.home.id != 0) access_history().add(Visit::of(given, operand));
    }
  }

  void on_finish(const Task& task, StreamId /*stream*/) override {
    Submission& finished = *task.submission();
    const std::lock_guard lock(checks_mutex());
    finished.has_finished = true;
    access_history().note_finished(finished);
    resume(finished);
  }

  // A task that was dropped never finishes.
  void on_synchronize(StreamPoint /*point*/) override {
    const std::lock_guard lock(checks_mutex());
    std::vector<const Submission*> dropped;
    for (const auto& [task, postponed] : waiting_for_) {
      if (task->stream && task->is_known_done()) dropped.push_back(task);
    }
    for (const Submission* task : dropped) resume(*task);
    access_history().forget_what_is_done();
  }

  void on_free(const Allocation& allocation) override {
    const std::lock_guard lock(checks_mutex());
    access_history().forget(allocation.id);
  }

  void judge(const Arrival& later, const std::shared_ptr<Lane>& lane, Window window) {
    compare_with_log(later, lane->exact, window);
    compare_with_log(later, lane->announced, window);
    const Submission* last = later.last_unfinished.get();
    if (last == nullptr || last->position <= window.after || last->has_finished ||
        lane->unfinished.empty() || lane->unfinished.front().position > last->position) {
      return;
    }
    window.after = std::max(window.after, lane->unfinished.front().position - 1);
    waiting_for_[last].emplace_back(later, lane, window);
  }

  void resume(const Submission& ended) {
    const auto waiting = waiting_for_.extract(&ended);
    if (!waiting) return;
    for (const auto& [later, earlier] : waiting.mapped()) {
      if (later.visit.task.get() != &ended) {
        compare_with_log(later, earlier.lane()->announced, earlier.window());
      } else if (later.visit.is_settled()) {
        judge(later, earlier.lane(), earlier.window());
      }
    }
  }

  std::unordered_map<const Submission*, std::list<Postponed>> waiting_for_;
};

}  // namespace

Observer& race_check() {
  static Observer& instance = *new RaceCheck;
  return instance;
}

}  // namespace foothill::check
