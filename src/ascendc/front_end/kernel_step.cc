#include "ascendc/front_end/kernel_step.h"

#include <dlfcn.h>

#include <map>
#include <mutex>
#include <numeric>

#include "ascendc/core/mapping.h"
#include "base/fork.h"

namespace foothill::ascendc {
namespace {

using Role = KernelMemory::Role;

constexpr int kNoKernel = ACLNN_ERR_INNER_FIND_KERNEL_ERROR;

// Rough costs of the simulation. They only keep a launch from running inside its call.
constexpr double kNanosecondsPerCore = 20'000;
constexpr double kNanosecondsPerElement = 5;

detail::FindKernel load(const Registry& registry, const detail::KernelFile& file) {
  static ForkSafe<std::mutex> mutex(LockRank::kSetUp);
  static auto& loaded = *new std::map<const detail::KernelFile*, detail::FindKernel>;
  const std::lock_guard lock(mutex);
  detail::FindKernel& find = loaded[&file];
  if (find != nullptr) return find;
  const std::filesystem::path path = registry.library.parent_path() / kKernelFolder / file.file;
  if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_NODELETE)) {
    find = reinterpret_cast<detail::FindKernel>(dlsym(library, detail::kFindKernelName));
  }
  if (find == nullptr) fail(kNoKernel, "cannot load the kernel {}: {}", file.entry, dlerror());
  return find;
}

// Shipped kernels return at once if their workspace is null, even those that ask for none. So they
// get an address at which every access is reported.
std::byte* empty_workspace() {
  static const GuardedMapping& nothing = *new GuardedMapping(0);
  return nothing.data();
}

// What ListTensorDesc reads: where the pointers start, the count, each rank and shape, and then the
// pointers.
std::vector<uint64_t> describe_list(const std::vector<StepValue>& values,
                                    const std::vector<void*>& pointers) {
  std::vector<uint64_t> words = {0, values.size()};
  for (const StepValue& value : values) {
    words.push_back(value.view.rank);
    words.insert(words.end(), value.view.shape().begin(), value.view.shape().end());
  }
  words[0] = words.size() * sizeof(uint64_t);
  for (void* pointer : pointers) words.push_back(reinterpret_cast<uintptr_t>(pointer));
  return words;
}

bool may_hold_indices(aclDataType dtype) {
  return dtype != ACL_FLOAT && dtype != ACL_FLOAT16 && dtype != ACL_BF16;
}

// Adds the value's memory to the launch, and returns the address of its first element.
void* admit(KernelLaunch& launch, std::string name, Role role, const StepValue& value,
            const StepList::Memory& memory) {
  std::byte* base = memory.block(value.block);
  const ByteRange extent = *value.view.extent();
  if (role != Role::kInput && !(is_flat(value.view) && memory.steps.has_one_writer(value)))
    role = Role::kOther;
  launch.memory.push_back({std::move(name), base != nullptr ? base + extent.begin : nullptr,
                           extent.size(), role, may_hold_indices(value.view.dtype)});
  if (base == nullptr) return nullptr;
  return extent.size() > 0 ? base + (value.view.offset * bits_of(value.view.dtype) >> 3) : base;
}

}  // namespace

KernelStep::KernelStep(const Registry& registry, const Definition& definition, int column,
                       const Chip& chip, std::shared_ptr<const detail::Tiling> tiling)
    : chip_(&chip), tiling_(std::move(tiling)) {
  const detail::KernelFile* file = registry.kernel(definition, column);
  if (file == nullptr) {
    fail(kNoKernel, "the kernel of {} for {} was not built: build the package without --dtypes",
         definition.type, definition.column_text(column));
  }
  entry_ = file->entry;
  function_ = load(registry, *file)(tiling_->key);
  if (function_ == nullptr) {
    fail(kNoKernel,
         "the tiling key is {0} ({0:#x}), but the kernel {1} with {2} has no build for it: "
         "ASCENDC_TPL_SEL selects no such combination, or no TILING_KEY_IS names it",
         tiling_->key, entry_, definition.column_text(column));
  }
}

void KernelStep::add_argument(const TensorSpec& spec, bool is_output,
                              std::vector<StepValue> values) {
  const Role role = !is_output                     ? Role::kInput
                    : spec.option == ops::OPTIONAL ? Role::kOptionalOutput
                                                   : Role::kOutput;
  arguments_.push_back({text("{} {}", is_output ? "output" : "input", spec.name),
                        spec.option == ops::DYNAMIC, role, std::move(values)});
}

double KernelStep::nanoseconds() const {
  double total = *tiling_->block_dim * kNanosecondsPerCore;
  for (const Argument& argument : arguments_) {
    for (const StepValue& value : argument.values)
      total += value.view.count() * kNanosecondsPerElement;
  }
  return total;
}

int64_t KernelStep::workspace_bytes() const {
  return std::accumulate(tiling_->workspace_sizes,
                         tiling_->workspace_sizes + tiling_->workspace_count, size_t{0});
}

void KernelStep::operator()(const StepList::Memory& memory) const {
  KernelLaunch launch;
  launch.name = entry_;
  launch.chip = chip_;
  launch.block_dim = *tiling_->block_dim;
  launch.tiling_key = tiling_->key;
  launch.workspace_bytes = workspace_bytes();
  launch.workspace = launch.workspace_bytes > 0 ? memory.kernel_workspace() : empty_workspace();
  launch.zero_workspace = tiling_->zero_workspace;
  launch.unified_buffer_limit = tiling_->local_memory_bytes;

  std::vector<void*> pointers;
  std::deque<std::vector<uint64_t>> lists;
  for (const Argument& argument : arguments_) {
    std::vector<void*> members;
    members.reserve(argument.values.size());
    for (const StepValue& value : argument.values) {
      members.push_back(admit(
          launch, argument.is_list ? text("{}[{}]", argument.name, members.size()) : argument.name,
          argument.role, value, memory));
    }
    if (argument.is_list) {
      std::vector<uint64_t>& words = lists.emplace_back(describe_list(argument.values, members));
      launch.memory.push_back({"the list of " + argument.name, words.data(),
                               static_cast<int64_t>(words.size() * sizeof(uint64_t))});
      members = {words.data()};
    }
    pointers.push_back(members.empty() ? nullptr : members[0]);
  }

  // A copy, since a kernel may write to it and the executor may be launched again.
  const auto data = std::make_unique<gert::TilingData>(tiling_->data);
  launch.memory.push_back(
      {data->GetDataSize() > 0 ? "the tiling data" : "the tiling data (SetDataSize was not called)",
       data->GetData(), static_cast<int64_t>(data->GetDataSize())});
  const size_t workspace_place = pointers.size();
  pointers.insert(pointers.end(), {nullptr, data->GetData()});
  run_kernel(launch, [&](void* workspace) {
    pointers[workspace_place] = workspace;
    function_(pointers.data());
  });
}

}  // namespace foothill::ascendc
