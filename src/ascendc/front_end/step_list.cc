#include "ascendc/front_end/step_list.h"

#include <algorithm>
#include <cstring>

#include "base/arithmetic.h"
#include "loops/elementwise/copy.h"
#include "opbase/checks.h"
#include "runtime/memory.h"

namespace foothill::ascendc {
namespace {

using ArgumentKind = detail::TensorArgument::Kind;

// Kernels round their lengths up to a block, so each temporary and constant has one to spare.
constexpr int64_t kSpareBytes = 32;
constexpr int64_t kTemporaryAlignment = 512;

// A NaN in every floating type, so that what a kernel forgets to write does not look right.
constexpr int kUnwrittenByte = 0xFF;

int64_t padded(int64_t bytes) {
  return bytes > 0 ? round_up(bytes + kSpareBytes, kTemporaryAlignment) : 0;
}

ByteRange extent_of(const View& view, const std::string& name) {
  if (bits_of(view.dtype) == 0) {
    refuse("{} has dtype {}, which is no number", name, name_of(view.dtype));
  }
  const std::optional<ByteRange> extent = view.extent();
  if (!extent) refuse("{} is {}, whose size overflows", name, view.describe());
  return *extent;
}

std::shared_ptr<const Plan> copy_plan(const View& from, const View& to) {
  auto plan = std::make_shared<Plan>();
  plan->operands = {{from, "the source", Access::kRead, 0, extent_of(from, "the source")},
                    {to, "the target", Access::kWrite, 1, extent_of(to, "the target")}};
  check_strides_of_output(plan->operands[1]);
  plan->work = plan_copy(plan->operands[0], plan->operands[1]);
  return plan;
}

}  // namespace

bool is_flat(const View& view) {
  return view.is_contiguous() && (view.count() == 0 || view.offset * bits_of(view.dtype) % 8 == 0);
}

void convert_values(const void* values, int64_t count, aclDataType from, void* result,
                    aclDataType to) {
  const std::array<std::byte*, 2> data = {static_cast<std::byte*>(const_cast<void*>(values)),
                                          static_cast<std::byte*>(result)};
  Task::run_step(copy_plan(contiguous_view({&count, 1}, from, ACL_FORMAT_ND),
                           contiguous_view({&count, 1}, to, ACL_FORMAT_ND)),
                 [&](int slot) { return data[slot]; });
}

std::shared_ptr<Executor> StepList::make_executor(const Registry& registry, std::string name) {
  auto executor = std::make_shared<Executor>();
  executor->step_list = std::make_shared<StepList>(*executor, registry, std::move(name));
  return executor;
}

StepList& StepList::of(Executor& executor) {
  auto* steps = static_cast<StepList*>(executor.step_list.get());
  if (steps == nullptr || steps->finished_) {
    refuse("the executor of {} is complete, so nothing can be added to it", executor.spec->name);
  }
  return *steps;
}

StepList::StepList(Executor& executor, const Registry& registry, std::string name)
    : executor_(executor), registry_(registry) {
  executor.plan.name = spec_.name = names_.emplace_back(std::move(name)).c_str();
  executor.spec = &spec_;
  steps_.add({.run = [this](const Task& task) { prepare(task); }});
}

StepList::~StepList() {
  for (const std::function<void()>& release : releases_) release();
}

int StepList::add_block(Block block) {
  blocks_.push_back(std::move(block));
  return static_cast<int>(blocks_.size()) - 1;
}

int StepList::add_callers_tensor(const aclTensor* tensor, const std::string& name,
                                 std::optional<size_t> in_list) {
  std::shared_ptr<TensorDescriptor> descriptor = table_of(tensor).find(tensor);
  if (!descriptor) return -1;
  std::vector<Operand>& operands = executor_.plan.operands;
  const int slot = static_cast<int>(operands.size());
  operands.emplace_back(descriptor->view, names_.emplace_back(name).c_str(), Access::kAny, slot,
                        ByteRange());
  executor_.sources.push_back(
      {static_cast<int>(parameters_.size()) - 1, in_list, std::move(descriptor)});
  const int block = add_block({.kind = Block::Kind::kCallers, .slot = slot});
  const auto [first, is_new] = block_of_.try_emplace(tensor, block);
  if (!is_new) same_tensor_.emplace_back(blocks_[first->second].slot, slot);
  return block;
}

std::vector<int> StepList::add_parameter(const std::string& name, detail::TensorArgument argument,
                                         bool is_output) {
  parameters_.push_back({names_.emplace_back(name).c_str(), "", ParameterKind::kTensor,
                         is_output ? Access::kWrite : Access::kRead});
  spec_.parameters = parameters_;
  if (argument.kind == ArgumentKind::kTensor) {
    return {add_callers_tensor(static_cast<const aclTensor*>(argument.handle), name, {})};
  }
  std::vector<int> blocks;
  const auto* handle = static_cast<const aclTensorList*>(argument.handle);
  if (const auto list = table_of(handle).find(handle)) {
    for (const aclTensor* tensor : *list) {
      blocks.push_back(
          add_callers_tensor(tensor, text("{}[{}]", name, blocks.size()), blocks.size()));
    }
  }
  return blocks;
}

StepValue StepList::value_of(const aclTensor* tensor, const std::string& name, bool is_output,
                             int block) {
  const std::shared_ptr<TensorDescriptor> descriptor = look_up(tensor, name.c_str());
  if (descriptor->dims.size() > kMaxRank) {
    refuse("{} has rank {}, but it must be at most {}", name, descriptor->dims.size(), kMaxRank);
  }
  if (block >= 0) {
    std::erase_if(same_tensor_, [&](auto slots) { return slots.second == blocks_[block].slot; });
  } else {
    block = block_of_.contains(tensor) ? block_of_.at(tensor)
                                       : add_parameter(name, tensor, is_output)[0];
  }
  const StepValue value{block, descriptor->view};
  cover(value, name, true);
  return value;
}

// Makes the block hold the view. The bounds of the caller's memory are checked at each launch.
void StepList::cover(const StepValue& value, const std::string& name, bool may_grow) {
  const ByteRange extent = extent_of(value.view, name);
  if (extent.size() == 0) return;
  Block& block = blocks_[value.block];
  if (block.kind == Block::Kind::kCallers) {
    Operand& operand = executor_.plan.operands[block.slot];
    if (void* address = executor_.sources[block.slot].tensor->address) {
      resolve(operand.name, address, extent);
    }
    operand.bytes = operand.bytes.size() == 0
                        ? extent
                        : ByteRange{std::min(operand.bytes.begin, extent.begin),
                                    std::max(operand.bytes.end, extent.end)};
    return;
  }
  if (may_grow && block.kind == Block::Kind::kTemporary) {
    block.bytes = std::max(block.bytes, extent.end);
    steps_.grow(block.slot, padded(block.bytes));
  }
  if (extent.begin < 0 || extent.end > block.bytes) {
    refuse("{} is {}, which leaves the {} bytes of its tensor", name, value.view.describe(),
           block.bytes);
  }
}

StepValue StepList::view_of(int block, const View& view) {
  const StepValue value{block, view};
  cover(value, "the view", false);
  return value;
}

aclTensor* StepList::handle_for(const StepValue& value) {
  auto descriptor = std::make_shared<TensorDescriptor>();
  const View& view = descriptor->view = value.view;
  descriptor->dims.assign(view.shape());
  descriptor->strides.assign(std::span(view.strides).first(view.rank));
  descriptor->storage_dims = descriptor->dims;
  descriptor->update_view();
  auto* handle = own<aclTensor>(std::move(descriptor));
  block_of_[handle] = value.block;
  return handle;
}

StepValue StepList::add_temporary(std::span<const int64_t> shape, aclDataType dtype,
                                  aclFormat format) {
  const View view = contiguous_view(shape, dtype, format);
  const int64_t bytes = view.extent()->end;
  return {add_block({.slot = steps_.temporary_bytes(padded(bytes)), .bytes = bytes}), view};
}

StepValue StepList::add_constant(const void* values, int64_t count, aclDataType from,
                                 aclDataType to) {
  const View view = contiguous_view({&count, 1}, to, ACL_FORMAT_ND);
  if (count > 0) require_not_null(values, "values");
  Block block{.kind = Block::Kind::kConstant, .bytes = view.extent()->end};
  block.values.resize(block.bytes + kSpareBytes);
  convert_values(values, count, from, block.values.data(), to);
  return {add_block(std::move(block)), view};
}

StepValue StepList::add_constant(detail::TensorArgument argument, const std::string& name,
                                 aclDataType dtype) {
  const auto add = [&](const void* values, size_t count, aclDataType from) {
    return add_constant(values, count, from, dtype != ACL_DT_UNDEFINED ? dtype : from);
  };
  const auto read = [&]<class Handle>(const Handle* /*type*/) {
    return look_up(static_cast<const Handle*>(argument.handle), name.c_str());
  };
  if (argument.kind == ArgumentKind::kScalar) {
    const auto scalar = read(static_cast<const aclScalar*>(nullptr));
    return add(scalar->bytes.data(), 1, scalar->dtype);
  }
  if (argument.kind == ArgumentKind::kIntArray) {
    const auto array = read(static_cast<const aclIntArray*>(nullptr));
    return add(array->data(), array->size(), ACL_INT64);
  }
  if (argument.kind == ArgumentKind::kFloatArray) {
    const auto array = read(static_cast<const aclFloatArray*>(nullptr));
    return add(array->data(), array->size(), ACL_FLOAT);
  }
  if (argument.kind != ArgumentKind::kBoolArray) refuse("{} must be an array or a scalar", name);
  const auto array = read(static_cast<const aclBoolArray*>(nullptr));
  const std::vector<uint8_t> bytes(array->begin(), array->end());
  return add(bytes.data(), bytes.size(), ACL_BOOL);
}

const void* StepList::host_values(const StepValue& value) const {
  const Block& block = blocks_[value.block];
  if (block.kind != Block::Kind::kConstant || !is_flat(value.view)) return nullptr;
  return block.values.data() + value.view.extent()->begin;
}

void StepList::require_writable(const StepValue& value, const std::string& name) const {
  if (blocks_[value.block].kind == Block::Kind::kConstant) {
    refuse("{} is a constant, so it cannot be written", name);
  }
  check_strides_of_output({value.view, name.c_str(), Access::kWrite, 0, *value.view.extent()});
}

void StepList::add_copy(const StepValue& from, const StepValue& to) {
  const std::shared_ptr<const Plan> plan = copy_plan(from.view, to.view);
  note_writer(to);
  const std::array<int, 2> blocks = {from.block, to.block};
  add_step(
      [plan, blocks](const Memory& memory) {
        announce_view(memory.block(blocks[0]), plan->operands[0], Usage::kRead);
        announce_view(memory.block(blocks[1]), plan->operands[1], Usage::kWrite);
        Task::run_step(plan, [&](int slot) { return memory.block(blocks[slot]); });
      },
      plan->work.nanoseconds);
}

StepValue StepList::copy_of(const StepValue& value, aclDataType dtype) {
  const StepValue copy = add_temporary(value.view.shape(), dtype, value.view.format);
  add_copy(value, copy);
  return copy;
}

void StepList::add_step(Step step, double nanoseconds, int64_t workspace_bytes) {
  steps_.add({.nanoseconds = nanoseconds, .run = [this, step = std::move(step)](const Task& task) {
                step({*this, task});
              }});
  kernel_workspace_bytes_ = std::max(kernel_workspace_bytes_, workspace_bytes);
}

int64_t StepList::workspace_bytes() const {
  return finished_ ? executor_.workspace_bytes : steps_.bytes() + kernel_workspace_bytes_;
}

void StepList::finish() {
  std::vector<Operand>& operands = executor_.plan.operands;
  const auto workspace_slot = static_cast<int>(operands.size());
  kernel_workspace_slot_ = steps_.temporary_bytes(kernel_workspace_bytes_);
  const int64_t bytes = executor_.workspace_bytes = steps_.bytes();
  if (bytes > 0) {
    operands.push_back(operand_of_bytes("workspace", Access::kScratch, workspace_slot, bytes));
  }
  executor_.plan.work = steps_.finish_in(workspace_slot);
  finished_ = true;
}

std::byte* StepList::Memory::block(int number) const {
  const Block& block = steps.blocks_[number];
  return block.kind == Block::Kind::kConstant ? const_cast<std::byte*>(block.values.data())
                                              : task.data(block.slot);
}

void StepList::prepare(const Task& task) const {
  const std::vector<Operand>& operands = task.plan().operands;
  for (const auto& [first, second] : same_tensor_) {
    if (task.address(first) == task.address(second)) continue;
    refuse("{} and {} were planned as one tensor, but now have different addresses",
           operands[first].name, operands[second].name);
  }
  for (const Block& block : blocks_) {
    if (block.kind != Block::Kind::kTemporary || block.bytes == 0) continue;
    std::memset(task.data(block.slot), kUnwrittenByte, padded(block.bytes));
  }
}

}  // namespace foothill::ascendc
