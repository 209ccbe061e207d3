#include "check/visit_log.h"

#include <algorithm>
#include <unordered_set>

#include "base/check_limit.h"
#include "base/text.h"

namespace foothill::check {
namespace {

constexpr size_t kRecordsOfShortLog = 32;
constexpr size_t kMostLogMegabytes = 256;
constexpr size_t kMostRunsIndexed = 4096;

bool has_few_runs(const Footprint& bytes) {
  size_t runs = 0;
  return bytes.for_each_run([&](ByteRange /*run*/) { return ++runs <= kMostRunsIndexed; });
}

// Visits bounds that together hold the operand's touches, as offsets in its allocation. Stops when
// `visit` returns false.
void for_each_bound(const OperandUse& operand, int64_t shift,
                    FunctionRef<bool(const Stripes&, Usage)> visit) {
  for (const Touch& touch : operand.touches()) {
    if (touch.bytes.empty()) continue;
    const auto visit_range = [&](ByteRange run) {
      return visit(Stripes::of_range(nullptr, {run.begin + shift, run.end + shift}), touch.use);
    };
    if (!operand.is_only_bound() && !touch.bytes.is_one_run()) {
      const auto* origin = reinterpret_cast<const void*>(operand.offset + shift);
      visit(Stripes::of_view(origin, operand.view), touch.use);
    } else if (!(has_few_runs(touch.bytes) ? touch.bytes.for_each_run(visit_range)
                                           : visit_range(touch.bytes.extent()))) {
      return;
    }
  }
}

}  // namespace

void VisitLog::add(const Visit& visit, uint64_t replaces_up_to) {
  records_.push_back(StoredVisit::of(visit));
  if (records_.size() > 2 * size_when_tidied_ + kRecordsOfShortLog) tidy(replaces_up_to);
  if (size_when_tidied_ > kRecordsOfShortLog) share_descriptions();
}

void VisitLog::drop_while(FunctionRef<bool(uint64_t)> is_done_at) {
  if (forgotten_ && is_done_at(forgotten_up_to_)) {
    forgotten_.reset();
    forgotten_up_to_ = 0;
  }
  for (; first_ < records_.size() && is_done_at(records_[first_].position); ++first_) {
    records_[first_].task.reset();
  }
  if (first_ == 0 || !empty()) return;
  if (records_.capacity() > kRecordsOfShortLog || indexes_) {
    *this = {};
  } else {
    records_.clear();
    first_ = size_when_tidied_ = 0;
  }
}

// A task that has yet to finish must stay itself, since a race changes how it is checked.
void VisitLog::share_descriptions() {
  described_ = std::max(described_, first_);
  for (; described_ < records_.size(); ++described_) {
    StoredVisit& record = records_[described_];
    if (!record.task->has_finished && records_.size() - described_ <= size_when_tidied_) return;
    if (!record.task->has_finished || record.operand->is_only_bound()) continue;
    size_t& describer =
        describers_.try_emplace(record.hash_of_description(), described_).first->second;
    if (describer >= first_) record.share_description_of(records_[describer]);
    describer = described_;
  }
}

// What races with a visit also races with a later one of the same stream to the same bytes.
void VisitLog::tidy(uint64_t replaces_up_to) {
  std::unordered_set<const StoredVisit*, SameTouches, SameTouches> later(records_.size() - first_);
  std::vector<bool> is_kept(records_.size());
  size_t bytes = 0;
  const Submission* counted = nullptr;
  for (size_t i = records_.size(); i-- > first_;) {
    const StoredVisit& record = records_[i];
    if (record.position <= replaces_up_to && !later.insert(&record).second) continue;
    is_kept[i] = bytes < kMostLogMegabytes << 20;
    if (!is_kept[i]) forget(record);
    bytes += sizeof(StoredVisit);
    if (record.position != record.task->position) continue;
    for (const Touch& touch : record.operand->touches()) bytes += touch.bytes.stored_bytes();
    // A task with lists may visit one allocation many times, and is stored once.
    if (std::exchange(counted, record.task.get()) != record.task.get()) {
      bytes += sizeof(Submission) + record.task->operand_uses.size() * sizeof(OperandUse);
    }
  }
  size_t kept = 0;
  for (size_t i = first_; i < records_.size(); ++i) {
    if (is_kept[i]) std::swap(records_[kept++], records_[i]);
  }
  size_when_tidied_ = kept;
  if (kept == records_.size()) return;
  records_.resize(kept);
  first_ = described_ = 0;
  describers_.clear();
  indexes_.reset();
}

void VisitLog::forget(const StoredVisit& record) {
  if (!forgotten_) forgotten_ = std::make_unique<Hulls>();
  forgotten_up_to_ = std::max(forgotten_up_to_, record.position);
  for_each_bound(*record.operand, record.shift, [&](const Stripes& bound, Usage use) {
    std::optional<Stripes>& hull = (*forgotten_)[static_cast<size_t>(use)];
    hull = hull ? Stripes::around(*hull, bound) : bound;
    return true;
  });
}

void VisitLog::warn_if_forgotten(const Stripes& bound, Usage use) const {
  for (size_t earlier = 0; earlier < forgotten_->size(); ++earlier) {
    const std::optional<Stripes>& hull = (*forgotten_)[earlier];
    if (!hull || !conflict(static_cast<Usage>(earlier), use) || !hull->may_meet(bound)) continue;
    warn_of_check_limit(
        text("a stream's uses of one allocation since it was last waited for take more than {} MB "
             "of records, so a race with the oldest may have been missed",
             kMostLogMegabytes));
  }
}

void VisitLog::index_new_records() {
  if (!indexes_) indexes_ = std::make_unique<Indexes>();
  size_t& next = indexes_->records;
  for (next = std::max(next, first_); next < records_.size(); ++next) {
    const StoredVisit& record = records_[next];
    for_each_bound(*record.operand, record.shift, [&](const Stripes& bound, Usage use) {
      indexes_->of[static_cast<size_t>(use)].add(bound, static_cast<uint32_t>(next));
      return true;
    });
  }
}

uint32_t VisitLog::first_after(uint64_t position) const {
  const std::span live = std::span(records_).subspan(first_);
  return first_ +
         (std::ranges::upper_bound(live, position, {}, &StoredVisit::position) - live.begin());
}

void VisitLog::for_each_rival(const OperandUse& later, Window window,
                              FunctionRef<bool(const Visit&)> use) {
  if (window.after < forgotten_up_to_) {
    for_each_bound(later, 0, [&](const Stripes& bound, Usage how) {
      warn_if_forgotten(bound, how);
      return true;
    });
  }
  const uint32_t first = first_after(window.after);
  const uint32_t end = first_after(window.up_to);
  if (end <= first + 4) {
    for (uint32_t number = end; number > first && use(records_[number - 1].visit());) --number;
    return;
  }
  index_new_records();
  std::unordered_set<uint32_t> given;
  const auto give = [&](uint32_t number) {
    return !given.insert(number).second || use(records_[number].visit());
  };
  for_each_bound(later, 0, [&](const Stripes& bound, Usage how) {
    for (size_t earlier = 0; earlier < indexes_->of.size(); ++earlier) {
      if (conflict(static_cast<Usage>(earlier), how) &&
          !indexes_->of[earlier].for_each_near(bound, {first, end - 1}, give)) {
        return false;
      }
    }
    return true;
  });
}

std::optional<Visit> VisitLog::latest_within(ByteRange bytes, uint64_t after) const {
  const uint32_t first = first_after(after);
  for (size_t i = records_.size(); i-- > first;) {
    const ByteRange extent = records_[i].extent();
    if (extent.end <= bytes.begin || extent.begin >= bytes.end) continue;
    Visit visit = records_[i].visit();
    if (visit.operand->bound.bytes.overlaps(Footprint(bytes))) return visit;
  }
  return std::nullopt;
}

}  // namespace foothill::check
