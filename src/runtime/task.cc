#include "runtime/task.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/float_mode.h"
#include "base/parallel.h"
#include "base/scratch_scope.h"
#include "runtime/findings.h"
#include "runtime/memory.h"

namespace foothill {
namespace {

// The addresses from an operand's lowest byte to its highest.
struct Extent {
  uintptr_t begin;
  uintptr_t end;
  const Operand* operand;
};

}  // namespace

Task::Temporaries::Temporaries(const Task& task, std::vector<Slot> slots)
    : task_(task), outer_(std::exchange(task.temporaries_, this)), slots_(std::move(slots)) {}

std::byte* Task::Temporaries::data(int slot) const {
  const auto found = std::ranges::find(slots_, slot, &Slot::slot);
  return found != slots_.end() ? found->data : outer_->data(slot);
}

Task::Task(std::shared_ptr<const Plan> plan, FunctionRef<void*(int)> address_of)
    : plan_(std::move(plan)) {
  bindings_.reserve(plan_->operands.size());
  for (const Operand& operand : plan_->operands) {
    void* address = address_of(operand.slot);
    std::byte* data = resolve(operand.name, address, operand.bytes);
    Binding& binding = bindings_.emplace_back();
    binding.address = address;
    binding.data = data;
  }
  settle_overlaps();
}

void Task::run_step(std::shared_ptr<const Plan> plan, FunctionRef<std::byte*(int)> data_of) {
  Task step(std::move(plan));
  for (const Operand& operand : step.plan_->operands) {
    Binding& binding = step.bindings_.emplace_back();
    binding.address = binding.data = data_of(operand.slot);
  }
  step.settle_overlaps();
  step.do_work();
}

Task Task::repeated() const {
  Task again(plan_);
  again.writes_collide_ = writes_collide_;
  again.given_at_ = given_at_;
  again.shape_listener_ = shape_listener_;
  again.bindings_.reserve(bindings_.size());
  for (const Binding& binding : bindings_) {
    again.bindings_.push_back({binding.address, binding.data, nullptr, binding.copied});
    if (binding.copy && !binding.copied) again.reserve_copy(std::ssize(again.bindings_) - 1);
  }
  return again;
}

// The outputs are sorted by address, so long lists of tensors cost n log n.
void Task::settle_overlaps() {
  const std::vector<Operand>& operands = plan_->operands;
  const auto extent_of = [&](const Operand& operand) {
    const auto base = reinterpret_cast<uintptr_t>(data(operand.slot));
    return Extent{base + operand.bytes.begin, base + operand.bytes.end, &operand};
  };
  std::array<Extent, 8> few;
  std::vector<Extent> many(operands.size() > few.size() ? operands.size() : 0);
  Extent* const first = many.empty() ? few.data() : many.data();
  Extent* last = first;
  for (const Operand& operand : operands) {
    if (!is_output(operand.access) || operand.bytes.size() == 0) continue;
    *last++ = extent_of(operand);
    writes_collide_ = writes_collide_ || operand.may_overlap_itself();
  }
  if (last - first > 1) std::ranges::sort(first, last, {}, &Extent::begin);
  // Each end becomes the highest so far, which sorts the ends too.
  for (Extent* output = first + 1; output < last; ++output) {
    writes_collide_ = writes_collide_ || output->begin < output[-1].end;
    output->end = std::max(output->end, output[-1].end);
  }

  for (const Operand& operand : operands) {
    if (is_output(operand.access) || operand.access == Access::kScratch) continue;
    const Extent used = extent_of(operand);
    const Extent* written = std::ranges::upper_bound(first, last, used.begin, {}, &Extent::end);
    if (used.begin == used.end || written == last || written->begin >= used.end) continue;
    if (operand.access == Access::kAny) {
      writes_collide_ = true;
    } else if (!plan_->work.in_place || writes_collide_ || written->begin != used.begin ||
               written->operand->member != operand.member ||
               !written->operand->has_layout_of(operand)) {
      reserve_copy(operand.slot);
    }
  }
}

Task Task::of_action(const char* name, std::function<void()> action) {
  Work work{.run = [action = std::move(action)](const Task& /*task*/) { action(); }};
  return {std::make_shared<Plan>(Plan{name, {}, std::move(work), TaskKind::kHostCode}),
          [](int) { return nullptr; }};
}

void Task::reserve_copy(int slot) {
  std::unique_ptr<std::byte[]>& copy = bindings_[slot].copy;
  // Left uninitialised, so that the gaps of a sparse view take no pages.
  if (!copy) copy = std::make_unique_for_overwrite<std::byte[]>(plan_->operands[slot].bytes.size());
}

void Task::snapshot(int slot) {
  Binding& binding = bindings_[slot];
  if (binding.copied) return;
  reserve_copy(slot);
  // The copy keeps the view's strides, so the plan holds for it as it is.
  const Operand& operand = plan_->operands[slot];
  std::byte* moved = binding.copy.get() - operand.bytes.begin;
  operand.for_each_run(
      [&](ByteRange run) { std::memcpy(moved + run.begin, binding.data + run.begin, run.size()); });
  binding.data = moved;
  binding.copied = true;
}

void Task::run_observed() {
  if (submission_->failure_code != 0) {
    throw Error::injected(submission_->failure_code, "FOOTHILL_FAIL made it fail");
  }
  const StreamId stream = submission_->stream ? submission_->stream->stream : kNoStream;
  struct Announcement {
    const Task& task;
    StreamId stream;
    ~Announcement() { notify(&Observer::on_finish, task, stream); }
  } const finish{*this, stream};
  notify(&Observer::on_start, *this, stream);
  const RunningScope running(submission_.get());
  try {
    do_work();
  } catch (const Error& error) {
    if (error.is_index_error()) report_finding(Check::kIndexOutOfRange, error.what());
    throw;
  }
}

void Task::do_work() {
  const DefaultFloatMode float_mode;
  const LargeScratchScope scratch;
  // Where writes collide the last one wins, which must not depend on timing.
  std::optional<SingleThreadScope> single_thread;
  if (writes_collide_) single_thread.emplace();
  for (const Operand& operand : plan_->operands) {
    if (bindings_[operand.slot].copy) snapshot(operand.slot);
  }
  plan_->work.run(*this);
}

}  // namespace foothill
