// Flags and barriers between the pipes of one core.
#include "ascendc/core/cluster.h"
#include "ascendc/language/auto_sync.h"

namespace foothill::kernel {

using namespace ascendc;

namespace {

constexpr int64_t kEventIds = 8;
constexpr int64_t kFirstReservedId = 6;

void check_id(Core& core, int64_t id) {
  if (id < 0 || id >= kEventIds) {
    core.error(Check::kEventFlag,
               [&] { return text("the id is {}, but must be from 0 to {}", id, kEventIds - 1); });
  }
}

EventFlags::Key key_of(Core& core, int from, int to, int64_t id) {
  if (from < 0 || from >= kPipeCount || to < 0 || to >= kPipeCount) {
    core.stop(Check::kEventFlag, [] { return "a flag goes from one single pipe to another"; });
  }
  return {static_cast<pipe_t>(from), static_cast<pipe_t>(to), id};
}

}  // namespace

int8_t find_event_id(HardEvent event, EventIdUse use) {
  Core& core = enter(use == EventIdUse::kFetch ? "FetchEventID" : "AllocEventID");
  std::bitset<kEventIds>& allocated = core.flags.allocated[event];
  for (int8_t id = 0; id < kEventIds; ++id) {
    if (allocated[id]) continue;
    allocated[id] = use == EventIdUse::kAllocate;
    return id;
  }
  core.stop(Check::kEventFlag, [] {
    return text("all {} ids of this event are taken: a ReleaseEventID is missing", kEventIds);
  });
}

void release_event_id(HardEvent event, int64_t id) {
  Core& core = enter("ReleaseEventID");
  check_id(core, id);
  if (id >= 0 && id < kEventIds) core.flags.allocated[event][id] = false;
}

void set_event(int from, int to, int64_t id) {
  Core& core = enter("SetFlag");
  const EventFlags::Key key = key_of(core, from, to, id);
  check_id(core, id);
  if (id >= kFirstReservedId && id < kEventIds) {
    core.warn(Check::kEventFlag, [&] {
      return text("the id is {}, but ids from {} up are thought to be reserved", id,
                  kFirstReservedId);
    });
  }
  if (const auto earlier = core.flags.unanswered.find(key);
      earlier != core.flags.unanswered.end()) {
    core.warn(Check::kEventFlag, [&] {
      return text("{}_{} with id {} is still set, by {}: a device may lose one of the two",
                  name_of(key.from), name_of(key.to), id, describe(earlier->second.call));
    });
  }
  core.flags.unanswered.insert({key, {core.call, core.pipes.signal(key.from)}});
}

void wait_event(int from, int to, int64_t id) {
  Core& core = enter("WaitFlag");
  const EventFlags::Key key = key_of(core, from, to, id);
  auto& unanswered = core.flags.unanswered;
  const auto set = unanswered.lower_bound(key);
  if (set != unanswered.end() && set->first == key) {
    core.pipes.wait(key.to, set->second.clock);
    unanswered.erase(set);
    return;
  }
  core.error(Check::kEventFlag, [&] {
    std::string lines =
        text("no SetFlag comes before this {}_{} with id {}, so a device would wait for ever",
             name_of(key.from), name_of(key.to), id);
    for (const auto& other : unanswered) {
      lines += text("\n{}_{} with id {} is set, by {}", name_of(other.first.from),
                    name_of(other.first.to), other.first.id, describe(other.second.call));
    }
    return lines;
  });
  core.pipes.wait(key.to, core.pipes.signal(key.from));
}

void finish_pipe(pipe_t pipe) {
  Core& core = enter("PipeBarrier");
  if (pipe == PIPE_ALL) return core.pipes.finish_all();
  // Elsewhere the pipe's calls count as in order anyway, and a new epoch would split histories.
  if (pipe == PIPE_MTE2 || pipe == PIPE_MTE3 || (pipe == PIPE_V && !core.hazards.has_auto_sync()))
    core.pipes.finish(pipe);
}

void turn_off_auto_sync() { enter("--cce-auto-sync=off").hazards.turn_off_auto_sync(); }

}  // namespace foothill::kernel
