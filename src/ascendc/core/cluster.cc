#include "ascendc/core/cluster.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "ascendc/language/cores.h"
#include "base/error.h"
#include "base/fork.h"

namespace foothill::kernel {
__thread int64_t block_idx = 0;
__thread int64_t block_num = 0;
__thread int32_t g_coreType = AscendC::AIV;
}  // namespace foothill::kernel

namespace foothill::ascendc {
namespace {

constexpr size_t kMostLiveCores = 1024;
constexpr size_t kMostKept = 128;

thread_local Core* running_core = nullptr;

class StoragePool {
 public:
  std::unique_ptr<CoreStorage> take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<CoreStorage>();
    std::unique_ptr<CoreStorage> storage = std::move(idle_.back());
    idle_.pop_back();
    return storage;
  }

  void give_back(std::unique_ptr<CoreStorage> storage) {
    const std::lock_guard lock(mutex_);
    if (idle_.size() < kMostKept) idle_.push_back(std::move(storage));
  }

 private:
  ForkSafe<std::mutex> mutex_;
  std::vector<std::unique_ptr<CoreStorage>> idle_;
};

StoragePool& storage_pool() {
  static StoragePool& pool = *new StoragePool;
  return pool;
}

Layout layout_for(KernelMetaType type, const Chip& chip) {
  if (!profile_of(chip.family).has_split_cores) return {};
  switch (type) {
    case KERNEL_TYPE_AIC_ONLY:
    case KERNEL_TYPE_MIX_AIC_1_0:
      return {0, true, true};
    case KERNEL_TYPE_MIX_AIC_1_1:
      return {1, true, true};
    case KERNEL_TYPE_MIX_AIC_1_2:
      return {2, true, true};
    default:
      return {};
  }
}

// "0 to 2, 5" for numbers in rising order.
std::string ranges_text(const std::vector<int>& numbers) {
  std::vector<std::string> ranges;
  for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    ranges.push_back(first == last ? text("{}", numbers[first])
                                   : text("{} to {}", numbers[first], numbers[last]));
  }
  return join(ranges);
}

}  // namespace

Core& core_in(const Call& call) {
  if (running_core == nullptr) {
    print_finding(Severity::kError, Check::kBadArgument, call, [] {
      return "this needs a core, but no kernel is running\nlaunch the kernel with <<<>>>, "
             "ACLRT_LAUNCH_KERNEL or ICPU_RUN_KF, and keep its TPipe inside it";
    });
    std::exit(EXIT_FAILURE);
  }
  running_core->begin(call);
  ++running_core->cluster.calls_;
  return *running_core;
}

Core* core_of_this_thread() { return running_core; }

Cluster::Cluster(const KernelLaunch& what, FunctionRef<void(void*)> entry)
    : launch(what), entry_(entry) {
  if (launch.task_type) set_task_type(*launch.task_type, LayoutReason::kLaunch);
}

Cluster::~Cluster() {
  for (const std::unique_ptr<Core>& core : live_)
    storage_pool().give_back(std::move(core->storage));
}

bool Cluster::set_task_type(KernelMetaType type, LayoutReason reason) {
  if (reason < layout_reason_) return true;
  Layout layout = layout_for(type, *launch.chip);
  if (reason == LayoutReason::kMatmul) layout.runs_cube = false;
  if (started_ > 1 || reason == restarted_for_) return layout == layout_;
  const bool changes_kind = layout.is_cube(0) != layout_.is_cube(0);
  layout_ = layout;
  layout_reason_ = reason;
  set_built_in_variables(0);
  if (changes_kind && std::exchange(has_two_builds_, false)) {
    must_restart_ = true;
    restarted_for_ = reason;
    running_core->storage->fiber.end();
  }
  return true;
}

void Cluster::enter(const kernel::Entry& entry) {
  // A function that the entry calls in another file knows nothing of the entry's own work.
  const bool is_cube_only = !std::exchange(has_entered_, true) && !entry.has_vector_work;
  if (entry.has_cube_work && layout_reason_ < LayoutReason::kInferred) {
    set_task_type(is_cube_only ? KERNEL_TYPE_AIC_ONLY : KERNEL_TYPE_MIX_AIC_1_2,
                  LayoutReason::kInferred);
  }
  has_two_builds_ = has_two_builds_ || entry.has_cube_build;
}

void Cluster::set_built_in_variables(int core) const {
  kernel::block_idx = layout_.block_of(core);
  kernel::block_num = launch.block_dim;
  kernel::g_coreType = layout_.is_cube(core) ? AscendC::AIC : AscendC::AIV;
}

int Cluster::cores_of_chip() const {
  return layout_.needs_cube ? launch.chip->cube_cores * layout_.per_block()
                            : launch.chip->vector_cores;
}

Core* Cluster::live_core(int core) const {
  const auto found =
      std::ranges::lower_bound(live_, core, {}, [](const auto& live) { return live->number; });
  const bool is_live =
      found != live_.end() && (*found)->number == core && (*found)->state != Core::State::kEnded;
  return is_live ? found->get() : nullptr;
}

std::string Cluster::name_of_core(int core) const {
  return text("{} core {}", layout_.is_cube(core) ? "cube" : "vector", layout_.index_of(core));
}

std::string Cluster::with_context(const std::string& description, int core) const {
  return text("{}\nin kernel {}, on {} ({}, blockDim {})", description, launch.name,
              name_of_core(core), launch.chip->name, launch.block_dim);
}

void Cluster::report(Severity severity, Check check, int core, const Call& call,
                     Describe description, std::span<const Site> stack) {
  if (!is_on(check)) return;
  severity = severity_for(check, severity);
  if (severity == Severity::kError && failure_.empty())
    failure_ = text("broke the rule {} at {}", name_of(check), place_of(call.site));
  print_finding(
      severity, check, call, [&] { return with_context(description(), core); }, stack);
}

void Cluster::stop(Check check, int core, const Call& call, Describe description) {
  report(Severity::kError, check, core, call, description);
  if (failure_.empty()) failure_ = text("could not go on at {}", place_of(call.site));
  is_stopped_ = true;
}

void Cluster::note_tiling_key_test(const Call& call, bool matched) {
  if (key_test_.site == nullptr) key_test_ = call;
  key_matched_ = key_matched_ || matched;
}

void Cluster::report_fault(Core& core, const Fault& fault) {
  is_stopped_ = true;
  if (failure_.empty()) failure_ = "crashed";
  if (!is_on(Check::kCrash)) return;
  std::string what = "the kernel " + fault.describe();
  if (core.call.site != nullptr) what += text("\nits latest call was {}", describe(core.call));
  print_finding(Severity::kError, Check::kCrash, fault.stack, with_context(what, core.number));
}

void Cluster::give_turn(Core& core) {
  core.state = Core::State::kReady;
  set_built_in_variables(core.number);
  Core* const outer = std::exchange(running_core, &core);
  const std::optional<Fault> fault = core.storage->fiber.resume();
  running_core = outer;
  if (fault) report_fault(core, *fault);
  if (is_stopped_ || core.state != Core::State::kReady) return;
  core.state = Core::State::kEnded;
  if (std::exchange(must_restart_, false)) {
    started_ = 0;
  } else {
    core.finish();
  }
  note_progress();
}

void Cluster::start_core() {
  Core& core =
      *live_.emplace_back(std::make_unique<Core>(*this, started_++, storage_pool().take()));
  core.storage->fiber.start(
      [](void* argument) {
        Cluster& cluster = *static_cast<Cluster*>(argument);
        try {
          cluster.entry_(cluster.launch.workspace != nullptr ? cluster.global.user_workspace()
                                                             : nullptr);
        } catch (...) {
          cluster.exception_ = std::current_exception();
          cluster.is_stopped_ = true;
        }
      },
      this);
  note_progress();
  give_turn(core);
}

void Cluster::run_round() {
  const auto drop_ended = [&] {
    for (const std::unique_ptr<Core>& core : live_) {
      if (core->state == Core::State::kEnded) storage_pool().give_back(std::move(core->storage));
    }
    std::erase_if(live_, [](const auto& core) { return core->state == Core::State::kEnded; });
  };
  for (const std::unique_ptr<Core>& core : live_) {
    if (is_stopped_) return;
    if (core->state == Core::State::kWaiting) {
      if (!(*core->awaited)()) continue;
      note_progress();
    }
    give_turn(*core);
  }
  drop_ended();
  while (!is_stopped_ && started_ < core_count() &&
         live_.size() < (is_oversubscribed_ ? kMostLiveCores : cores_of_chip())) {
    start_core();
    drop_ended();
  }
}

std::string Cluster::where_cores_stand() const {
  std::map<int, std::string> doing;
  for (const std::unique_ptr<Core>& core : live_) {
    doing[core->number] =
        text("{} in {}", core->state == Core::State::kWaiting ? "waiting" : "polling",
             describe(core->call));
  }
  std::map<std::pair<bool, std::string>, std::vector<int>> groups;
  for (int core = 0; core < core_count(); ++core) {
    const std::string where = core >= started_       ? "not started"
                              : doing.contains(core) ? doing[core]
                                                     : "returned from the kernel";
    groups[{layout_.is_cube(core), where}].push_back(layout_.index_of(core));
  }
  std::string lines;
  for (const auto& [group, cores] : groups) {
    lines += text("\n{} core{} {}: {}", group.first ? "cube" : "vector",
                  cores.size() > 1 ? "s" : "", ranges_text(cores), group.second);
  }
  return lines;
}

// A whole round has changed nothing.
void Cluster::resolve_standstill() {
  const auto poller =
      std::ranges::find(live_, Core::State::kPolling, [](const auto& core) { return core->state; });
  const Core& first = poller != live_.end() ? **poller : *live_.front();
  if (started_ < core_count() && !is_oversubscribed_) {
    is_oversubscribed_ = true;
    if (poller != live_.end()) return;
    report(Severity::kWarning, Check::kBlockDim, first.number, first.call, [&] {
      return text(
          "this waits for {} cores, but {} runs only {} at a time, so a device is thought to hang",
          core_count(), launch.chip->name, cores_of_chip());
    });
  } else if (poller == live_.end()) {
    stop(Check::kBarrier, first.number, first.call,
         [&] { return "this can never complete" + where_cores_stand(); });
  } else if (idle_calls_ > kMostIdleCalls && is_on(Check::kEndlessPoll)) {
    stop(Check::kEndlessPoll, first.number, first.call, [&] {
      return text("this keeps reading global memory that no core has changed in {} calls{}",
                  kMostIdleCalls, where_cores_stand());
    });
  }
}

void Cluster::run() {
  const FaultGuard guard;
  while (!is_stopped_ && (started_ < core_count() || !live_.empty())) {
    has_progressed_ = false;
    calls_ = 0;
    run_round();
    idle_calls_ = has_progressed_ ? 0 : idle_calls_ + calls_;
    if (!has_progressed_ && !is_stopped_) resolve_standstill();
  }
  global.announce_uses();
  if (exception_) std::rethrow_exception(exception_);
  order.forget_all();
  if (!is_stopped_) global.report_garbage_in_outputs();
  overruns.report_rest(is_stopped_);
  if (failure_.empty()) outputs.report_unwritten();
  if (!is_stopped_ && key_test_.site != nullptr && !key_matched_) {
    report(Severity::kWarning, Check::kTilingKey, 0, key_test_, [&] {
      return text(
          "the tiling key is {}, which no TILING_KEY_IS names, so a device is thought to have no "
          "kernel for it",
          launch.tiling_key);
    });
  }
  if (!failure_.empty()) fail(ACL_ERROR_RT_AICORE_EXCEPTION, "kernel {} {}", launch.name, failure_);
}

}  // namespace foothill::ascendc
