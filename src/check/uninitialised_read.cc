// An operator reads device bytes that nothing wrote, or a copy brings back nothing but such bytes.
//
// It is judged as tasks run, which for a program without races gives the same answer every time.
#include <unordered_map>
#include <utility>

#include "check/carried_gaps.h"
#include "check/finding.h"
#include "check/observers.h"
#include "check/pytorch_habits.h"
#include "check/written_bytes.h"
#include "runtime/page_faults.h"
#include "runtime/task.h"
#include "runtime/transfers.h"

namespace foothill::check {
namespace {

// A kernel's reads of less than this, or of less than it reads that is written, pass as padding.
constexpr int64_t kMostPaddingBytes = 1024;

void report_unwritten(const Submission& task, const OperandUse& operand, const std::string& what,
                      std::optional<Severity> severity = {}) {
  report({Check::kUninitialisedRead, task.site, operand.name}, [&] {
    return Finding{text("this reads {}, but {}\ncopy or fill the data first, and check that "
                        "counts are in bytes",
                        describe(operand), what),
                   {},
                   severity}
        .about(operand.home);
  });
}

class UninitialisedReadCheck : public Observer {
  void on_allocate(const Allocation& made) override {
    if (made.kind != MemoryKind::kDevice) return;
    if (made.is_reservation && made.data == made.address) return;  // It has nothing to bait yet.
    const auto size = static_cast<int64_t>(made.size);
    const std::lock_guard lock(checks_mutex());
    WrittenBytes& bytes = written_.try_emplace(made.id, made.data, size).first->second;
    if (made.data == made.address) bytes.bait({0, size});  // The host can write it unseen.
  }

  // Memory that was mapped before may hold anything that was written then.
  void on_map(const Allocation& reservation, ByteRange bytes, bool is_fresh) override {
    const std::lock_guard lock(checks_mutex());
    const auto found = written_.find(reservation.id);
    if (found == written_.end()) return;
    is_fresh ? found->second.unmark(bytes) : found->second.mark(Footprint(bytes));
  }

  void on_free(const Allocation& freed) override { stop_tracking(freed); }
  void on_fault(const PageFault& fault) override { stop_tracking(fault.allocation); }

  // Writes are marked before they happen, so that baiting never undoes one.
  void on_start(const Task& task, StreamId /*stream*/) override {
    const Submission& started = *task.submission();
    const std::lock_guard lock(checks_mutex());
    for (const OperandUse& operand : started.operand_uses) renew_region(started, operand);
    if (started.kind == TaskKind::kCopy) return start_copy(started);
    if (is_tensor_copy(task.plan(), started)) return start_tensor_copy(started);
    if (is_masked_fill(task.plan(), started)) return start_masked_fill(started);
    for (const OperandUse& operand : started.operand_uses) {
      if (operand.reads_all()) check_read(started, operand, operand.bound.bytes);
    }
    for (const OperandUse& operand : started.operand_uses) {
      WrittenBytes* bytes = state_of(operand);
      if (bytes == nullptr || operand.bound.use == Usage::kRead) continue;
      if (operand.access == Access::kAny) {
        bytes->bait(operand.bound.bytes.extent());
      } else if (!operand.is_only_bound()) {
        bytes->mark(operand.bound.bytes);
      }
    }
  }

  void on_finish(const Task& task, StreamId /*stream*/) override {
    const Submission& finished = *task.submission();
    if (std::ranges::none_of(finished.operand_uses, &OperandUse::is_only_bound)) return;
    const std::lock_guard lock(checks_mutex());
    for (const OperandUse& operand : finished.operand_uses) {
      for (const Touch& touch : operand.announced) {
        WrittenBytes* bytes = state_of(operand);
        if (bytes != nullptr && touch.use != Usage::kRead) bytes->mark(touch.bytes);
      }
    }
    for (const OperandUse& operand : finished.operand_uses) {
      const auto reads = [](const Touch& touch) { return touch.use == Usage::kRead; };
      // A kernel may read around what it writes, to write whole blocks.
      if (!std::ranges::all_of(operand.announced, reads)) continue;
      for (const Touch& touch : operand.announced) {
        const bool is_kernels = operand.access == Access::kAny && touch.bytes.is_list();
        is_kernels ? check_kernels_read(finished, operand, touch.bytes)
                   : check_read(finished, operand, touch.bytes);
      }
    }
  }

  // A region becomes unwritten at its first task, and not when it is handed out: tasks of the
  // block's previous owner may still be queued then. A graph's tasks also use the memory of tensors
  // that are gone, so there a first use says nothing.
  void renew_region(const Submission& task, const OperandUse& operand) {
    Region* region = operand.home.region.get();
    if (region == nullptr || std::exchange(region->has_been_used, true) || task.is_replayed) return;
    WrittenBytes* bytes = state_of(operand);
    if (bytes == nullptr) return;
    is_for_warming_up(*region) ? bytes->mark(Footprint(region->bytes))
                               : bytes->unmark(region->bytes);
  }

  void stop_tracking(const Allocation& allocation) {
    const std::lock_guard lock(checks_mutex());
    written_.erase(allocation.id);
  }

  // Null if all of it counts as written.
  WrittenBytes* state_of(const OperandUse& operand) {
    const auto found = written_.find(operand.home.id);
    return found != written_.end() ? &found->second : nullptr;
  }

  // What a task that races finds is a matter of timing, and the race has its own report.
  WrittenBytes* state_read_by(const Submission& task, const OperandUse& operand) {
    return task.may_race ? nullptr : state_of(operand);
  }

  void check_read(const Submission& task, const OperandUse& operand, const Footprint& read) {
    WrittenBytes* bytes = state_read_by(task, operand);
    if (bytes == nullptr) return;
    if (const std::optional<ByteRange> gap = bytes->first_gap(read)) {
      report_unwritten(task, operand,
                       text("nothing has written bytes [{}, {})", gap->begin - operand.origin(),
                            gap->end - operand.origin()));
    }
  }

  // Kernels read whole blocks and tiles, and nothing tells their padding from their data.
  void check_kernels_read(const Submission& task, const OperandUse& operand,
                          const Footprint& read) {
    WrittenBytes* bytes = state_read_by(task, operand);
    if (bytes == nullptr) return;
    int64_t total = 0;
    int64_t unwritten = 0;
    read.for_each_run([&](ByteRange run) { return (total += run.size()) > 0; });
    bytes->for_each_gap(read, [&](ByteRange gap) { return (unwritten += gap.size()) > 0; });
    if (unwritten == total) {
      report_unwritten(
          task, operand,
          text("nothing has written any of the {} bytes that the kernel takes", total));
    } else if (unwritten > kMostPaddingBytes && 2 * unwritten >= total) {
      report_unwritten(task, operand,
                       text("nothing has written {} of the {} bytes that the kernel takes, which "
                            "is much for padding",
                            unwritten, total),
                       Severity::kWarning);
    }
  }

  void start_copy(const Submission& copy) {
    const OperandUse& to = copy.operand_uses[0];
    const OperandUse& from = copy.operand_uses[kCopySourceSlot];
    WrittenBytes* source = state_read_by(copy, from);
    if (!to.is_on_device()) {
      if (source != nullptr && source->has_none_of(from.bound.bytes) &&
          !(from.home.region && is_falling_back_to_cpu())) {
        report_unwritten(copy, from, "nothing has written any of it");
      }
      return;
    }
    WrittenBytes* target = state_of(to);
    if (target == nullptr) return;
    const Gaps gaps = source != nullptr ? gaps_after_copy(*source, from, to) : Gaps();
    target->mark(to.bound.bytes);
    // Where the host writes unseen, a gap that has lost its bait would stay one for ever.
    if (to.home.data == to.home.address) return;
    target->unmark(gaps);
  }

  void start_tensor_copy(const Submission& copy) {
    const OperandUse& to = copy.operand_uses[0];
    const OperandUse& from = copy.operand_uses[kCopySourceSlot];
    WrittenBytes* source = state_read_by(copy, from);
    WrittenBytes* target = state_of(to);
    if (target == nullptr) return;
    const Gaps gaps = source != nullptr ? gaps_after_tensor_copy(*source, from, to) : Gaps();
    target->mark(to.bound.bytes);
    target->unmark(gaps);
  }

  void start_masked_fill(const Submission& fill) {
    for (const OperandUse& input : std::span(fill.operand_uses).subspan(1)) {
      check_read(fill, input, input.bound.bytes);
    }
    const OperandUse& self = fill.operand_uses[0];
    if (WrittenBytes* bytes = state_of(self)) bytes->bait(self.bound.bytes.extent());
  }

  std::unordered_map<uint64_t, WrittenBytes> written_;  // By allocation.
};

}  // namespace

Observer& uninitialised_read_check() {
  static Observer& instance = *new UninitialisedReadCheck;
  return instance;
}

}  // namespace foothill::check
