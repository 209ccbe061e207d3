#include "runtime/task.h"

#include <cstring>
#include <optional>

#include "base/error.h"
#include "base/float_mode.h"
#include "base/parallel.h"
#include "runtime/findings.h"
#include "runtime/memory.h"

namespace foothill {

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
  again.bindings_.reserve(bindings_.size());
  for (const Binding& binding : bindings_) {
    again.bindings_.push_back({binding.address, binding.data, nullptr, binding.copied});
    if (binding.copy && !binding.copied) again.reserve_copy(std::ssize(again.bindings_) - 1);
  }
  return again;
}

void Task::settle_overlaps() {
  for (const Operand& output : plan_->operands) {
    if (!is_output(output.access) || output.bytes.size() == 0) continue;
    if (output.may_overlap_itself()) writes_collide_ = true;
    for (const Operand& other : plan_->operands) {
      if (other.slot != output.slot && other.bytes.size() > 0 && other.access != Access::kScratch) {
        settle_overlap(output, other);
      }
    }
  }
}

Task Task::of_action(const char* name, std::function<void()> action) {
  Work work{.run = [action = std::move(action)](const Task& /*task*/) { action(); }};
  return {std::make_shared<Plan>(Plan{name, {}, std::move(work), TaskKind::kHostCode}),
          [](int) { return nullptr; }};
}

void Task::settle_overlap(const Operand& output, const Operand& other) {
  const auto first_byte = [&](const Operand& operand) {
    return reinterpret_cast<uintptr_t>(data(operand.slot)) + operand.bytes.begin;
  };
  const uintptr_t written = first_byte(output);
  const uintptr_t used = first_byte(other);
  if (written >= used + other.bytes.size() || used >= written + output.bytes.size()) return;

  if (is_output(other.access) || other.access == Access::kAny) {
    writes_collide_ = true;
  } else if (!plan_->work.in_place || writes_collide_ || written != used ||
             !output.has_layout_of(other)) {
    reserve_copy(other.slot);
  }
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
  // Where writes collide the last one wins, which must not depend on timing.
  std::optional<SingleThreadScope> single_thread;
  if (writes_collide_) single_thread.emplace();
  for (const Operand& operand : plan_->operands) {
    if (bindings_[operand.slot].copy) snapshot(operand.slot);
  }
  plan_->work.run(*this);
}

}  // namespace foothill
