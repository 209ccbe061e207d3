// Barriers and flags between cores, and the barriers on memory that go with them.
#include <algorithm>

#include "ascendc/core/cluster.h"
#include "ascendc/language/flag_calls.h"

namespace foothill::kernel {

using namespace ascendc;

namespace {

constexpr int64_t kCrossCoreIds = 16;
constexpr int64_t kSignalIds = 8;

// The first part of a Meeting's key.
enum Purpose : int64_t { kBarrier, kSignal, kGathering, kInbox };

Release release_by(Core& core) { return core.clock.release(core.number, core.call.site); }

void acquire_all(Core& core, const std::vector<Release>& releases) {
  for (const Release& release : releases) core.clock.acquire(release);
}

// The cores of the launch that still run the author's code, or its vector cores.
int64_t cores_taking_part(const Cluster& cluster, bool vector_only) {
  return vector_only ? cluster.launch.block_dim * cluster.layout().vectors
                     : cluster.core_count() - cluster.serving_cubes;
}

// 0 `cores` are all of them.
void meet(Core& core, bool vector_only, int64_t cores) {
  Cluster& cluster = core.cluster;
  core.pipes.finish_all();
  vector_only = vector_only && cluster.layout().vectors > 0;
  if (vector_only && core.is_cube()) return;
  Meeting& meeting = cluster.meetings[{kBarrier, vector_only ? 1 : 0, cores}];
  const uint64_t round = meeting.rounds;
  meeting.arrived.push_back(release_by(core));
  core.cluster.note_progress();
  core.wait_until([&] {
    return meeting.rounds != round ||
           std::ssize(meeting.arrived) >=
               (cores > 0 ? cores : cores_taking_part(cluster, vector_only));
  });

  // The first to leave settles the round for all.
  if (meeting.rounds != round) return;
  ++meeting.rounds;
  if (std::ssize(meeting.arrived) == cluster.core_count()) {
    cluster.order.forget_all();
    cluster.caches.forget_flushed();
  }
  CoreClock joined;
  for (const Release& each : meeting.arrived) joined.acquire(each);
  for (const Release& each : meeting.arrived)
    cluster.live_core(each.core)->clock.acquire({each.core, each.time, joined.others()});
  meeting.arrived.clear();
}

void take_from(Core& core, Meeting& meeting) {
  core.wait_until([&] { return !meeting.completed.empty(); });
  acquire_all(core, meeting.completed.front());
  meeting.completed.pop_front();
  core.cluster.order.follow_answers(core);
  core.cluster.note_progress();
}

// The routines keep a block for each core in `flags`, and wait for the core's pipes.
void use_flags(Core& core, const Place& flags, const Local& scratch, int64_t blocks) {
  core.memory.require_aligned("the local tensor", scratch);
  core.memory.require_inside("the local tensor", scratch, 0, kBlockBytes);
  const Span span = core.cluster.global.confine(
      core, {"the global tensor", flags.global, 0, blocks * kBlockBytes, PIPE_S});
  core.cluster.outputs.note_use_of_values(span);
  const auto* bytes = reinterpret_cast<const std::byte*>(span.begin);
  core.pipes.finish_all();
  // Each core may clear its own block, so only that one is sure to be zero by now.
  const int64_t own =
      std::min<int64_t>(core.cluster.layout().index_of(core.number), blocks - 1) * kBlockBytes;
  if (own + kBlockBytes <= span.size() && any_set(bytes + own, kBlockBytes)) {
    core.warn(Check::kBarrier, [&] {
      return text("{} are not zero, but a device is thought to need that",
                  core.cluster.global.describe({span.begin + own, span.begin + own + kBlockBytes}));
    });
  }
}

void require_id(Core& core, int64_t id, int64_t ids) {
  if (id >= 0 && id < ids) return;
  core.error(Check::kEventFlag,
             [&] { return text("the id is {}, but must be from 0 to {}", id, ids - 1); });
}

// The 950's cube core has a run of ids for each of its vector cores.
int64_t flag_ids_of(const Core& core) {
  const bool has_runs = core.is_cube() && core.cluster.launch.chip->family == ChipFamily::k950;
  return kCrossCoreIds * (has_runs ? std::max(core.cluster.layout().vectors, 1) : 1);
}

// Between a cube core and one of its vector cores.
void raise_flag_of_pair(Core& core, pipe_t pipe, int64_t id) {
  Cluster& cluster = core.cluster;
  if (cluster.launch.chip->family != ChipFamily::k950) {
    core.stop(Check::kEventFlag, [&] {
      return text("only Ascend 950 has mode 4, but the kernel runs on {}",
                  cluster.launch.chip->name);
    });
  }
  require_id(core, id, flag_ids_of(core));
  const Layout& layout = cluster.layout();
  if (!layout.runs_cube) return;
  const int64_t place = core.number % layout.per_block();
  const int64_t other =
      core.number - place + (core.is_cube() ? id / kCrossCoreIds : layout.vectors);
  const int64_t its_id = core.is_cube() ? id % kCrossCoreIds : id + place * kCrossCoreIds;
  cluster.meetings[{kInbox, other, its_id}].completed.push_back(
      {core.cluster.order.signal(core, pipe)});
  cluster.note_progress();
}

void raise_flag(Core& core, pipe_t pipe, int64_t mode, int64_t id) {
  if (pipe < 0 || pipe > PIPE_ALL)
    core.stop(Check::kEventFlag, [&] { return text("{} is no pipe", static_cast<int>(pipe)); });
  if (mode == 4) return raise_flag_of_pair(core, pipe, id);
  require_id(core, id, kCrossCoreIds);
  Cluster& cluster = core.cluster;
  const Layout& layout = cluster.layout();
  const auto is_like_this = [&](int other) { return layout.is_cube(other) == core.is_cube(); };
  // A vector-only kernel's cores still lie two to a cube core.
  const int together = layout.needs_cube ? layout.per_block() : 2;
  const int first = mode == 0 ? 0 : core.number / together * together;
  const int end =
      std::min(cluster.core_count(), mode == 0 ? cluster.core_count() : first + together);

  // The flag is raised once each core of this kind has set it.
  const auto gathering_of = [&](int other) -> auto& {
    return cluster.meetings[{kGathering, other, id * 3 + mode}].completed;
  };
  gathering_of(core.number).push_back({cluster.order.signal(core, pipe)});
  core.cluster.note_progress();
  for (int other = first; other < end; ++other) {
    if (is_like_this(other) && gathering_of(other).empty()) return;
  }
  std::vector<Release> releases;
  for (int other = first; other < end; ++other) {
    if (!is_like_this(other)) continue;
    releases.push_back(gathering_of(other).front()[0]);
    gathering_of(other).pop_front();
  }
  for (int other = first; other < end; ++other) {
    if (is_like_this(other) != (mode == 2))
      cluster.meetings[{kInbox, other, id}].completed.push_back(releases);
  }
}

}  // namespace

void finish_accesses(const char* call, mem_dsb_t memory) {
  PipeOrder& pipes = enter(call).pipes;
  if (memory == DSB_ALL) return pipes.finish_all();
  for (const pipe_t pipe : {PIPE_MTE2, PIPE_MTE3, memory == DSB_UB ? PIPE_V : PIPE_FIX})
    pipes.wait(PIPE_S, pipes.signal(pipe));
}

void sync_all(bool vector_cores_only) { meet(enter("SyncAll"), vector_cores_only, 0); }

void sync_through_memory(const Place& flags, const Local& scratch, int64_t cores,
                         bool vector_only) {
  Core& core = enter("SyncAll");
  core.require_size("usedCores", cores);
  if (core.is_cube() && vector_only) return;
  const int64_t all = cores_taking_part(core.cluster, vector_only);
  if (cores > 0 && core.cluster.layout().index_of(core.number) >= cores) {
    return core.warn(Check::kBarrier,
                     [&] { return text("usedCores is {}, so this core must not call it", cores); });
  }
  use_flags(core, flags, scratch, cores > 0 ? cores : all);
  meet(core, vector_only, cores == all ? 0 : cores);
}

void signal_between_cores(bool sets, const Place& flags, const Local& scratch, int64_t block,
                          int64_t id) {
  Core& core = enter(sets ? "IBSet" : "IBWait");
  core.require_size("blockIdx", block);
  require_id(core, id, kSignalIds);
  if (core.skips_vector_work()) return;
  core.memory.require_aligned("the local tensor", scratch);
  core.cluster.outputs.note_use_of_values(core.cluster.global.confine(
      core, {"the global tensor", flags.global, block * kBlockBytes, kBlockBytes, PIPE_S}));
  core.pipes.finish_all();
  Meeting& meeting = core.cluster.meetings[{kSignal, block, id}];
  if (!sets) return take_from(core, meeting);
  meeting.completed.push_back({release_by(core)});
  core.cluster.note_progress();
}

void raise_cross_core_flag(pipe_t pipe, int64_t mode, int64_t id) {
  raise_flag(enter("CrossCoreSetFlag"), pipe, mode, id);
}

void set_packed_flag(pipe_t pipe, int64_t word) {
  Core& core = enter("ffts_cross_core_sync");
  const int64_t mode = word >> 4 & 0xF;
  if ((word & 0xF) != 1 || mode > 2) {
    core.stop(Check::kEventFlag, [&] {
      return text("the word is {:#x}, but must be 1 | mode << 4 | id << 8, with a mode from 0 to 2",
                  word);
    });
  }
  raise_flag(core, pipe, mode, word >> 8);
}

void take_cross_core_flag(const char* call, int64_t id) {
  Core& core = enter(call);
  require_id(core, id, flag_ids_of(core));
  take_from(core, core.cluster.meetings[{kInbox, core.number, id}]);
}

}  // namespace foothill::kernel
