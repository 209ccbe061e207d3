#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/export.h"
#include "base/function_ref.h"
#include "runtime/observer.h"
#include "runtime/plan.h"
#include "runtime/submission.h"

namespace foothill {

// A plan bound to addresses, to be run once. Bounds and overlap are settled here for every plan.
class FOOTHILL_API Task {
 public:
  using ShapeListener = std::function<void(int slot, std::span<const int64_t> shape)>;

  // While it lives, the task has these slots too. Only the task's own thread may make one.
  class FOOTHILL_API Temporaries {
   public:
    struct Slot {
      int slot;
      std::byte* data;
    };

    Temporaries(const Task& task, std::vector<Slot> slots);
    ~Temporaries() { task_.temporaries_ = outer_; }
    Temporaries(const Temporaries&) = delete;
    Temporaries& operator=(const Temporaries&) = delete;

    std::byte* data(int slot) const;

   private:
    const Task& task_;
    const Temporaries* outer_;
    std::vector<Slot> slots_;
  };

  // Fails if an operand is null, freed or out of bounds. `address_of` is given each slot.
  Task(std::shared_ptr<const Plan> plan, FunctionRef<void*(int)> address_of);

  // A task with no operands.
  static Task of_action(const char* name, std::function<void()> action);

  // Runs a plan as one step of the running task, on memory that that task has resolved.
  static void run_step(std::shared_ptr<const Plan> plan, FunctionRef<std::byte*(int)> data_of);

  // For a task that is kept and never run: one that does the same. This must outlive its run.
  Task repeated() const;

  const Plan& plan() const { return *plan_; }

  // What the client gave. It is for reports: do not read or write through it.
  void* address(int slot) const { return bindings_[slot].address; }

  // What the operand's offset and strides count from.
  std::byte* data(int slot) const {
    return slot >= 0 ? bindings_[slot].data : temporaries_->data(slot);
  }

  // Gives the shape of an output whose size depends on data. The result has the output's rank, and
  // lies densely at its start.
  void set_result_shape(int slot, std::span<const int64_t> shape) const {
    if (shape_listener_ && slot >= 0) (*shape_listener_)(slot, shape);
  }
  void listen_for_shapes(ShapeListener listener) {
    shape_listener_ = std::make_shared<const ShapeListener>(std::move(listener));
  }

  // Tells the observers which bytes of an indexed operand were really used. Only call it, from
  // the task's own thread, when any_observer() holds.
  void announce(int slot, ByteRange bytes, Usage use = Usage::kRead) const {
    if (submission_ && slot >= 0) submission_->operand_uses[slot].announce(bytes, use);
  }

  // Makes the submission if there is an observer. Call it inside the client's call.
  void observe() {
    if (any_observer()) [[unlikely]]
      submission_ = std::make_shared<Submission>(*this, given_at_);
  }
  // Makes reports on its repeats point to the call that this thread is in.
  void remember_call_site() { given_at_ = any_observer() ? current_call_site() : nullptr; }
  // Null if the task is not observed.
  Submission* submission() const { return submission_.get(); }

  // Copies an input at once, so that the client may change it before the task runs.
  void snapshot(int slot);
  // The room that it has taken for snapshots, and for inputs that an output overlaps.
  size_t copied_bytes() const {
    size_t bytes = 0;
    for (const Operand& operand : plan_->operands) {
      if (bindings_[operand.slot].copy) bytes += operand.bytes.size();
    }
    return bytes;
  }

  void run() { submission_ ? run_observed() : do_work(); }

 private:
  struct Binding {
    void* address = nullptr;
    std::byte* data = nullptr;
    std::unique_ptr<std::byte[]> copy;  // Room for an input that cannot be read where it is.
    bool copied = false;
  };

  explicit Task(std::shared_ptr<const Plan> plan) : plan_(std::move(plan)) {}

  void settle_overlaps();
  void reserve_copy(int slot);
  void do_work();
  void run_observed();

  std::shared_ptr<const Plan> plan_;
  std::vector<Binding> bindings_;
  std::shared_ptr<Submission> submission_;
  std::shared_ptr<const ShapeListener> shape_listener_;
  mutable const Temporaries* temporaries_ = nullptr;
  const CallSite* given_at_ = nullptr;
  bool writes_collide_ = false;
};

}  // namespace foothill
