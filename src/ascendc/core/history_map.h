// A value for each address, as IntervalMap has, for kernels that touch one element at a time. Each
// distinct value is stored once, and a range takes eight bytes. Value{} stands for none.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

namespace foothill::ascendc {

template <class Value, class Hash = std::hash<Value>>
class HistoryMap {
 public:
  bool empty() const { return pages_.empty(); }
  void clear() {
    if (!ids_.empty()) *this = {};
  }

  // Calls visit(begin, end, value) for each part of the range that has a value.
  template <class Visit>
  void for_each(uint64_t begin, uint64_t end, const Visit& visit) const {
    for_each_part(begin, end, [&](const Part& part) {
      if (part.id != 0) visit(part.begin, part.end, *values_[part.id - 1]);
    });
  }

  // Calls change(begin, end, value&) for each part of the range. It must not use this map.
  template <class Change>
  void update(uint64_t begin, uint64_t end, const Change& change) {
    parts_.clear();
    for_each_part(begin, end, [&](const Part& part) { parts_.push_back(part); });
    for (const Part& part : parts_) {
      Value value = part.id != 0 ? *values_[part.id - 1] : Value{};
      change(part.begin, part.end, value);
      if (const Id id = id_of(value); id != part.id) assign({part.begin, part.end, id});
    }
  }

  void erase(uint64_t begin, uint64_t end) {
    if (!empty()) update(begin, end, [](uint64_t, uint64_t, Value& value) { value = {}; });
  }

  // Whether enough values have come since the last merge to pay for another.
  bool is_merge_due() const { return values_.size() > merge_due_at_; }

  // Calls simplify(value&) for each value in use, drops the others, and joins ranges that have
  // become equal. `effort` is the number of steps that preparing for it took.
  template <class Simplify>
  void merge(size_t effort, const Simplify& simplify) {
    const auto old_ids = std::exchange(ids_, {});
    const std::vector<const Value*> old_values = std::exchange(values_, {});
    std::vector<Id> new_ids(old_values.size() + 1);
    for (auto& [start, runs] : pages_) {
      effort += runs.size();
      for (Run& run : runs) {
        if (run.id != 0 && new_ids[run.id] == 0) {
          Value value = *old_values[run.id - 1];
          simplify(value);
          new_ids[run.id] = id_of(value);
        }
        run.id = new_ids[run.id];
      }
      const auto same_value = [](const Run& one, const Run& other) { return one.id == other.id; };
      runs.erase(std::unique(runs.begin(), runs.end(), same_value), runs.end());
      if (runs.capacity() > 2 * runs.size()) runs.shrink_to_fit();
    }
    merge_due_at_ = kFewValues + 2 * values_.size() + effort / kStepsForEachValue;
  }

 private:
  using Id = uint32_t;  // 0: none.

  static constexpr uint64_t kPageSize = 8192;
  static constexpr size_t kFewValues = 4096;
  static constexpr size_t kStepsForEachValue = 64;

  // It lasts until the next one starts.
  struct Run {
    uint32_t start;
    Id id;
  };
  struct Part {
    uint64_t begin;
    uint64_t end;
    Id id;
  };

  Id id_of(const Value& value) {
    if (value == Value{}) return 0;
    if (values_.size() == values_.capacity()) values_.reserve(2 * values_.size() + 1);
    const auto [entry, is_new] = ids_.try_emplace(value, values_.size() + 1);
    if (is_new) values_.push_back(&entry->first);
    return entry->second;
  }

  // Neighbours with one id are one part, also across pages.
  template <class Visit>
  void for_each_part(uint64_t begin, uint64_t end, const Visit& visit) const {
    if (begin >= end) return;
    Part open{begin, begin, 0};
    const auto go_on_to = [&](uint64_t next, Id id) {
      if (next <= open.end) return;
      if (id != open.id && open.end > open.begin) visit(std::exchange(open, {open.end, next, id}));
      open = {open.begin, next, id};
    };
    for (auto page = pages_.lower_bound(begin / kPageSize * kPageSize);
         page != pages_.end() && page->first < end; ++page) {
      const auto& [start, runs] = *page;
      go_on_to(start, 0);
      auto run = std::ranges::upper_bound(runs, open.end - start, {}, &Run::start);
      for (; open.end < std::min(end, start + kPageSize); ++run) {
        const uint64_t run_end = start + (run != runs.end() ? run->start : kPageSize);
        go_on_to(std::min(end, run_end), run[-1].id);
        if (run == runs.end()) break;
      }
    }
    go_on_to(end, 0);
    visit(open);
  }

  void assign(const Part& part) {
    for (uint64_t start = part.begin / kPageSize * kPageSize; start < part.end;
         start += kPageSize) {
      const auto page = pages_.try_emplace(start, 1, Run{0, 0}).first;
      std::vector<Run>& runs = page->second;
      const auto begin = static_cast<uint32_t>(std::max(part.begin, start) - start);
      const auto end = static_cast<uint32_t>(std::min(part.end - start, kPageSize));
      // The runs that start from `begin` to `end` make way for at most two.
      const auto first = std::ranges::lower_bound(runs, begin, {}, &Run::start);
      const auto last = std::ranges::upper_bound(first, runs.end(), end, {}, &Run::start);
      Run fresh[2];
      ptrdiff_t count = 0;
      if (first == runs.begin() || first[-1].id != part.id) fresh[count++] = {begin, part.id};
      if (end < kPageSize && last[-1].id != part.id) fresh[count++] = {end, last[-1].id};
      const ptrdiff_t replaced = std::min(count, last - first);
      const auto rest = runs.erase(std::copy_n(fresh, replaced, first), last);
      runs.insert(rest, fresh + replaced, fresh + count);
      if (runs.size() == 1 && runs[0].id == 0) pages_.erase(page);
    }
  }

  std::map<uint64_t, std::vector<Run>> pages_;  // By their start. The first run starts there.
  std::unordered_map<Value, Id, Hash> ids_;
  std::vector<const Value*> values_;  // By id less one.
  std::vector<Part> parts_;
  size_t merge_due_at_ = kFewValues;
};

}  // namespace foothill::ascendc
