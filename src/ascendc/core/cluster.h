// The cores of one launch. They take turns on one thread in a fixed order, so values and reports
// repeat exactly. A turn lasts until the core ends, waits for others, or polls global memory.
#pragma once

#include <exception>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ascendc/core/core.h"
#include "ascendc/core/global_memory.h"
#include "ascendc/core/launch.h"
#include "ascendc/core/output_watch.h"
#include "ascendc/core/overruns.h"
#include "ascendc/core/scalar_cache.h"
#include "ascendc/language/entry.h"

namespace foothill::ascendc {

// Polling is taken to be endless after this many calls in which nothing changed.
constexpr uint64_t kMostIdleCalls = uint64_t{1} << 21;

// The cores of each block. They are numbered block by block, a block's cube core last.
struct Layout {
  int vectors = 1;
  bool runs_cube = false;   // Its cube core runs the author's code.
  bool needs_cube = false;  // Also if that core only serves Matmul.

  int per_block() const { return vectors + (runs_cube ? 1 : 0); }
  bool is_cube(int core) const { return core % per_block() == vectors; }
  int block_of(int core) const { return core / per_block(); }
  // Among the cores of its kind.
  int index_of(int core) const {
    return is_cube(core) ? block_of(core) : block_of(core) * vectors + core % per_block();
  }

  bool operator==(const Layout&) const = default;
};

// From the weakest to the strongest.
enum class LayoutReason { kDefault, kMatmul, kCubeCall, kInferred, kLaunch, kKernel, kTilingKey };

// Where cores wait for each other: a barrier, or a flag with a count.
struct Meeting {
  std::vector<Release> arrived;
  std::deque<std::vector<Release>> completed;
  uint64_t rounds = 0;
};

// Null outside a kernel.
Core* core_of_this_thread();

class Cluster {
 public:
  Cluster(const KernelLaunch& what, FunctionRef<void(void*)> entry);
  ~Cluster();

  // Fails if there was an error.
  void run();

  const Layout& layout() const { return layout_; }
  int core_count() const { return static_cast<int>(launch.block_dim) * layout_.per_block(); }
  // Null if it has ended or not started.
  Core* live_core(int core) const;
  // Those that have not ended, and some that just have.
  const std::vector<std::unique_ptr<Core>>& started_cores() const { return live_; }
  std::string name_of_core(int core) const;
  // The type tables are 910B's. The 950 has more, but which is not known.
  bool knows_types() const { return launch.chip->family != ChipFamily::k950; }

  // A kernel tells its task type by a statement, which the first core meets before others start.
  // False if it is too late for this change. If the change makes that core one of the other kind,
  // and the kernel has a build for each, the core starts again.
  bool set_task_type(KernelMetaType type, LayoutReason reason);
  // Infers the task type from the work that the build found.
  void enter(const kernel::Entry& entry);

  // `stack` is for a call that has returned.
  void report(Severity severity, Check check, int core, const Call& call, Describe description,
              std::span<const Site> stack = {});
  // As an error, and no core goes on.
  void stop(Check check, int core, const Call& call, Describe description);

  // Something has changed that a waiting or polling core may need.
  void note_progress() { has_progressed_ = true; }
  void note_tiling_key_test(const Call& call, bool matched);

  const KernelLaunch& launch;
  Origins origins;
  GlobalMemory global{*this};
  CoreOrder order{*this};
  ScalarCaches caches;
  Overruns overruns{*this};
  OutputWatch outputs{*this};
  std::map<std::array<int64_t, 3>, Meeting> meetings;
  int serving_cubes = 0;  // Cube cores that have left the author's code to serve Matmul.

 private:
  friend Core& core_in(const Call& call);

  void run_round();
  void start_core();
  void give_turn(Core& core);
  void report_fault(Core& core, const Fault& fault);
  void resolve_standstill();
  void set_built_in_variables(int core) const;
  int cores_of_chip() const;
  std::string with_context(const std::string& description, int core) const;
  std::string where_cores_stand() const;

  FunctionRef<void(void*)> entry_;
  Layout layout_;
  LayoutReason layout_reason_ = LayoutReason::kDefault;
  bool has_entered_ = false;
  bool has_two_builds_ = false;
  bool must_restart_ = false;
  LayoutReason restarted_for_ = LayoutReason::kDefault;

  std::vector<std::unique_ptr<Core>> live_;
  int started_ = 0;
  bool is_oversubscribed_ = false;
  bool has_progressed_ = false;
  uint64_t calls_ = 0;
  uint64_t idle_calls_ = 0;  // In rounds without progress.

  Call key_test_;
  bool key_matched_ = false;

  bool is_stopped_ = false;
  std::string failure_;  // The first error.
  std::exception_ptr exception_;
};

}  // namespace foothill::ascendc
