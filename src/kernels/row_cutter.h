// Cuts rows of any length into the whole blocks that kernels take. It touches no byte outside them.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "base/scratch.h"
#include "kernels/row.h"

namespace foothill {

// Below this, the partial blocks at both ends cost more than streaming saves.
constexpr size_t kShortestUnalignedStream = 16 * kRowBlock;

// Whether each row starts a cache line.
inline bool starts_lines(const Cursor& rows) {
  return (reinterpret_cast<uintptr_t>(rows.data) | rows.pitch) % kCacheLineBytes == 0;
}

// A fixed kOperands unrolls the work for each row, which shows when rows are short.
template <class RunBlocks, size_t kOperands>
class RowCutter {
 public:
  // The first `outputs` of the operands are written. It moves the cursors.
  RowCutter(std::span<Cursor, kOperands> operands, size_t outputs, const RunBlocks& run_blocks)
      : operands_(operands), outputs_(outputs), run_blocks_(run_blocks) {}

  void run(size_t count, size_t rows, bool stream) const {
    if (count == 0) return;
    const size_t tail = count % kRowBlock;
    stream = stream && outputs_ == 1 &&
             ((starts_lines(operands_[0]) && tail == 0) || count >= kShortestUnalignedStream);
    if (!stream && tail > 0 && count > kRowBlock && fills_bytes(tail) && !is_in_place()) {
      return run_with_overlapping_tails(count, rows);
    }
    for (size_t left = rows; left > 0; --left) {
      if (stream) {
        run_streaming(count);
      } else if (tail == 0) {
        run_blocks_({operands_.data(), count, false});
      } else {
        run_with_padded_tail(operands_.data(), count, false);
      }
      if (left > 1) to_next_row(operands_.data());
    }
  }

 private:
  bool fills_bytes(size_t count) const {
    return std::ranges::all_of(operands_, [&](const Cursor& c) { return count * c.bits % 8 == 0; });
  }

  bool is_in_place() const {
    for (const Cursor& output : operands_.first(outputs_)) {
      for (const Cursor& input : operands_.subspan(outputs_)) {
        if (input.data == output.data) return true;
      }
    }
    return false;
  }

  void to_next_row(Cursor* cursors) const {
    for (size_t i = 0; i < operands_.size(); ++i) cursors[i].data += cursors[i].pitch;
  }

  const Cursor* advanced(const Cursor* from, size_t count, Cursor* to) const {
    for (size_t i = 0; i < operands_.size(); ++i) {
      to[i] = from[i];
      to[i].data += from[i].bytes_for(count);
    }
    return to;
  }

  // The cheapest way to do a tail is as part of a last block that overlaps the one before.
  void run_with_overlapping_tails(size_t count, size_t rows) const {
    Cursor last[kMaxRowOperands];
    advanced(operands_.data(), count - kRowBlock, last);
    for (size_t row = 0; row < rows; ++row) {
      if (row > 0) {
        to_next_row(operands_.data());
        to_next_row(last);
      }
      run_blocks_({operands_.data(), count - count % kRowBlock, false});
      run_blocks_({last, kRowBlock, false});
    }
  }

  void run_streaming(size_t count) const {
    const Cursor& out = operands_[0];
    const size_t bits_to_line = -reinterpret_cast<uintptr_t>(out.data) % kCacheLineBytes * 8;
    const size_t head = bits_to_line / out.bits;
    const bool stream = head < kRowBlock && bits_to_line % out.bits == 0 && fills_bytes(head);
    if (!stream || head == 0) return run_with_padded_tail(operands_.data(), count, stream);
    run_partial_block(operands_.data(), head);
    Cursor moved[kMaxRowOperands];
    run_with_padded_tail(advanced(operands_.data(), head, moved), count - head, true);
  }

  void run_with_padded_tail(const Cursor* operands, size_t count, bool stream) const {
    const size_t tail = count % kRowBlock;
    if (count > tail) run_blocks_({operands, count - tail, stream});
    Cursor moved[kMaxRowOperands];
    if (tail > 0) run_partial_block(advanced(operands, count - tail, moved), tail);
  }

  void run_partial_block(const Cursor* operands, size_t count) const {
    alignas(kCacheLineBytes) std::byte blocks[kMaxRowOperands][kRowBlock * kWidestElementBytes];
    Cursor padded[kMaxRowOperands];
    for (size_t i = 0; i < operands_.size(); ++i) {
      padded[i] = operands[i];
      if (operands[i].bits == 0) continue;
      padded[i].data = blocks[i];
      if (i < outputs_) continue;
      std::memset(blocks[i], 0, operands[i].bytes_for(kRowBlock));
      std::memcpy(blocks[i], operands[i].data, operands[i].bytes_for(count));
    }
    run_blocks_({padded, kRowBlock, false});
    for (size_t i = 0; i < outputs_; ++i) {
      std::memcpy(operands[i].data, blocks[i], operands[i].bytes_for(count));
    }
  }

  std::span<Cursor, kOperands> operands_;
  size_t outputs_;
  const RunBlocks& run_blocks_;
};

}  // namespace foothill
