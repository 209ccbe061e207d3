// Runs the work of a shared loop on host vectors, with no operator and no stream.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "base/parallel.h"
#include "opbase/steps.h"
#include "opbase/values.h"
#include "runtime/task.h"
#include "runtime/transfers.h"

namespace foothill::test {

class DirectWork {
 public:
  // A contiguous tensor over `values`, which must outlive the runs.
  template <class T>
  Operand tensor(const char* name, std::vector<T>& values, const std::vector<int64_t>& shape,
                 Access access = Access::kRead, aclDataType dtype = kDTypeOf<T>) {
    const View view = contiguous_view(shape, dtype);
    data_.push_back(reinterpret_cast<std::byte*>(values.data()));
    return operands_.emplace_back(view, name, access, static_cast<int>(operands_.size()),
                                  *view.extent());
  }

  void run(Work work, int threads = 1) const {
    const ThreadCountScope scope(threads);
    Task::run_step(std::make_shared<Plan>(Plan{"test", operands_, std::move(work)}),
                   [&](int slot) { return data_[slot]; });
  }

  // Runs it as an observed task, and gives what it announced of one operand.
  std::vector<Touch> announced(Work work, const Operand& operand) const {
    struct Listener : Observer {
      void on_finish(const Task& task, StreamId /*stream*/) override {
        uses = task.submission()->operand_uses;
      }
      std::vector<OperandUse> uses;
    } listener;
    add_observer(&listener);
    run_blocking(Task(std::make_shared<Plan>(Plan{"test", operands_, std::move(work)}),
                      [&](int slot) -> void* { return data_[slot]; }));
    remove_observer(&listener);
    return listener.uses.at(operand.slot).announced;
  }

 private:
  std::vector<Operand> operands_;
  std::vector<std::byte*> data_;
};

}  // namespace foothill::test
