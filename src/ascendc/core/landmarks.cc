#include "ascendc/core/landmarks.h"

#include <algorithm>

#include "ascendc/core/cluster.h"

namespace foothill::ascendc {

Landmarks::Landmarks(const Cluster& cluster) {
  for (const std::unique_ptr<Core>& core : cluster.started_cores()) {
    if (core->state == Core::State::kEnded) continue;
    add(core->clock.others().get());
    add_epochs_of(*core);
  }
  for (const auto& [key, meeting] : cluster.meetings) {
    for (const Release& release : meeting.arrived) add(release);
    for (const std::vector<Release>& releases : meeting.completed) {
      for (const Release& release : releases) add(release);
    }
  }
  cluster.order.for_each_flag([&](const Release& release) { add(release); });
  for (ByCore* landmarks : {&times_, &epochs_}) {
    for (auto& [core, marks] : *landmarks) {
      std::ranges::sort(marks);
      effort_ += marks.size();
    }
  }
}

void Landmarks::add(const Release& release) {
  times_[release.core].push_back(release.time);
  add(release.others.get());
}

void Landmarks::add(const std::vector<Time>* times) {
  if (times == nullptr || !seen_.insert(times).second) return;
  for (int core = 0; core < std::ssize(*times); ++core) {
    if ((*times)[core] != 0) times_[core].push_back((*times)[core]);
  }
  effort_ += times->size();
}

void Landmarks::add_epochs_of(const Core& core) {
  std::vector<Epoch>& epochs = epochs_[core.number];
  const auto add_clock = [&](const PipeClock& clock) {
    epochs.insert(epochs.end(), clock.begin(), clock.end());
  };
  std::ranges::for_each(core.pipes.waited(), add_clock);
  for (const Queue& queue : core.pipe_object.queues) {
    for (const Queue::Slot& slot : queue.slots) add_clock(slot.freed);
    for (const Queue::Entry& entry : queue.entries) add_clock(entry.sent);
  }
  for (const auto& [key, set] : core.flags.unanswered) add_clock(set.clock);
}

void Landmarks::round(Touch& touch) const {
  if (touch.core < 0) return;
  const auto rounded = [&](const ByCore& landmarks, uint32_t moment) -> uint32_t {
    const auto marks = landmarks.find(touch.core);
    if (marks == landmarks.end()) return 1;
    const auto next = std::ranges::lower_bound(marks->second, moment);
    return next == marks->second.begin() ? 1 : next[-1] + 1;
  };
  touch.time = rounded(times_, touch.time);
  touch.stamp.epoch = rounded(epochs_, touch.stamp.epoch);
}

}  // namespace foothill::ascendc
