#include "check/written_bytes.h"

#include <bit>
#include <new>

#include "base/arithmetic.h"

namespace foothill::check {
namespace {

constexpr int64_t kWordBytes = 8;
constexpr int64_t kBitsInWord = 64;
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
  bool goes_on = true;
  set.for_each(bytes.begin, bytes.end, [&](int64_t begin, int64_t end, bool) {
    goes_on = goes_on && (next == begin || visit({next, begin}));
    next = end;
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

void WrittenBytes::set_bits(ByteRange bytes, bool value) {
  for (int64_t at = bytes.begin; at < bytes.end;) {
    const int64_t count = std::min(bytes.end - at, kBitsInWord - at % kBitsInWord);
    const uint64_t mask = ~uint64_t{0} >> (kBitsInWord - count) << at % kBitsInWord;
    uint64_t& word = bits_[at / kBitsInWord];
    if (value) {
      word |= mask;
    } else if (word != 0) {  // So that untouched pages stay so.
      word &= ~mask;
    }
    at += count;
  }
}

int64_t WrittenBytes::next_bit(int64_t from, int64_t end, bool value) const {
  for (; from < end; from += kBitsInWord - from % kBitsInWord) {
    const uint64_t word = bits_[from / kBitsInWord];
    const uint64_t rest = (value ? word : ~word) >> from % kBitsInWord;
    if (rest != 0) return std::min(end, from + std::countr_zero(rest));
  }
  return end;
}

void WrittenBytes::mark(const Footprint& bytes) {
  if (is_solid(bytes.extent()) || is_remembered(bytes)) return;
  bytes.for_each_run([&](ByteRange run) {
    if (run.size() >= kShortestSolidRun || bytes.is_one_run()) {
      mark_solid(run);
      return true;
    }
    if (!bits_) {
      bits_.reset(static_cast<uint64_t*>(std::calloc(size_ / kBitsInWord + 1, kWordBytes)));
      if (!bits_) throw std::bad_alloc();
    }
    set_bits(run, true);
    return true;
  });
  remember(bytes);
}

void WrittenBytes::unmark(ByteRange bytes) {
  // A word that keeps only a part of its bait can no longer be judged.
  collect_bait(bytes);
  baited_.erase(word_below(bytes.begin), round_up(bytes.end, kWordBytes));
  solid_.erase(bytes.begin, bytes.end);
  if (bits_) set_bits(bytes, false);
  remembered_.clear();
}

bool WrittenBytes::visit_gaps(ByteRange bytes, FunctionRef<bool(ByteRange)> visit) const {
  if (bits_ && next_bit(bytes.begin, bytes.end, false) == bytes.end) return true;
  return for_each_hole(solid_, bytes, [&](ByteRange hole) {
    if (!bits_) return visit(hole);
    for (int64_t at = next_bit(hole.begin, hole.end, false); at < hole.end;) {
      const int64_t end = next_bit(at, hole.end, true);
      if (!visit({at, end})) return false;
      at = next_bit(end, hole.end, false);
    }
    return true;
  });
}

void WrittenBytes::bait(ByteRange bytes) {
  std::vector<ByteRange> fresh;
  int64_t total = 0;
  const ByteRange words{word_below(bytes.begin), std::min(round_up(bytes.end, kWordBytes), size_)};
  for_each_hole(baited_, words, [&](ByteRange hole) {
    return visit_gaps(hole, [&](ByteRange gap) {
      fresh.push_back(gap);
      total += std::max(gap.size(), kShortestSolidRun);
      return total <= kMostBaitBytes;
    });
  });
  if (total > kMostBaitBytes) return mark_solid(words);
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
    for_each_hole(solid_, {begin, end}, collect);
  });
  for (const ByteRange part : taken) mark_solid(part);
}

bool WrittenBytes::for_each_gap(const Footprint& bytes, FunctionRef<bool(ByteRange)> visit) {
  if (is_solid(bytes.extent()) || is_remembered(bytes)) return true;
  bool is_whole = true;
  const bool ended = bytes.for_each_run([&](ByteRange run) {
    collect_bait(run);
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
  return !bytes.empty() && bytes.for_each_run([&](ByteRange run) {
    const std::optional<ByteRange> gap = first_gap(Footprint(run));
    return gap && gap->size() == run.size();
  });
}

}  // namespace foothill::check
