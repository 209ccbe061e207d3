// Uses of one allocation by one stream, whose touches are all known. Use it under checks_mutex().
//
// A use that repeats an earlier one replaces it, and those that are alike share a description.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/function_ref.h"
#include "check/growing_index.h"
#include "check/visit.h"

namespace foothill::check {

// Positions in a stream.
struct Window {
  uint64_t after;
  uint64_t up_to;
};

inline bool conflict(Usage one, Usage other) { return one != other || one == Usage::kWrite; }

class VisitLog {
 public:
  bool empty() const { return first_ == records_.size() && forgotten_up_to_ == 0; }

  // Visits must come in the stream's order. None after `replaces_up_to` replaces another.
  void add(const Visit& visit, uint64_t replaces_up_to);
  void drop_while(FunctionRef<bool(uint64_t)> is_done_at);

  // Gives each visit in the window that may conflict with `later`, and few others. Stops when `use`
  // returns false.
  void for_each_rival(const OperandUse& later, Window window, FunctionRef<bool(const Visit&)> use);
  // The latest whose bound has some of the bytes.
  std::optional<Visit> latest_within(ByteRange bytes, uint64_t after) const;

 private:
  // By Usage.
  struct Indexes {
    std::array<GrowingIndex, 3> of;
    size_t records = 0;
  };
  using Hulls = std::array<std::optional<Stripes>, 3>;

  void share_descriptions();
  void tidy(uint64_t replaces_up_to);
  void forget(const StoredVisit& record);
  void warn_if_forgotten(const Stripes& bound, Usage use) const;
  void index_new_records();
  uint32_t first_after(uint64_t position) const;

  std::vector<StoredVisit> records_;
  size_t first_ = 0;  // Those before it have been dropped.
  size_t size_when_tidied_ = 0;
  size_t described_ = 0;                           // Those before it share what they can.
  std::unordered_map<size_t, size_t> describers_;  // By a hash of the description.
  std::unique_ptr<Indexes> indexes_;               // Most logs are never searched.
  std::unique_ptr<Hulls> forgotten_;
  uint64_t forgotten_up_to_ = 0;
};

}  // namespace foothill::check
