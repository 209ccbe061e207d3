#include "ascendc/core/hazards.h"

#include <algorithm>

#include "ascendc/core/cluster.h"

namespace foothill::ascendc {
namespace {

bool moves_global_memory(pipe_t pipe) { return pipe == PIPE_MTE2 || pipe == PIPE_MTE3; }

std::string both_sides_of(const Hazard& hazard, Describe bytes) {
  return text(
      "pipe {} {} {} while {} may still be {} them, for {}", name_of(hazard.pipe),
      hazard.use == Use::kRead ? "reads" : "writes", bytes(),
      hazard.earlier.pipe == hazard.pipe ? "it" : text("pipe {}", name_of(hazard.earlier.pipe)),
      hazard.earlier_use == Use::kRead ? "reading" : "writing", describe(hazard.earlier.call));
}

}  // namespace

bool Hazards::may_overtake(const Stamp& write, pipe_t pipe, Use use) const {
  // The 950's calls on registers have LocalMemBar instead, and nothing is known of its others.
  const bool is_manual = !has_auto_sync_ && core_.cluster.launch.chip->family != ChipFamily::k950;
  const bool needs_barrier =
      use == Use::kWrite ? moves_global_memory(pipe) : pipe == PIPE_V && is_manual;
  return needs_barrier && write.pipe == pipe && !core_.pipes.has_finished(write, pipe) &&
         !(has_written_ && write.call == core_.call);
}

void Hazards::judge_within_pipe(const Hazard& hazard, Describe bytes, Describe notes) {
  core_.warn(Check::kPipeHazard, [&] {
    return text("{}\n{}: put PipeBarrier<PIPE_{}> between the two{}", both_sides_of(hazard, bytes),
                hazard.pipe == PIPE_V
                    ? "with --cce-auto-sync=off, a vector call is thought not to wait for another"
                    : "copies on one pipe may finish in any order",
                name_of(hazard.pipe), notes());
  });
  core_.pipes.assume_wait(hazard.pipe, hazard.earlier);
}

void Hazards::judge(const Hazard& hazard, Describe bytes, Describe notes) {
  const Stamp& earlier = hazard.earlier;
  if (earlier.pipe == hazard.pipe) return judge_within_pipe(hazard, bytes, notes);
  PipeOrder& pipes = core_.pipes;
  const auto report = [&](Severity severity, Check check, const char* advice) {
    core_.cluster.report(severity, check, core_.number, core_.call, [&] {
      return text("{}\n{}: put SetFlag and WaitFlag of HardEvent::{}_{} between the two{}",
                  both_sides_of(hazard, bytes), advice, name_of(earlier.pipe),
                  name_of(pipes.is_in_matmul() ? PIPE_S : hazard.pipe), notes());
    });
  };

  const bool has_scalar = hazard.pipe == PIPE_S || earlier.pipe == PIPE_S;
  const pipe_t other = hazard.pipe == PIPE_S ? earlier.pipe : hazard.pipe;
  const bool is_compilers = has_scalar && (other == PIPE_V || moves_global_memory(other));
  const bool is_queued = earlier.epoch <= hazard.handed_over;
  if (pipes.is_in_matmul()) {
    report(Severity::kWarning, Check::kPipeHazard, "a Matmul is thought not to wait for copies");
  } else if (is_compilers && has_auto_sync_) {
    // The wait below is the one that the compiler adds.
  } else if (has_scalar && is_queued) {
    return;
  } else if (is_queued) {
    report(Severity::kWarning, Check::kPipeHazard,
           "a queue in this position is thought to order two other pipes");
  } else if (is_compilers &&
             (other == PIPE_V || (hazard.pipe == PIPE_S && pipes.is_before(earlier, PIPE_V)))) {
    report(Severity::kWarning, Check::kScalarWait,
           "with --cce-auto-sync=off, the compiler does not add this wait");
  } else {
    report(Severity::kError, Check::kPipeHazard,
           is_compilers ? "with --cce-auto-sync=off, the compiler does not add this wait"
                        : "no queue, flag or PIPE_ALL barrier orders them");
  }
  pipes.assume_wait(hazard.pipe, earlier);
}

void Hazards::judge_later(const Stamp& earlier, const char* operand, const Local& tensor,
                          int64_t address, int64_t bytes) {
  const std::byte* data = core_.memory.data(address);
  overwritten_.push_back({earlier, operand, tensor, address, {data, data + bytes}});
}

void Hazards::judge_overwritten() {
  LocalMemory& memory = core_.memory;
  const auto changed = std::ranges::find_if(overwritten_, [&](const Overwritten& part) {
    return !std::equal(part.before.begin(), part.before.end(), memory.data(part.address));
  });
  if (changed != overwritten_.end()) {
    const Overwritten& part = *changed;
    judge_within_pipe(
        {part.earlier, Use::kWrite, part.earlier.pipe, Use::kWrite, 0},
        [&] {
          return memory.bytes_text(part.operand, part.tensor, part.address,
                                   part.address + std::ssize(part.before));
        },
        [&] { return memory.note_on(part.operand, part.tensor); });
  }
  overwritten_.clear();
}

}  // namespace foothill::ascendc
