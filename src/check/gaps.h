// Some of the bytes in a range. Many short stretches take a bit for each byte of the range.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/function_ref.h"
#include "base/view.h"
#include "check/byte_bits.h"

namespace foothill::check {

class Gaps {
 public:
  explicit Gaps(ByteRange bound = {}) : bound_(bound) {}

  ByteRange bound() const { return bound_; }
  bool are_many() const { return bits_.exists(); }

  void add(ByteRange gap) {
    if (are_many()) return bits_.set({gap.begin - bound_.begin, gap.end - bound_.begin}, true);
    if (!few_.empty() && few_.back().end == gap.begin) {
      few_.back().end = gap.end;
    } else {
      few_.push_back(gap);
    }
    if (std::ssize(few_) <= std::max<int64_t>(64, bound_.size() / 1024)) return;
    bits_.make(bound_.size());
    for (const ByteRange earlier : std::exchange(few_, {})) add(earlier);
  }

  // `contains` is for use after this.
  void finish_adding() { std::ranges::sort(few_, {}, &ByteRange::end); }
  bool contains(int64_t byte) const {
    if (are_many()) return bits_.get(byte - bound_.begin);
    const auto gap = std::ranges::upper_bound(few_, byte, {}, &ByteRange::end);
    return gap != few_.end() && gap->begin <= byte;
  }

  void for_each(FunctionRef<void(ByteRange)> visit) const {
    std::ranges::for_each(few_, visit);
    if (!are_many()) return;
    bits_.for_each_stretch({0, bound_.size()}, true, [&](ByteRange gap) {
      visit({bound_.begin + gap.begin, bound_.begin + gap.end});
      return true;
    });
  }

 private:
  ByteRange bound_;
  std::vector<ByteRange> few_;
  ByteBits bits_;
};

}  // namespace foothill::check
