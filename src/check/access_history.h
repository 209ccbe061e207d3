// For each allocation, its uses by tasks that the host does not know to be done. Use it under
// checks_mutex().
#pragma once

#include <list>
#include <memory>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "check/visit_log.h"

namespace foothill::check {

// One stream's uses of one allocation.
struct Lane {
  // The last position that the host knows to be done, or that `later` comes after.
  uint64_t ordered_up_to(const Submission* later) const;
  void drop_done();
  void add_to(VisitLog& log, const Visit& visit) const;
  bool empty() const { return exact.empty() && announced.empty() && unfinished.empty(); }

  std::shared_ptr<Progress> stream;
  uint64_t last_position = 0;
  VisitLog exact = {};
  // Visits that show their touches only by running. They move to the log when that is over.
  std::list<Visit> unfinished = {};
  VisitLog announced = {};
  // The two ends of each held window.
  std::multiset<uint64_t> held_after = {};
  std::multiset<uint64_t> held_up_to = {};
};

// Keeps a lane's visits in a window, whatever the host learns or frees.
class HeldWindow {
 public:
  HeldWindow(std::shared_ptr<Lane> lane, Window window);
  ~HeldWindow();
  HeldWindow(const HeldWindow&) = delete;
  HeldWindow& operator=(const HeldWindow&) = delete;

  const std::shared_ptr<Lane>& lane() const { return lane_; }
  Window window() const { return {*after_, *up_to_}; }

 private:
  std::shared_ptr<Lane> lane_;
  std::multiset<uint64_t>::iterator after_;
  std::multiset<uint64_t>::iterator up_to_;
};

class AccessHistory {
 public:
  // A stream's visits must come in its order.
  void add(const Visit& visit);
  void note_finished(const Submission& task);
  void forget(uint64_t allocation) { lanes_.erase(allocation); }
  // Lets go of what the host knows to be done, which may hold much memory.
  void forget_what_is_done();

  // Visits each lane that has uses which `later` does not come after.
  void for_each_unordered(uint64_t allocation, const Submission& later,
                          FunctionRef<void(const std::shared_ptr<Lane>&, Window)> use);
  // A visit that may still be using some of the bytes.
  std::optional<Visit> user_of(uint64_t allocation, ByteRange bytes);

 private:
  std::unordered_map<uint64_t, std::vector<std::shared_ptr<Lane>>> lanes_;
  // For each task with unfinished visits, their lanes.
  struct Unfinished {
    std::shared_ptr<Submission> task;
    std::vector<std::shared_ptr<Lane>> lanes;
  };
  std::unordered_map<const Submission*, Unfinished> unfinished_;
  size_t added_since_sweep_ = 0;
  size_t left_by_sweep_ = 0;
};

AccessHistory& access_history();

}  // namespace foothill::check
