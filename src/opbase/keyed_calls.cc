#include "opbase/keyed_calls.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

#include "base/boundary.h"
#include "opbase/plan_cache.h"
#include "runtime/observer.h"

namespace foothill {
namespace {

constexpr size_t kMostCachedTensors = 16;

// What torch_npu has said of the call that this thread is making.
struct KeyedCall {
  const char* name = nullptr;
  uint64_t key = 0;  // With 0, there is none.
  size_t tensors = 0;
  std::array<void*, kMostCachedTensors> addresses{};

  bool has_key() const { return name != nullptr && key != 0 && tensors <= addresses.size(); }
  std::span<void* const> given() const { return std::span(addresses).first(tensors); }
};
thread_local KeyedCall keyed_call;

// It is unlike any of describe_call's, which start with an address.
PlanKey plan_key_of(const KeyedCall& call) {
  PlanKey key;
  key.add(0);
  key.add(call.key);
  return key;
}

// For some types of array, the key covers where the values lie and not what they are. The tensors
// of a list have the same weakness, but then their addresses are missing too.
bool is_covered_by_key(const Parameter& parameter) {
  using enum ParameterKind;
  return parameter.kind == kTensor || parameter.kind == kTensorList || parameter.kind == kScalar ||
         parameter.kind == kValue;
}

bool can_be_cached(const Executor& planned, const KeyedCall& call) {
  const auto address_of = [](const Executor::Source& source) {
    return source.tensor->address.load();
  };
  return call.has_key() && std::strcmp(call.name, planned.spec->name) == 0 && planned.shared_plan &&
         !planned.shared_plan->work.gives_shapes &&
         std::ranges::all_of(planned.spec->parameters, is_covered_by_key) &&
         std::ranges::equal(planned.sources, call.given(), {}, address_of);
}

aclOpExecutor* executor_from_cache(const KeyedCall& call) {
  if (!call.has_key()) return nullptr;
  CachedPlan cached = find_plan(plan_key_of(call), settings());
  if (!cached.plan || cached.plan->operands.size() != call.tensors ||
      std::strcmp(call.name, cached.spec->name) != 0) {
    return nullptr;
  }
  auto executor = std::make_shared<Executor>();
  executor->spec = cached.spec;
  executor->shared_plan = std::move(cached.plan);
  executor->addresses.assign(call.given().begin(), call.given().end());
  return publish(std::move(executor));
}

}  // namespace

void finish_keyed_call(const Executor& planned, const Settings& chosen) {
  KeyedCall& call = keyed_call;
  if (can_be_cached(planned, call)) {
    keep_plan(plan_key_of(call), chosen, {planned.spec, planned.shared_plan});
  }
  call.key = 0;
}

void abandon_keyed_call() { keyed_call.key = 0; }

}  // namespace foothill

using namespace foothill;

extern "C" {

// An observer of calls, which may fail them, must see phase one.
FOOTHILL_API bool CanUsePTACache(const char* name) {
  bool can = false;
  try {
    can = name != nullptr && observers().empty() && caches_plans(settings());
  } catch (...) {
    // Phase one will report the bad setting.
  }
  keyed_call.name = can ? name : nullptr;
  keyed_call.key = 0;
  return can;
}

FOOTHILL_API void InitPTACacheThreadLocal() { keyed_call.tensors = 0; }

FOOTHILL_API void AddTensorAddrToCachedList(void* address) {
  KeyedCall& call = keyed_call;
  if (call.tensors < call.addresses.size()) call.addresses[call.tensors] = address;
  ++call.tensors;
}

FOOTHILL_API void SetPTAHashKey(uint64_t key) { keyed_call.key = key; }

// Null for a miss. The executor is spent by its launch, like any other.
FOOTHILL_API aclOpExecutor* PTAGetExecCache(uint64_t key, uint64_t* workspace_size) {
  aclOpExecutor* executor = nullptr;
  aclnn_call(__func__, [&] {
    output(workspace_size, "workspaceSize") = 0;
    KeyedCall& call = keyed_call;
    call.key = key;
    executor = executor_from_cache(call);
    if (executor != nullptr) call.key = 0;
  });
  return executor;
}

FOOTHILL_API void UnInitPTACacheThreadLocal() { keyed_call.key = 0; }
}
