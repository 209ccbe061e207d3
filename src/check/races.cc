// Two tasks use the same bytes, one writing, and nothing that the program asked for orders them.
// With two streams that is a race; with a blocking call, a missing synchronisation.
//
// Order is decided when the later task is given, so timing plays no part. If either shows its
// touches only by running, the pair is compared when that is over.
#include <algorithm>
#include <functional>
#include <unordered_map>

#include "check/access_history.h"
#include "check/finding.h"
#include "check/observers.h"
#include "check/operand_index.h"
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

// A blocking call in a host function is over before what waits for that function.
bool waits_for_callers_host_function(const Submission& earlier, const Submission& later) {
  const Submission* host_code = later.stream ? nullptr : running_submission();
  return host_code != nullptr && host_code->stream && earlier.comes_after(*host_code);
}

std::vector<uint64_t> allocations_of(const Submission& task) {
  std::vector<uint64_t> ids;
  ids.reserve(task.operand_uses.size());
  for (const OperandUse& operand : task.operand_uses) ids.push_back(operand.home.id);
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

bool only_reads(const OperandUse& operand) { return operand.bound.use == Usage::kRead; }

// The unordered pairs whose bounds conflict, in the order of the later task's operands.
std::vector<Pair> pairs_to_judge(const std::shared_ptr<Submission>& later) {
  std::vector<Pair> pairs;
  // Most tasks meet no unordered use, and need neither.
  std::optional<OperandIndex> readers;
  std::optional<OperandIndex> writers;
  for (const uint64_t allocation : allocations_of(*later)) {
    access_history().for_each_unordered(allocation, later.get(), [&](const Visit& earlier) {
      const auto add = [&](const OperandUse& operand) {
        if (waits_for_callers_host_function(*earlier.task, *later)) return false;
        pairs.push_back({earlier, {later, &operand}});
        return true;
      };
      if (!writers) writers.emplace(*later, std::not_fn(&only_reads));
      writers->for_each_overlapping(*earlier.operand, add);
      if (only_reads(*earlier.operand)) return;
      if (!readers) readers.emplace(*later, &only_reads);
      readers->for_each_overlapping(*earlier.operand, add);
    });
  }
  std::ranges::stable_sort(pairs, {}, [](const Pair& pair) { return pair.later.operand; });
  return pairs;
}

class RaceCheck : public Observer {
  void on_submit(const Task& task, StreamId /*stream*/) override {
    const std::shared_ptr<Submission> given = task.submission()->shared_from_this();
    const std::lock_guard lock(checks_mutex());
    for (const Pair& pair : pairs_to_judge(given)) judge(pair);
    if (!given->stream) return;
    for (const OperandUse& operand : given->operand_uses) {
      if (operand.home.id != 0) access_history().add({given, &operand});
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
