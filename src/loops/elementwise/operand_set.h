#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/machine.h"
#include "base/parallel.h"
#include "kernels/formula_pipeline.h"
#include "loops/elementwise/loop.h"
#include "runtime/task.h"

namespace foothill {

// Threads divide a row at multiples of this, so each part keeps the row's alignment.
constexpr int64_t kShareGranule = 16 * kRowBlock;

// What an element-wise loop keeps of its tensors, besides their strides. The outputs come first.
struct OperandSet {
  // Only the first `size` entries are set.
  using Addresses = std::array<std::byte*, kMaxRowOperands>;
  using Cursors = std::array<Cursor, kMaxRowOperands>;

  OperandSet(std::span<const Operand* const> operands, const FormulaPipeline& pipeline,
             double nanoseconds_per_element)
      : size(static_cast<int>(operands.size())),
        outputs(static_cast<int>(pipeline.outputs())),
        count(operands[0]->count()) {
    constexpr double kNanosecondsPerByte = 0.015;
    constexpr double kLeastNanosecondsPerElement = 0.08;
    int total_bits = 0;
    for (int view = 0; view < size; ++view) {
      slots[view] = operands[view]->slot;
      bits[view] = static_cast<uint8_t>(bits_of(operands[view]->dtype));
      if (view >= outputs && pipeline.takes_repeats() && is_one_element(*operands[view])) {
        repeating |= 1U << view;
      } else {
        total_bits += bits[view];
      }
    }
    const auto elements = static_cast<double>(count);
    bytes = elements * total_bits / 8;
    nanoseconds =
        std::max(bytes * kNanosecondsPerByte,
                 elements * std::max(nanoseconds_per_element, kLeastNanosecondsPerElement));
  }

  // Whether the pipeline is given one element of this input for each row.
  bool repeats(int view) const { return (repeating >> view & 1) != 0; }

  void find_bases(const Task& task, Addresses& bases) const {
    for (int view = 0; view < size; ++view) bases[view] = task.data(slots[view]);
  }

  // The next operator may well read the result, so it stays in any cache that could hold it: the
  // shared one, or those of many cores. In place, each line is there by the time that it is
  // written.
  bool should_stream(const Addresses& bases) const {
    constexpr double kLargestOwnCache = 2 << 20;
    return bytes > kLargestOwnCache && exceeds_cache(bytes) &&
           bytes > kLargestOwnCache * thread_count() &&
           std::count(bases.begin(), bases.begin() + size, bases[0]) == 1;
  }

  // `offset` and `pitch` count elements, and each must come to whole bytes.
  Cursor cursor(std::byte* base, int view, int64_t offset, int64_t pitch = 0) const {
    return {base + offset * bits[view] / 8, repeats(view) ? 0 : bits[view], pitch * bits[view] / 8,
            kUsualLead};
  }

  int size;
  int outputs;
  int64_t count;
  uint32_t repeating = 0;  // A bit for each view.
  std::array<int, kMaxRowOperands> slots{};
  std::array<uint8_t, kMaxRowOperands> bits{};
  double bytes;        // That go through the cache.
  double nanoseconds;  // For adjacent elements, on one thread.
};

}  // namespace foothill
