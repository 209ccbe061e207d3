#include "check/written_bytes.h"

#include <utility>

#include "base/arithmetic.h"
#include "base/check_limit.h"
#include "base/text.h"

namespace foothill::check {
namespace {

constexpr int64_t kWordBytes = 8;
constexpr int64_t kShortestSolidRun = 1024;
constexpr int64_t kMostBaitBytes = int64_t{256} << 20;
constexpr size_t kMostRemembered = 16;

// Large and negative as any floating type or integer, and different from word to word.
uint64_t bait_at(int64_t offset) {
  return 0xF800F800F800F800U |
         ((static_cast<uint64_t>(offset) + 1) * 0x9E3779B97F4A7C15U & 0x027F027F027F027FU);
}

int64_t word_below(int64_t offset) { return offset / kWordBytes * kWordBytes; }

void add(IntervalMap<bool>& set, ByteRange bytes) {
  set.update(bytes.begin, bytes.end, [](uint64_t, uint64_t, bool&) {});
}

// Visits what `set` lacks of `bytes`.
bool for_each_hole(const IntervalMap<bool>& set, ByteRange bytes,
                   FunctionRef<bool(ByteRange)> visit) {
  int64_t next = bytes.begin;
  const bool goes_on = set.all_of(bytes.begin, bytes.end, [&](int64_t begin, int64_t end, bool) {
    const ByteRange hole{std::exchange(next, end), begin};
    return hole.size() == 0 || visit(hole);
  });
  return goes_on && (next >= bytes.end || visit({next, bytes.end}));
}

}  // namespace

bool WrittenBytes::is_solid(ByteRange bytes) const {
  return solid_.is_uniform(bytes.begin, bytes.end);
}

bool WrittenBytes::is_remembered(const Footprint& bytes) const {
  return std::find(remembered_.begin(), remembered_.end(), bytes) != remembered_.end();
}

void WrittenBytes::remember(const Footprint& bytes) {
  if (bytes.is_list() || bytes.is_one_run()) return;
  if (remembered_.size() == kMostRemembered) remembered_.erase(remembered_.begin());
  remembered_.push_back(bytes);
}

void WrittenBytes::mark_solid(ByteRange bytes) { add(solid_, bytes); }

void WrittenBytes::mark(const Footprint& bytes) {
  if (is_solid(bytes.extent()) || is_remembered(bytes)) return;
  bytes.for_each_run([&](ByteRange run) {
    // Ranges merge, but once there are very many, bits take less room.
    const bool has_room = std::cmp_less(solid_.size(), size_ / kShortestSolidRun + 64);
    if (run.size() >= kShortestSolidRun || (bytes.is_one_run() && has_room)) {
      mark_solid(run);
      return true;
    }
    bits_.make(size_);
    bits_.set(run, true);
    return true;
  });
  remember(bytes);
}

void WrittenBytes::unmark(ByteRange bytes) {
  // A word that keeps only a part of its bait can no longer be judged.
  collect_bait(bytes);
  baited_.erase(word_below(bytes.begin), round_up(bytes.end, kWordBytes));
  seen_by_bait_.erase(word_below(bytes.begin), round_up(bytes.end, kWordBytes));
  solid_.erase(bytes.begin, bytes.end);
  in_doubt_.erase(bytes.begin, bytes.end);
  if (bits_.exists()) bits_.set(bytes, false);
  remembered_.clear();
}

void WrittenBytes::unmark(const Gaps& gaps) {
  if (gaps.are_many()) {  // They would cut the ranges into as many.
    const ByteRange bound = gaps.bound();
    bits_.make(size_);
    solid_.for_each(bound.begin, bound.end, [&](int64_t begin, int64_t end, bool) {
      bits_.set({begin, end}, true);
    });
    solid_.erase(bound.begin, bound.end);
  }
  gaps.for_each([&](ByteRange gap) { unmark(gap); });
}

bool WrittenBytes::visit_gaps(ByteRange bytes, FunctionRef<bool(ByteRange)> visit) const {
  if (!bits_.exists()) return for_each_hole(solid_, bytes, visit);
  return for_each_hole(solid_, {bits_.next(bytes.begin, bytes.end, false), bytes.end},
                       [&](ByteRange hole) { return bits_.for_each_stretch(hole, false, visit); });
}

void WrittenBytes::bait(ByteRange bytes) {
  std::vector<ByteRange> fresh;
  int64_t total = 0;
  const ByteRange words{word_below(bytes.begin), std::min(round_up(bytes.end, kWordBytes), size_)};
  const auto take = [&](ByteRange gap) {
    fresh.push_back(gap);
    total += std::max(gap.size(), kShortestSolidRun);
    return total <= kMostBaitBytes;
  };
  for_each_hole(seen_by_bait_, words, [&](ByteRange hole) { return visit_gaps(hole, take); });
  if (total > kMostBaitBytes) {
    for_each_hole(seen_by_bait_, words, [&](ByteRange hole) { return add(in_doubt_, hole), true; });
    fresh.clear();
  }
  add(seen_by_bait_, words);
  for (const ByteRange gap : fresh) {
    const int64_t begin = std::min(round_up(gap.begin, kWordBytes), gap.end);
    const int64_t end = std::max(begin, gap.end == size_ ? size_ : word_below(gap.end));
    mark_solid({gap.begin, begin});
    mark_solid({end, gap.end});
    for (int64_t at = begin; at < end; at += kWordBytes) store_unaligned(bait_at(at), data_ + at);
    add(baited_, {begin, end});
  }
}

// Marks the baited words that have changed.
void WrittenBytes::collect_bait(ByteRange bytes) {
  if (baited_.empty()) return;
  std::vector<ByteRange> taken;
  const auto collect = [&](ByteRange part) {
    for (int64_t at = word_below(part.begin); at < part.end; at += kWordBytes) {
      if (load_unaligned<uint64_t>(data_ + at) == bait_at(at)) continue;
      if (taken.empty() || taken.back().end < at) taken.push_back({at, at});
      taken.back().end = std::min(at + kWordBytes, size_);
    }
    return true;
  };
  baited_.for_each(bytes.begin, bytes.end, [&](int64_t begin, int64_t end, bool) {
    visit_gaps({begin, end}, collect);
  });
  for (const ByteRange part : taken) mark_solid(part);
}

void WrittenBytes::settle_doubt(ByteRange bytes) {
  in_doubt_.for_each(bytes.begin, bytes.end, [&](int64_t begin, int64_t end, bool) {
    if (visit_gaps({begin, end}, [](ByteRange /*gap*/) { return false; })) return;
    mark_solid({begin, end});
    warn_of_check_limit(
        text("more than {} MB of unwritten memory were open at once to writes that cannot be seen, "
             "such as a kernel's through a raw pointer, so a read of them is not checked",
             kMostBaitBytes >> 20));
  });
}

bool WrittenBytes::for_each_gap(const Footprint& bytes, FunctionRef<bool(ByteRange)> visit) {
  if (is_solid(bytes.extent()) || is_remembered(bytes)) return true;
  bool is_whole = true;
  const bool ended = bytes.for_each_run([&](ByteRange run) {
    collect_bait(run);
    settle_doubt(run);
    return visit_gaps(run, [&](ByteRange gap) {
      is_whole = false;
      return visit(gap);
    });
  });
  if (is_whole) remember(bytes);
  return ended;
}

std::optional<ByteRange> WrittenBytes::first_gap(const Footprint& bytes) {
  std::optional<ByteRange> first;
  for_each_gap(bytes, [&](ByteRange gap) {
    first = gap;
    return false;
  });
  return first;
}

bool WrittenBytes::has_none_of(const Footprint& bytes) {
  // Where some are known to be written, the answer does not depend on those in doubt.
  const auto is_one_gap = [&](ByteRange run) {
    return !visit_gaps(run, [&](ByteRange gap) { return gap.size() != run.size(); });
  };
  if (!in_doubt_.empty() && !bytes.for_each_run(is_one_gap)) return false;
  return !bytes.empty() && bytes.for_each_run([&](ByteRange run) {
    const std::optional<ByteRange> gap = first_gap(Footprint(run));
    return gap && gap->size() == run.size();
  });
}

}  // namespace foothill::check
