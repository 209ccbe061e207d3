// Judges two accesses of one core that no wait of the author's orders.
#pragma once

#include <array>
#include <vector>

#include "ascendc/core/local_memory.h"

namespace foothill::ascendc {

// An access that its pipe makes without waiting for an earlier one.
struct Hazard {
  Stamp earlier;
  Use earlier_use;
  pipe_t pipe;
  Use use;
  Epoch handed_over;  // Of the buffer, if it is a queue's.
};

class Hazards {
 public:
  explicit Hazards(Core& core) : core_(core) {}

  // The device's compiler makes the scalar unit and each of V, MTE2 and MTE3 wait for each other,
  // and one vector call for another, unless the kernel is built with --cce-auto-sync=off.
  bool has_auto_sync() const { return has_auto_sync_; }
  void turn_off_auto_sync() { has_auto_sync_ = false; }

  // Whether an access may overtake a write that another call gave to the same pipe.
  bool may_overtake(const Stamp& write, pipe_t pipe, Use use) const;
  // Comes after each write has been judged, so that the rest of a call is not set against it.
  void note_write() { has_written_ = true; }

  // Reports it, unless the compiler adds the wait. Then goes on as if the wait had been there.
  void judge(const Hazard& hazard, Describe bytes, Describe notes);
  // For a copy that may overtake another in local memory, before its bytes change. Their order only
  // matters if they leave different bytes, which is known once the call has ended.
  void judge_later(const Stamp& earlier, const char* operand, const Local& tensor, int64_t address,
                   int64_t bytes);

  void end_call() {
    has_written_ = false;
    if (!overwritten_.empty()) judge_overwritten();
  }

 private:
  struct Overwritten {
    Stamp earlier;
    const char* operand;
    Local tensor;
    int64_t address;
    std::vector<std::byte> before;
  };

  void judge_within_pipe(const Hazard& hazard, Describe bytes, Describe notes);
  void judge_overwritten();

  Core& core_;
  bool has_auto_sync_ = true;
  bool has_written_ = false;  // In this call.
  std::vector<Overwritten> overwritten_;
};

}  // namespace foothill::ascendc
