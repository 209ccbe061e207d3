// What each of a core's pipes is sure to have waited for. Calls run here in the order of the
// source, but on the device only queues, flags and barriers order the work of different pipes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "ascendc/core/findings.h"
#include "ascendc/language/qualifiers.h"

namespace foothill::ascendc {

constexpr int kPipeCount = PIPE_ALL;

constexpr const char* name_of(pipe_t pipe) {
  constexpr const char* kNames[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "ALL"};
  return kNames[pipe];
}

// Counts the core's synchronisations. Accesses between the same two share an epoch.
using Epoch = uint32_t;

// For each pipe, the last epoch whose work is finished. Landmarks must see each one that is kept.
using PipeClock = std::array<Epoch, kPipeCount>;

inline void advance_to(PipeClock& clock, const PipeClock& other) {
  for (int i = 0; i < kPipeCount; ++i) clock[i] = std::max(clock[i], other[i]);
}

struct Stamp {
  Call call;
  Epoch epoch = 0;  // 0: there was no access.
  pipe_t pipe = PIPE_S;

  bool operator==(const Stamp&) const = default;
};

class PipeOrder {
 public:
  Epoch now() const { return now_; }
  const std::array<PipeClock, kPipeCount>& waited() const { return waited_; }

  // Whether work that is given to `pipe` now starts after `earlier` is finished. The scalar unit
  // gives out all work, so every pipe comes after what that one has waited for.
  bool is_before(const Stamp& earlier, pipe_t pipe) const {
    return earlier.pipe == pipe || has_finished(earlier, pipe);
  }
  // The same, but work on the same pipe counts only after a wait, since a pipe overlaps its calls.
  bool has_finished(const Stamp& earlier, pipe_t pipe) const {
    return earlier.epoch <= waited_[pipe][earlier.pipe] ||
           earlier.epoch <= waited_[PIPE_S][earlier.pipe];
  }

  // What is finished once `pipe` has done the work that it has now.
  PipeClock signal(pipe_t pipe) {
    if (pipe == PIPE_M) is_in_matmul_ = false;
    PipeClock clock = waited_[pipe];
    advance_to(clock, waited_[PIPE_S]);
    clock[pipe] = clock[PIPE_S] = now_++;
    return clock;
  }

  void wait(pipe_t pipe, const PipeClock& clock) { advance_to(waited_[pipe], clock); }

  // Goes on as if the missing wait had been there, so that one mistake gives one report.
  void assume_wait(pipe_t pipe, const Stamp& earlier) {
    PipeClock clock = waited_[earlier.pipe];
    clock[earlier.pipe] = earlier.epoch;
    wait(pipe, clock);
    ++now_;
  }

  // Which wait a Matmul needs is not known, so any pipe's will do, and vector work needs none.
  void hand_to_cube() {
    for (const PipeClock clock : waited_) wait(PIPE_M, clock);
    wait(PIPE_M, signal(PIPE_V));
    is_in_matmul_ = true;
  }
  // From hand_to_cube until PIPE_M signals, that pipe stands for a whole Matmul.
  bool is_in_matmul() const { return is_in_matmul_; }

  void finish(pipe_t pipe) { waited_[pipe][pipe] = now_++; }
  void finish_all() { waited_[PIPE_S].fill(now_++); }

 private:
  Epoch now_ = 1;
  bool is_in_matmul_ = false;
  std::array<PipeClock, kPipeCount> waited_{};
};

}  // namespace foothill::ascendc
