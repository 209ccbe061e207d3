#include "check/pytorch_habits.h"

#include <dlfcn.h>

#include <string_view>
#include <unordered_map>

#include "base/frames.h"
#include "base/unwind.h"

namespace foothill::check {
namespace {

constexpr size_t kDeepestFallback = 96;

bool writes_tensor(const Submission& task) {
  return !task.operand_uses.empty() && task.operand_uses[0].home.region != nullptr;
}

}  // namespace

bool is_for_warming_up(const Region& region) {
  const CallSite* site = region.allocated_at;
  return site != nullptr && !site->python.empty() &&
         site->python.front()->file.ends_with("/torch_npu/npu/graphs.py");
}

bool is_falling_back_to_cpu() {
  // Looking up a name takes a millisecond in a library as large as PyTorch's.
  static auto& known = *new std::unordered_map<const void*, bool>;
  std::vector<const void*> stack;
  stack.reserve(kDeepestFallback);
  unwind(kDeepestFallback,
         [&](const void* address, const void* const* /*unused*/) { stack.push_back(address); });
  return std::ranges::any_of(stack, [](const void* address) {
    const auto [entry, is_new] = known.try_emplace(address);
    if (Dl_info symbol{}; is_new && dladdr(address, &symbol) != 0 && symbol.dli_sname != nullptr) {
      entry->second = std::string_view(symbol.dli_sname).starts_with("_ZN2at6native12cpu_fallback");
    }
    return entry->second;
  });
}

bool is_shutdown_of_torch_npu(const CallSite& site) {
  return site.call == "aclrtDestroyStreamForce" && is_called_by_torch_npu(site);
}

bool is_tensor_copy(const Plan& plan, const Submission& task) {
  return writes_tensor(task) && std::string_view(plan.name) == "aclnnInplaceCopy";
}

bool is_masked_fill(const Plan& plan, const Submission& task) {
  return writes_tensor(task) && std::string_view(plan.name).starts_with("aclnnInplaceMaskedFill");
}

}  // namespace foothill::check
