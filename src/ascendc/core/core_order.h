// Races in global memory. They are decided by what orders the cores, not by the turns that they
// happen to take, so each is found on every run.
//
// Barriers and flags order cores, and so does polling. A poll that succeeds at once would look like
// a racy read. So a core that reads a small write which it is not ordered after gets the value from
// before that write, as it might on a device. If it keeps looking, the place is a flag, and from
// then on reading it orders the reader after the writer. If no core ever does, it was a race.
#pragma once

#include <array>
#include <list>
#include <map>
#include <memory>
#include <vector>

#include "ascendc/core/history_map.h"
#include "ascendc/core/local_memory.h"
#include "base/interval_map.h"

namespace foothill::ascendc {

class Cluster;

// Counts what a core has told others.
using Time = uint32_t;

// All that had happened, as one core knew it, when that core signalled. Landmarks must see each one
// that is kept.
struct Release {
  int core;
  Time time;
  std::shared_ptr<const std::vector<Time>> others;
};

class CoreClock {
 public:
  Time seen(int core) const {
    return others_ && core < std::ssize(*others_) ? (*others_)[core] : 0;
  }
  bool has_seen(int core, Time time) const { return time <= seen(core); }

  // A run of small writes from one line shares a time, so that their records merge.
  Time time_for(Site site) {
    if (signalled_at_ != nullptr && signalled_at_ != site) {
      ++time_;
      signalled_at_ = nullptr;
    }
    return time_;
  }
  Release release(int core, Site site) {
    const Time time = time_for(site);
    signalled_at_ = site;
    return {core, time, others_};
  }
  void acquire(const Release& release);
  const std::shared_ptr<const std::vector<Time>>& others() const { return others_; }

 private:
  Time time_ = 1;
  Site signalled_at_ = nullptr;
  std::shared_ptr<const std::vector<Time>> others_;
};

// Addresses in global memory.
struct Span {
  uint64_t begin;
  uint64_t end;

  int64_t size() const { return static_cast<int64_t>(end - begin); }
};

// An access, as later ones see it.
struct Touch {
  Stamp stamp;
  int core = -1;  // -1: there was none.
  Time time = 0;
  bool is_atomic = false;
  bool may_be_flag = false;  // It is a small write.

  bool is_before(const Core& core_now) const;
  bool operator==(const Touch&) const = default;
  size_t hash() const {
    const uint64_t when = (uint64_t{stamp.epoch} << 32) + time;
    const auto where = reinterpret_cast<uintptr_t>(stamp.call.site);
    return (when * 0x9E3779B97F4A7C15U + where) * 0x9E3779B97F4A7C15U + core;
  }
};

class CoreOrder {
 public:
  explicit CoreOrder(Cluster& cluster) : cluster_(cluster) {}

  // `data` holds the bytes that were read, and may be given older ones.
  void read(Core& core, Span span, pipe_t pipe, bool is_polling, std::byte* data);
  // Comes before the bytes change to `data`, or are combined with it.
  void write(Core& core, Span span, pipe_t pipe, bool is_atomic, const std::byte* data);

  // A flag between cores that `pipe` sets. It vouches only for the work that this pipe comes after.
  Release signal(Core& core, pipe_t pipe);
  // After a wait. If that came after one of the core's own flags, so does all its later work.
  void follow_answers(Core& core);

  // A copy's write in the span that a scalar store by `core` would not come after, or null.
  const Touch* unordered_copy_in(const Core& core, Span span) const;

  void for_each_flag(FunctionRef<void(const Release&)> visit) const;

  // After a barrier that every core took part in, and at the end. Reports what was left in doubt.
  void forget_all();

 private:
  static constexpr int64_t kLargestFlag = 64;

  struct History {
    // The latest atomic write, the latest by another core, and the plain write before those.
    std::array<Touch, 3> writes;
    std::array<Touch, 2> reads;  // The latest, and the latest by another core.

    bool operator==(const History&) const = default;
  };
  struct HashOfHistory {
    size_t operator()(const History& history) const;
  };
  struct Flag {
    Span span;
    uint64_t number;
    Release release;
    std::array<std::byte, kLargestFlag> before;
  };
  struct Race {
    Span span;
    Touch read;
    Touch write;
  };
  // What a core's flags, up to one of them, have vouched for.
  struct Signal {
    Call call;
    pipe_t pipe = PIPE_S;
    PipeClock finished{};
  };
  struct Signals {
    PipeClock touched{};  // The epoch of each pipe's latest access.
    PipeClock finished{};
    std::map<Time, Signal> early;          // Those that were set with an access unfinished.
    std::map<Time, PipeClock> unanswered;  // What each flag vouches for.
  };
  using Flags = std::multimap<uint64_t, Flag>;

  bool is_polled(Span span) const;
  void look_at_flags(Core& core, Span span, std::byte* data);
  void keep_flag(Core& core, Span span);
  void keep_latest_flags(int core, size_t count);
  void merge_if_due();
  void follow(Core& core, Span span, const Touch& earlier, Use earlier_use, pipe_t pipe, Use use);
  void follow_copy(Core& core, Span span, const Touch& earlier, const Touch& write,
                   const std::byte* data);
  Signals& signals_of(const Core& core);
  void follow_signal(Core& core, Span span, const Touch& earlier, Use earlier_use, Use use);
  Touch touch_by(Core& core, pipe_t pipe, bool is_atomic, bool may_be_flag);
  void report(Span span, const Touch& later, Use use, const Touch& earlier, Use earlier_use);

  Cluster& cluster_;
  HistoryMap<History, HashOfHistory> history_;
  Flags flags_;
  uint64_t flags_kept_ = 0;
  std::map<int, std::list<Flags::iterator>> flags_by_core_;
  int first_core_with_all_flags_ = 0;
  std::vector<Signals> signals_;  // By core.
  IntervalMap<bool> polled_;
  std::map<uint64_t, Race> doubts_;  // Races, unless their bytes come to be polled.
};

}  // namespace foothill::ascendc
