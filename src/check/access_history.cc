#include "check/access_history.h"

#include <algorithm>

namespace foothill::check {
namespace {

constexpr size_t kVisitsBeforeTidying = 32;
// A lane that needs more than this loses its oldest visits, and so the races with them.
constexpr size_t kMostLaneBytes = size_t{64} << 20;

struct SameTouches {
  size_t operator()(const OperandUse* operand) const {
    size_t hash = 0;
    for (const Touch& touch : operand->touches()) hash += touch.bytes.hash();
    return hash;
  }
  bool operator()(const OperandUse* left, const OperandUse* right) const {
    return std::ranges::equal(left->touches(), right->touches(), [](auto& one, auto& other) {
      return one.use == other.use && one.bytes == other.bytes;
    });
  }
};

}  // namespace

void AccessHistory::Lane::drop_done() {
  while (!visits.empty() && visits.front().task->is_known_done()) visits.pop_front();
}

// What races with a visit also races with a later one of the same stream to the same bytes.
void AccessHistory::Lane::drop_repeats() {
  std::unordered_set<const OperandUse*, SameTouches, SameTouches> later;
  std::deque<Visit> distinct;
  size_t bytes = 0;
  for (auto visit = visits.rbegin(); visit != visits.rend() && bytes < kMostLaneBytes; ++visit) {
    if (visit->is_settled()) {
      if (!later.insert(visit->operand).second) continue;
      for (const Touch& touch : visit->operand->touches()) bytes += touch.bytes.stored_bytes();
    }
    bytes += sizeof(Visit);
    // A task with lists may visit one allocation many times, and is stored once.
    if (distinct.empty() || distinct.front().task != visit->task) {
      bytes += sizeof(Submission) + visit->task->operand_uses.size() * sizeof(OperandUse);
    }
    distinct.push_front(*visit);
  }
  visits.swap(distinct);
  kept = visits.size();
  added = 0;
}

void AccessHistory::add(Visit visit) {
  const uint64_t allocation = visit.operand->home.id;
  if (visit.operand->is_only_bound()) with_lists_.insert(allocation);
  std::vector<Lane>& lanes = lanes_[allocation];
  auto lane = std::ranges::find(lanes, visit.task->stream, &Lane::stream);
  if (lane == lanes.end()) {
    std::erase_if(lanes, [](const Lane& other) { return other.visits.empty(); });
    lane = lanes.insert(lanes.end(), {visit.task->stream, {}});
  }
  lane->drop_done();
  if (lane->visits.empty()) lane->added = lane->kept = 0;
  lane->visits.push_back(std::move(visit));
  if (++lane->added > lane->kept + kVisitsBeforeTidying) lane->drop_repeats();
}

void AccessHistory::forget_what_is_done() {
  std::erase_if(with_lists_, [&](uint64_t allocation) {
    const auto found = lanes_.find(allocation);
    if (found == lanes_.end()) return true;
    for (Lane& lane : found->second) lane.drop_done();
    return std::ranges::all_of(found->second, [](const Lane& lane) { return lane.visits.empty(); });
  });
}

void AccessHistory::for_each_unordered(uint64_t allocation, const Submission* later,
                                       FunctionRef<void(const Visit&)> use) {
  const auto found = lanes_.find(allocation);
  if (found == lanes_.end()) return;
  for (Lane& lane : found->second) {
    lane.drop_done();
    for (auto visit = lane.visits.rbegin(); visit != lane.visits.rend(); ++visit) {
      if (later != nullptr && later->comes_after(*visit->task)) break;
      use(*visit);
    }
  }
}

AccessHistory& access_history() {
  static AccessHistory& instance = *new AccessHistory;
  return instance;
}

}  // namespace foothill::check
