// Dropout on the weights of attention.
#pragma once

#include <array>
#include <optional>

#include "base/arithmetic.h"
#include "kernels/dropout.h"
#include "kernels/random_draws.h"
#include "runtime/task.h"

namespace foothill {

// Each weight has a bit, in the order batch, head, query, key.
struct WeightDropout {
  double keep_probability = 1;
  std::optional<Operand> mask = {};  // It is contiguous. Without it, the stream gives the bits.
  RandomStream stream = {};
  int64_t first_bit = 0;

  bool is_off() const { return !mask && keep_probability == 1; }
};

// The bits of at most kMost neighbouring weights.
template <int64_t kMost>
class DroppedWeights {
 public:
  DroppedWeights(const Task& task, const WeightDropout& dropout, int64_t first, int64_t count)
      : dropout_(dropout), first_(dropout.first_bit + first), count_(count) {
    if (dropout.mask) {
      bits_ = reinterpret_cast<uint8_t*>(task.data(dropout.mask->slot)) + dropout.mask->offset;
    } else if (!dropout.is_off()) {
      // In float32, as torch_npu computes it for the masks that it makes itself.
      const float probability = 1 - static_cast<float>(dropout.keep_probability);
      const int64_t group = first_ / kKeepBitGroup;
      first_ %= kKeepBitGroup;
      random_kernels().keep_bits(dropout.stream, group, ceil_div(first_ + count, kKeepBitGroup),
                                 drop_threshold(probability), drawn_.data());
    }
  }

  template <class T>
  void apply(T* values) const {
    if (dropout_.is_off()) return;
    apply_dropout(values, count_, dropout_.mask ? bits_ : drawn_.data(), first_,
                  static_cast<T>(1 / dropout_.keep_probability), values);
  }

 private:
  const WeightDropout& dropout_;
  int64_t first_;
  int64_t count_;
  const uint8_t* bits_ = nullptr;
  std::array<uint8_t, (round_up(kMost, kKeepBitGroup) + kKeepBitGroup) / 8> drawn_ = {};
};

}  // namespace foothill
