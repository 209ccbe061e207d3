#include "ascendc/core/core.h"

#include <cmath>

#include "ascendc/core/cluster.h"

namespace foothill::ascendc {
namespace {

// More than an algorithm makes passes over the same data with nothing new between.
constexpr int64_t kVisitsThatArePolling = 16;

}  // namespace

void Core::warn(Check check, Describe description) {
  cluster.report(Severity::kWarning, check, number, call, description);
}

void Core::error(Check check, Describe description) {
  cluster.report(Severity::kError, check, number, call, description);
}

void Core::stop(Check check, Describe description) {
  cluster.stop(check, number, call, description);
  storage->fiber.end();
}

void Core::require_size(const char* what, int64_t value) {
  if (value >= 0 && value <= UINT32_MAX) return;
  stop(Check::kBadArgument,
       [&] { return text("{} is {}, but must be from 0 to {}", what, value, UINT32_MAX); });
}

void Core::require_type(const char* operand, Element element, TypeSet allowed, bool confirmed) {
  if (element.type == Type::kOther) {
    stop(Check::kUnsupportedType, [&] { return text("{} must have a number type", operand); });
  }
  const Chip& chip = *cluster.launch.chip;
  if (element.type == Type::kBfloat16 && chip.family == ChipFamily::k310P) {
    error(Check::kUnsupportedType,
          [&] { return text("{} is bfloat16_t, which {} does not have", operand, chip.name); });
  } else if (!allowed.contains(element.type) && cluster.knows_types()) {
    cluster.report(confirmed ? Severity::kError : Severity::kWarning, Check::kUnsupportedType,
                   number, call, [&] {
                     return text("{} is {}, but on {} {} be {}", operand, name_of(element.type),
                                 chip.name, confirmed ? "it must" : "it is thought that it must",
                                 names_of(allowed));
                   });
  }
}

void Core::forbid_overlap(int64_t dst_bytes, const char* source, int64_t source_bytes,
                          int64_t distance) {
  if (distance >= dst_bytes || distance <= -source_bytes) return;
  warn(Check::kOperandOverlap, [&] {
    return text(
        "dst takes {} bytes, and {} takes {} from {} bytes {} its start, but they must be the same "
        "bytes or apart",
        dst_bytes, source, source_bytes, std::abs(distance), distance < 0 ? "before" : "after");
  });
}

bool Core::is_cube() const { return acts_for_cube || cluster.layout().is_cube(number); }

bool Core::skips_vector_work() {
  if (!is_cube()) return false;
  if (cluster.layout().vectors == 0) {
    warn(Check::kBadArgument,
         [] { return "this does nothing on a cube core, and the kernel has no vector core"; });
  }
  return true;
}

OriginId Core::origin_here(const char* what) { return cluster.origins.id_of({what, call.site}); }

Value Core::scalar(Element element, uint64_t bits) const {
  const Value& garbage = last_garbage_.second;
  const bool is_garbage =
      garbage.is_garbage && ((element.bits == last_garbage_.first && bits == garbage.bits) ||
                             (is_real(element.type) && std::isnan(decoded<float>(element, bits))));
  return {bits, is_garbage, garbage.origin};
}

void Core::wait_until(FunctionRef<bool()> done) {
  if (done()) return;
  state = State::kWaiting;
  awaited = done;
  storage->fiber.suspend();
}

bool Core::poll(uint64_t address) {
  idle_reads_ = 0;
  const int64_t visits = watch_.visit(address);
  if (visits == 0) cluster.note_progress();
  if (visits > kVisitsThatArePolling && visits % kVisitsThatArePolling == 1) {
    state = State::kPolling;
    storage->fiber.suspend();
  }
  return visits >= kVisitsThatArePolling;
}

void Core::note_polled(const std::byte* data, int64_t bytes) {
  if (watch_.finds_change(data, bytes)) cluster.note_progress();
}

void Core::note_access(uint64_t address, Use use) {
  const bool is_new = watch_.visit(address) == 0;
  if (is_new) cluster.note_progress();
  idle_reads_ = is_new || use == Use::kWrite ? 0 : idle_reads_ + 1;
  if (idle_reads_ <= kMostIdleCalls || !is_on(Check::kEndlessPoll)) return;
  stop(Check::kEndlessPoll, [] {
    return text(
        "this has read the same local memory {} times, and nothing here can change it\na loop that "
        "waits for another core must copy the flag in each time",
        kMostIdleCalls);
  });
}

void Core::finish() {
  hazards.end_call();
  for (const auto& entry : flags.unanswered) {
    const EventFlags::Key& key = entry.first;
    cluster.report(Severity::kError, Check::kEventFlag, number, entry.second.call, [&] {
      return text("the kernel ends with no WaitFlag for this {}_{} with id {}", name_of(key.from),
                  name_of(key.to), key.id);
    });
  }
  if (atomic.mode != kernel::Atomic::kNone) {
    cluster.report(Severity::kWarning, Check::kAtomicLeftOn, number, atomic.set_by, [] {
      return "the kernel ends in this mode, which the core's next kernel may inherit: call "
             "SetAtomicNone";
    });
  }
}

}  // namespace foothill::ascendc
