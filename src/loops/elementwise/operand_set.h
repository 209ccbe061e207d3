#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/machine.h"
#include "kernels/pipeline.h"
#include "runtime/task.h"

namespace foothill {

constexpr int kOutput = 0;
constexpr int kMaxViews = 1 + kMaxRowInputs;

// Threads divide a row at multiples of this, so each part keeps the row's alignment.
constexpr int64_t kShareGranule = 16 * kRowBlock;

// What an element-wise loop keeps of its operands, besides their strides. The output comes first.
struct OperandSet {
  using Addresses = std::array<std::byte*, kMaxViews>;

  explicit OperandSet(std::span<const Operand* const> operands)
      : size(static_cast<int>(operands.size())) {
    constexpr double kNanosecondsPerByte = 0.015;
    constexpr double kLeastNanosecondsPerElement = 0.08;
    int total_bits = 0;
    for (int view = 0; view < size; ++view) {
      slots[view] = operands[view]->slot;
      bits[view] = bits_of(operands[view]->dtype);
      total_bits += bits[view];
    }
    const auto count = static_cast<double>(operands[kOutput]->count());
    const double bytes = count * total_bits / 8;
    large = exceeds_cache(bytes);
    nanoseconds = std::max(bytes * kNanosecondsPerByte, count * kLeastNanosecondsPerElement);
  }

  Addresses bases(const Task& task) const {
    Addresses found{};
    for (int view = 0; view < size; ++view) found[view] = task.data(slots[view]);
    return found;
  }

  // In place, each line is in the cache by the time that it is written.
  bool should_stream(const Addresses& bases) const {
    return large && std::find(bases.begin() + 1, bases.end(), bases[kOutput]) == bases.end();
  }

  // The element must start a byte.
  std::byte* element(std::byte* base, int view, int64_t offset) const {
    return base + offset * bits[view] / 8;
  }

  int size;
  std::array<int, kMaxViews> slots{};
  std::array<int, kMaxViews> bits{};
  bool large;
  double nanoseconds;  // For adjacent elements, on one thread.
};

inline Row row_at(const OperandSet::Addresses& starts, int64_t count, bool stream) {
  return {.in = {starts[1], starts[2]},
          .out = starts[kOutput],
          .count = static_cast<size_t>(count),
          .stream = stream};
}

}  // namespace foothill
