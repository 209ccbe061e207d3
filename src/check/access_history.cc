#include "check/access_history.h"

#include <algorithm>
#include <numeric>

namespace foothill::check {

uint64_t Lane::ordered_up_to(const Submission* later) const {
  const auto is_ordered = [&](uint64_t position) {
    return stream->is_known(position) ||
           (later != nullptr &&
            (later->stream == stream || later->past.includes(*stream, position)));
  };
  if (is_ordered(last_position)) return last_position;
  uint64_t ordered = 0;
  for (uint64_t unordered = last_position; unordered - ordered > 1;) {
    const uint64_t middle = std::midpoint(ordered, unordered);
    (is_ordered(middle) ? ordered : unordered) = middle;
  }
  return ordered;
}

void Lane::drop_done() {
  const auto is_done_at = [&](uint64_t position) {
    return stream->is_known(position) && (held_after.empty() || position <= *held_after.begin());
  };
  exact.drop_while(is_done_at);
  announced.drop_while(is_done_at);
  // A task that was dropped never finishes.
  while (!unfinished.empty() && stream->is_known(unfinished.front().position)) {
    unfinished.pop_front();
  }
}

void Lane::add_to(VisitLog& log, const Visit& visit) const {
  log.add(visit, held_up_to.empty() ? UINT64_MAX : *held_up_to.begin());
}

HeldWindow::HeldWindow(std::shared_ptr<Lane> lane, Window window) : lane_(std::move(lane)) {
  std::multiset<uint64_t> up_to = {window.up_to};  // So that a lack of memory changes nothing.
  after_ = lane_->held_after.insert(window.after);
  up_to_ = lane_->held_up_to.insert(up_to.extract(up_to.begin()));
}

HeldWindow::~HeldWindow() {
  lane_->held_after.erase(after_);
  lane_->held_up_to.erase(up_to_);
}

void AccessHistory::add(const Visit& visit) {
  std::vector<std::shared_ptr<Lane>>& lanes = lanes_[visit.operand->home.id];
  auto found = std::ranges::find(lanes, visit.task->stream, &Lane::stream);
  if (found == lanes.end()) {
    std::erase_if(lanes, [](const auto& other) { return other->empty(); });
    found = lanes.insert(lanes.end(), std::make_shared<Lane>(Lane{visit.task->stream}));
  }
  Lane& lane = **found;
  lane.drop_done();
  lane.last_position = visit.position;
  ++added_since_sweep_;
  if (!visit.operand->is_only_bound()) return lane.add_to(lane.exact, visit);
  Unfinished& entry = unfinished_[visit.task.get()];
  entry.task = visit.task;
  entry.lanes.push_back(*found);
  lane.unfinished.push_back(visit);
}

void AccessHistory::note_finished(const Submission& task) {
  const auto entry = unfinished_.extract(&task);
  if (!entry) return;
  for (const std::shared_ptr<Lane>& lane : entry.mapped().lanes) {
    std::list<Visit>& visits = lane->unfinished;
    for (; !visits.empty() && visits.front().position <= task.position; visits.pop_front()) {
      if (!visits.front().is_settled()) continue;
      lane->add_to(lane->announced, visits.front());
      // A long list counts as many visits, so that it is let go of sooner.
      for (const Touch& touch : visits.front().operand->touches()) {
        added_since_sweep_ += touch.bytes.stored_bytes() / sizeof(OperandUse);
      }
    }
  }
}

// A sweep waits until enough has been added to pay for it.
void AccessHistory::forget_what_is_done() {
  if (added_since_sweep_ < left_by_sweep_ + 256) return;
  std::erase_if(unfinished_, [](const auto& entry) { return entry.first->is_known_done(); });
  added_since_sweep_ = 0;
  left_by_sweep_ = unfinished_.size();
  for (auto& [allocation, lanes] : lanes_) {
    for (const std::shared_ptr<Lane>& lane : lanes) lane->drop_done();
    std::erase_if(lanes, [](const auto& lane) { return lane->empty(); });
    left_by_sweep_ += lanes.size();
  }
  std::erase_if(lanes_, [](const auto& entry) { return entry.second.empty(); });
}

void AccessHistory::for_each_unordered(
    uint64_t allocation, const Submission& later,
    FunctionRef<void(const std::shared_ptr<Lane>&, Window)> use) {
  const auto found = lanes_.find(allocation);
  if (found == lanes_.end()) return;
  for (const std::shared_ptr<Lane>& lane : found->second) {
    const Window window{lane->ordered_up_to(&later), lane->last_position};
    lane->drop_done();
    if (window.after < window.up_to) use(lane, window);
  }
}

std::optional<Visit> AccessHistory::user_of(uint64_t allocation, ByteRange bytes) {
  const auto found = lanes_.find(allocation);
  if (found == lanes_.end()) return std::nullopt;
  for (const std::shared_ptr<Lane>& lane : found->second) {
    uint64_t after = lane->ordered_up_to(nullptr);
    std::optional<Visit> latest;
    const auto consider = [&](std::optional<Visit> visit) {
      if (!visit || visit->position <= after) return;
      after = visit->position;
      latest = std::move(visit);
    };
    consider(lane->exact.latest_within(bytes, after));
    consider(lane->announced.latest_within(bytes, after));
    for (const Visit& visit : lane->unfinished) {
      if (visit.operand->bound.bytes.overlaps(Footprint(bytes))) consider(visit);
    }
    if (latest) return latest;
  }
  return std::nullopt;
}

AccessHistory& access_history() {
  static AccessHistory& instance = *new AccessHistory;
  return instance;
}

}  // namespace foothill::check
