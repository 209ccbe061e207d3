#include "ascendc/core/core_order.h"

#include <algorithm>
#include <cstring>

#include "ascendc/core/cluster.h"
#include "ascendc/core/landmarks.h"

namespace foothill::ascendc {
namespace {

constexpr size_t kMostFlagsOfCore = 256;
// More than a chip's cores have at once. Past it, the cores that ended first keep only a few.
constexpr size_t kMostFlags = 16384;
constexpr size_t kFlagsOfOldCore = 8;

bool is_tracking() {
  return is_on(Check::kGmRace) || is_on(Check::kPipeHazard) || is_on(Check::kCacheLine);
}

// Of two different cores, so that one is always another's than the core that looks.
void keep_latest_two(Touch* latest, const Touch& touch) {
  if (latest[0].core != touch.core) latest[1] = latest[0];
  latest[0] = touch;
}

}  // namespace

void CoreClock::acquire(const Release& release) {
  std::vector<Time> joined = others_ ? *others_ : std::vector<Time>();
  const auto raise = [&](size_t core, Time time) {
    if (core >= joined.size()) joined.resize(core + 1);
    joined[core] = std::max(joined[core], time);
  };
  for (size_t core = 0; release.others && core < release.others->size(); ++core)
    raise(core, (*release.others)[core]);
  raise(release.core, release.time);
  others_ = std::make_shared<const std::vector<Time>>(std::move(joined));
}

bool Touch::is_before(const Core& core_now) const {
  return core < 0 || core == core_now.number || core_now.clock.has_seen(core, time);
}

size_t CoreOrder::HashOfHistory::operator()(const History& history) const {
  size_t hash = 0;
  for (const Touch& write : history.writes) hash = hash * 31 + write.hash();
  for (const Touch& read : history.reads) hash = hash * 31 + read.hash();
  return hash;
}

CoreOrder::Signals& CoreOrder::signals_of(const Core& core) {
  if (core.number >= std::ssize(signals_)) signals_.resize(core.number + 1);
  return signals_[core.number];
}

Touch CoreOrder::touch_by(Core& core, pipe_t pipe, bool is_atomic, bool may_be_flag) {
  if (pipe != PIPE_S) signals_of(core).touched[pipe] = core.pipes.now();
  return {core.stamp(pipe), core.number, core.clock.time_for(core.call.site), is_atomic,
          may_be_flag};
}

Release CoreOrder::signal(Core& core, pipe_t pipe) {
  const Release release = core.clock.release(core.number, core.call.site);
  Signals& signals = signals_of(core);
  if (pipe == PIPE_ALL) {
    signals.finished = signals.touched;
  } else {
    advance_to(signals.finished, core.pipes.signal(pipe));
  }
  signals.unanswered[release.time] = signals.finished;
  if (std::ranges::equal(signals.touched, signals.finished, std::less_equal())) {
    signals.early.erase(release.time);
  } else {
    signals.early[release.time] = {core.call, pipe, signals.finished};
  }
  return release;
}

void CoreOrder::follow_answers(Core& core) {
  std::map<Time, PipeClock>& flags = signals_of(core).unanswered;
  const auto later = flags.upper_bound(core.clock.seen(core.number));
  if (later == flags.begin()) return;
  core.pipes.wait(PIPE_S, std::prev(later)->second);
  flags.erase(flags.begin(), later);
}

// For another core's access that the clocks put before this call.
void CoreOrder::follow_signal(Core& core, Span span, const Touch& earlier, Use earlier_use,
                              Use use) {
  const Stamp& stamp = earlier.stamp;
  if (earlier.core < 0 || earlier.core == core.number || stamp.pipe == PIPE_S) return;
  const std::map<Time, Signal>& early = signals_[earlier.core].early;
  const auto found = early.find(core.clock.seen(earlier.core));
  if (found == early.end() || stamp.epoch <= found->second.finished[stamp.pipe]) return;
  const Signal& flag = found->second;
  cluster_.report(Severity::kWarning, Check::kGmRace, earlier.core, flag.call, [&] {
    return text(
        "pipe {0} sets this flag while pipe {1} may still be {2} {3}, for {4}\n{5} then {6} them, "
        "with {7}: set the flag on PIPE_{1}",
        name_of(flag.pipe), name_of(stamp.pipe), earlier_use == Use::kRead ? "reading" : "writing",
        cluster_.global.describe(span), describe(stamp.call), cluster_.name_of_core(core.number),
        use == Use::kRead ? "reads" : "writes", describe(core.call));
  });
}

void CoreOrder::merge_if_due() {
  if (!history_.is_merge_due()) return;
  const Landmarks landmarks(cluster_);
  history_.merge(landmarks.effort(), [&](History& history) {
    for (Touch& write : history.writes) landmarks.round(write);
    for (Touch& read : history.reads) landmarks.round(read);
  });
}

void CoreOrder::for_each_flag(FunctionRef<void(const Release&)> visit) const {
  for (const auto& [address, flag] : flags_) visit(flag.release);
}

void CoreOrder::report(Span span, const Touch& later, Use use, const Touch& earlier,
                       Use earlier_use) {
  const auto verb = [](const Touch& touch, Use how) {
    return how == Use::kRead ? "reads" : touch.is_atomic ? "atomically updates" : "writes";
  };
  cluster_.report(Severity::kWarning, Check::kGmRace, later.core, later.stamp.call, [&] {
    return text("{} {} {}, and {} {} them, with no barrier or flag between\nthe other access is {}",
                cluster_.name_of_core(later.core), verb(later, use), cluster_.global.describe(span),
                cluster_.name_of_core(earlier.core), verb(earlier, earlier_use),
                describe(earlier.stamp.call));
  });
}

// Within a core, global memory passes between pipes as its own memory does. Scalar reads have
// finished by now, and scalar stores are the scalar cache's to judge.
void CoreOrder::follow(Core& core, Span span, const Touch& earlier, Use earlier_use, pipe_t pipe,
                       Use use) {
  if (earlier.core != core.number || earlier.stamp.pipe == PIPE_S ||
      core.pipes.is_before(earlier.stamp, pipe))
    return;
  core.hazards.judge(
      {earlier.stamp, earlier_use, pipe, use, 0}, [&] { return cluster_.global.describe(span); },
      [] { return ""; });
}

// The order of two copies on one pipe matters unless both combine, or both leave the same bytes.
void CoreOrder::follow_copy(Core& core, Span span, const Touch& earlier, const Touch& write,
                            const std::byte* data) {
  const pipe_t pipe = write.stamp.pipe;
  if (earlier.core != core.number || (earlier.is_atomic && write.is_atomic) ||
      !core.hazards.may_overtake(earlier.stamp, pipe, Use::kWrite))
    return;
  if (!earlier.is_atomic && !write.is_atomic &&
      std::memcmp(reinterpret_cast<const void*>(span.begin), data, span.size()) == 0)
    return;
  core.hazards.judge(
      {earlier.stamp, Use::kWrite, pipe, Use::kWrite, 0},
      [&] { return cluster_.global.describe(span); }, [] { return ""; });
}

bool CoreOrder::is_polled(Span span) const {
  bool found = false;
  polled_.for_each(span.begin, span.end, [&](uint64_t, uint64_t, bool) { found = true; });
  return found;
}

void CoreOrder::look_at_flags(Core& core, Span span, std::byte* data) {
  std::vector<const Flag*> unseen;
  for (auto entry = flags_.upper_bound(span.begin - kLargestFlag);
       entry != flags_.end() && entry->first < span.end; ++entry) {
    const Flag& flag = entry->second;
    if (flag.span.end > span.begin && flag.release.core != core.number &&
        !core.clock.has_seen(flag.release.core, flag.release.time)) {
      unseen.push_back(&flag);
    }
  }
  std::sort(unseen.begin(), unseen.end(),
            [](const Flag* a, const Flag* b) { return a->number > b->number; });
  for (const Flag* flag : unseen) {
    if (is_polled(flag->span)) {
      core.clock.acquire(flag->release);
    } else if (is_on(Check::kGmRace)) {
      const Span both = {std::max(span.begin, flag->span.begin),
                         std::min(span.end, flag->span.end)};
      std::memcpy(data + (both.begin - span.begin),
                  flag->before.data() + (both.begin - flag->span.begin), both.size());
    }
  }
}

void CoreOrder::read(Core& core, Span span, pipe_t pipe, bool is_polling, std::byte* data) {
  if (!is_tracking()) return;
  if (is_polling)
    polled_.update(span.begin, span.end, [](uint64_t, uint64_t, bool& polled) { polled = true; });
  if (!flags_.empty()) look_at_flags(core, span, data);

  const Touch read = touch_by(core, pipe, false, false);
  history_.update(span.begin, span.end, [&](uint64_t begin, uint64_t end, History& history) {
    for (const Touch& write : history.writes) {
      follow(core, {begin, end}, write, Use::kWrite, pipe, Use::kRead);
      if (write.is_before(core)) {
        follow_signal(core, {begin, end}, write, Use::kWrite, Use::kRead);
      } else if (write.may_be_flag) {
        doubts_.insert({begin, {{begin, end}, read, write}});
      } else {
        report({begin, end}, read, Use::kRead, write, Use::kWrite);
      }
    }
    keep_latest_two(history.reads.data(), read);
  });
  merge_if_due();
}

void CoreOrder::keep_flag(Core& core, Span span) {
  Flag flag{span, flags_kept_++, core.clock.release(core.number, core.call.site), {}};
  std::memcpy(flag.before.data(), reinterpret_cast<const void*>(span.begin), span.size());
  flags_by_core_[core.number].push_back(flags_.emplace(span.begin, std::move(flag)));
  keep_latest_flags(core.number, kMostFlagsOfCore);
  while (flags_.size() > kMostFlags && cluster_.live_core(first_core_with_all_flags_) == nullptr) {
    keep_latest_flags(first_core_with_all_flags_++, kFlagsOfOldCore);
  }
}

void CoreOrder::keep_latest_flags(int core, size_t count) {
  for (std::list<Flags::iterator>& own = flags_by_core_[core]; own.size() > count;
       own.pop_front()) {
    flags_.erase(own.front());
  }
}

void CoreOrder::write(Core& core, Span span, pipe_t pipe, bool is_atomic, const std::byte* data) {
  if (!is_tracking()) return;
  const Touch write = touch_by(core, pipe, is_atomic, span.size() <= kLargestFlag);
  history_.update(span.begin, span.end, [&](uint64_t begin, uint64_t end, History& history) {
    for (const Touch& earlier : history.writes) {
      follow(core, {begin, end}, earlier, Use::kWrite, pipe, Use::kWrite);
      follow_copy(core, {begin, end}, earlier, write, data + (begin - span.begin));
      if (is_atomic && earlier.is_atomic) continue;
      if (earlier.is_before(core)) {
        follow_signal(core, {begin, end}, earlier, Use::kWrite, Use::kWrite);
      } else {
        report({begin, end}, write, Use::kWrite, earlier, Use::kWrite);
      }
    }
    for (const Touch& read : history.reads) {
      follow(core, {begin, end}, read, Use::kRead, pipe, Use::kWrite);
      if (read.is_before(core)) {
        follow_signal(core, {begin, end}, read, Use::kRead, Use::kWrite);
      } else if (write.may_be_flag) {
        doubts_.insert({begin, {{begin, end}, read, write}});
      } else {
        report({begin, end}, write, Use::kWrite, read, Use::kRead);
      }
    }
    history.reads = {};
    if (is_atomic) {
      keep_latest_two(history.writes.data(), write);
    } else {
      history.writes = {Touch{}, Touch{}, write};
    }
  });
  core.hazards.note_write();
  if (write.may_be_flag) keep_flag(core, span);
  merge_if_due();
}

const Touch* CoreOrder::unordered_copy_in(const Core& core, Span span) const {
  const Touch* found = nullptr;
  history_.for_each(span.begin, span.end, [&](uint64_t, uint64_t, const History& history) {
    for (const Touch& write : history.writes) {
      if (write.core < 0 || write.stamp.pipe == PIPE_S) continue;
      const bool is_finished = write.core == core.number ? core.pipes.is_before(write.stamp, PIPE_S)
                                                         : write.is_before(core);
      if (!is_finished) found = &write;
    }
  });
  return found;
}

void CoreOrder::forget_all() {
  for (const auto& entry : doubts_) {
    const Race& race = entry.second;
    if (!is_polled(race.span)) report(race.span, race.read, Use::kRead, race.write, Use::kWrite);
  }
  doubts_.clear();
  signals_.clear();
  polled_.clear();
  history_.clear();
  flags_by_core_.clear();
  flags_.clear();
}

}  // namespace foothill::ascendc
