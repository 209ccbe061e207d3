// The steps of one call of a custom operator, over the caller's tensors, temporaries and constants.
// It becomes one Plan, whose operands are the caller's tensors and then the workspace. One thread
// builds it; after finish() it does not change.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ascendc/host/registry.h"
#include "foothill/detail/package.h"
#include "opbase/executor.h"
#include "opbase/steps.h"

namespace foothill::ascendc {

// A view of one of a step list's blocks of memory.
struct StepValue {
  int block = 0;
  View view;
};

class StepList {
 public:
  // Where things are in one launch.
  struct Memory {
    const StepList& steps;
    const Task& task;

    std::byte* block(int number) const;
    std::byte* kernel_workspace() const { return task.data(steps.kernel_workspace_slot_); }
  };
  using Step = std::function<void(const Memory&)>;

  // Makes an executor that owns a new step list, and cannot be launched before finish().
  static std::shared_ptr<Executor> make_executor(const Registry& registry, std::string name);
  // Fails unless the executor's step list is still being built.
  static StepList& of(Executor& executor);

  StepList(Executor& executor, const Registry& registry, std::string name);
  ~StepList();
  StepList(const StepList&) = delete;
  StepList& operator=(const StepList&) = delete;

  const Registry& registry() const { return registry_; }

  // Adds the next tensor or list parameter, as aclSetTensorAddr counts them. Returns the block of
  // each of its tensors, or -1 for one that is null or stale.
  std::vector<int> add_parameter(const std::string& name, detail::TensorArgument argument,
                                 bool is_output);

  // A caller's tensor that no parameter has becomes one here. `block` chooses between parameters
  // that were given the same tensor.
  StepValue value_of(const aclTensor* tensor, const std::string& name, bool is_output = false,
                     int block = -1);
  // A descriptor that lasts as long as the step list.
  aclTensor* handle_for(const StepValue& value);
  // Ends the handle with the step list.
  template <class Handle, class T>
  Handle* own(std::shared_ptr<T> object) {
    auto& table = table_of(static_cast<const Handle*>(nullptr));
    void* handle = table.insert(std::move(object), false);
    releases_.emplace_back([&table, handle] {
      if (table.find(handle)) table.take(handle, "");
    });
    return static_cast<Handle*>(handle);
  }

  StepValue add_temporary(std::span<const int64_t> shape, aclDataType dtype, aclFormat format);
  // Of rank 1, with the values converted from `from` to `to`.
  StepValue add_constant(const void* values, int64_t count, aclDataType from, aclDataType to);
  // From an array or a scalar. ACL_DT_UNDEFINED keeps its own type.
  StepValue add_constant(detail::TensorArgument argument, const std::string& name,
                         aclDataType dtype);
  // Null unless it is a constant.
  const void* host_values(const StepValue& value) const;

  // Fails if the view leaves a temporary or a constant.
  StepValue view_of(int block, const View& view);

  // Converts, if the dtypes differ.
  void add_copy(const StepValue& from, const StepValue& to);
  // A new contiguous temporary with the same values.
  StepValue copy_of(const StepValue& value, aclDataType dtype);
  void add_step(Step step, double nanoseconds, int64_t workspace_bytes = 0);
  // For each step other than a copy that writes the value.
  void note_writer(const StepValue& value) { ++blocks_[value.block].writers; }
  bool has_one_writer(const StepValue& value) const { return blocks_[value.block].writers == 1; }
  void require_writable(const StepValue& value, const std::string& name) const;

  int64_t workspace_bytes() const;
  void finish();

 private:
  struct Block {
    enum class Kind { kCallers, kTemporary, kConstant };

    Kind kind = Kind::kTemporary;
    int slot = 0;       // For all but a constant.
    int64_t bytes = 0;  // For all but the caller's.
    std::vector<std::byte> values = {};
    int writers = 0;
  };

  int add_block(Block block);
  int add_callers_tensor(const aclTensor* tensor, const std::string& name,
                         std::optional<size_t> in_list);
  void cover(const StepValue& value, const std::string& name, bool may_grow);
  void prepare(const Task& task) const;

  Executor& executor_;
  const Registry& registry_;
  std::deque<std::string> names_;  // For `spec_` and the operands to point into.
  std::vector<Parameter> parameters_;
  OperatorSpec spec_{};
  bool finished_ = false;

  std::vector<Block> blocks_;
  std::map<const aclTensor*, int> block_of_;
  std::vector<std::pair<int, int>> same_tensor_;  // Slots that the steps do not tell apart.
  std::vector<std::function<void()>> releases_;

  Steps steps_;
  // The kernels run one after another, so they share one workspace, which follows the temporaries.
  int64_t kernel_workspace_bytes_ = 0;
  int kernel_workspace_slot_ = 0;
};

// Whether a kernel can take it as a pointer and a count.
bool is_flat(const View& view);

// Converts values on the host, at once.
void convert_values(const void* values, int64_t count, aclDataType from, void* result,
                    aclDataType to);

}  // namespace foothill::ascendc
