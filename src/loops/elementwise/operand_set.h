#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/machine.h"
#include "kernels/row.h"
#include "runtime/task.h"

namespace foothill {

// Threads divide a row at multiples of this, so each part keeps the row's alignment.
constexpr int64_t kShareGranule = 16 * kRowBlock;

// What an element-wise loop keeps of its tensors, besides their strides. The outputs come first.
struct OperandSet {
  // Only the first `size` entries are set.
  using Addresses = std::array<std::byte*, kMaxRowOperands>;
  using Cursors = std::array<Cursor, kMaxRowOperands>;

  OperandSet(std::span<const Operand* const> operands, size_t output_count,
             double nanoseconds_per_element)
      : size(static_cast<int>(operands.size())), outputs(static_cast<int>(output_count)) {
    constexpr double kNanosecondsPerByte = 0.015;
    constexpr double kLeastNanosecondsPerElement = 0.08;
    int total_bits = 0;
    for (int view = 0; view < size; ++view) {
      slots[view] = operands[view]->slot;
      bits[view] = static_cast<uint8_t>(bits_of(operands[view]->dtype));
      total_bits += bits[view];
    }
    const auto count = static_cast<double>(operands[0]->count());
    const double bytes = count * total_bits / 8;
    large = exceeds_cache(bytes);
    nanoseconds = std::max(bytes * kNanosecondsPerByte,
                           count * std::max(nanoseconds_per_element, kLeastNanosecondsPerElement));
  }

  void find_bases(const Task& task, Addresses& bases) const {
    for (int view = 0; view < size; ++view) bases[view] = task.data(slots[view]);
  }

  // In place, each line is in the cache by the time that it is written.
  bool should_stream(const Addresses& bases) const {
    return large && std::count(bases.begin(), bases.begin() + size, bases[0]) == 1;
  }

  // `offset` and `pitch` count elements, and each must come to whole bytes.
  Cursor cursor(std::byte* base, int view, int64_t offset, int64_t pitch = 0) const {
    return {base + offset * bits[view] / 8, bits[view], pitch * bits[view] / 8, kUsualLead};
  }

  int size;
  int outputs;
  std::array<int, kMaxRowOperands> slots{};
  std::array<uint8_t, kMaxRowOperands> bits{};
  bool large;
  double nanoseconds;  // For adjacent elements, on one thread.
};

}  // namespace foothill
