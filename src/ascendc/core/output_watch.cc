#include "ascendc/core/output_watch.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "ascendc/core/cluster.h"
#include "base/fork.h"

namespace foothill::ascendc {
namespace {

using Role = KernelMemory::Role;

constexpr int64_t kMostWatchedBytes = int64_t{256} << 20;
// Copying an argument of this size costs little beside any launch.
constexpr int64_t kFewWatchedBytes = int64_t{64} << 10;

// The arguments of kernels that are not watched again: those written through a raw pointer, since
// the next launch may write the same values unseen, and large ones that the kernel does not fill.
class Exemptions {
 public:
  bool contains(const KernelLaunch& launch, const KernelMemory& memory) {
    const std::lock_guard lock(mutex_);
    const auto found = smallest_.find({launch.name, memory.name});
    return found != smallest_.end() && memory.bytes >= found->second;
  }

  void add(const KernelLaunch& launch, const KernelMemory& memory, int64_t smallest_bytes) {
    const std::lock_guard lock(mutex_);
    smallest_[{launch.name, memory.name}] = smallest_bytes;
  }

 private:
  ForkSafe<std::mutex> mutex_;
  std::map<std::pair<std::string, std::string>, int64_t> smallest_;
};

Exemptions& exemptions() {
  static Exemptions& all = *new Exemptions;
  return all;
}

bool meet(Span one, Span other) { return one.begin < other.end && other.begin < one.end; }

}  // namespace

OutputWatch::OutputWatch(Cluster& cluster) : cluster_(cluster) {
  if (!is_on(Check::kUnwrittenOutput)) return;
  for (const KernelMemory& memory : cluster.launch.memory) {
    const auto begin = reinterpret_cast<uintptr_t>(memory.begin);
    if (memory.role != Role::kOther) arguments_.push_back({&memory, {begin, begin + memory.bytes}});
  }
  for (Argument& argument : arguments_) {
    argument.is_watched = is_worth_watching(argument);
    const auto* data = static_cast<const std::byte*>(argument.memory->begin);
    if (argument.is_watched && any_set(data, argument.span.size()))
      argument.before.assign(data, data + argument.span.size());
  }
}

// What shares memory with another argument is updated in place, or is part of a pool.
bool OutputWatch::is_worth_watching(const Argument& argument) const {
  const KernelMemory& memory = *argument.memory;
  return memory.role != Role::kInput && memory.bytes > 0 && memory.bytes <= kMostWatchedBytes &&
         !exemptions().contains(cluster_.launch, memory) &&
         std::ranges::none_of(arguments_, [&](const Argument& other) {
           return &other != &argument && meet(other.span, argument.span);
         });
}

void OutputWatch::note_use_of_values(Span span) {
  for (Argument& argument : arguments_) {
    if (meet(argument.span, span)) argument.has_used_values = true;
  }
}

void OutputWatch::note_write(const Core& core, Span span) {
  for (Argument& argument : arguments_) {
    if (!meet(argument.span, span)) continue;
    argument.written_by = core.call;
    argument.core = core.number;
    if (argument.is_watched)
      written_.update(span.begin, span.end,
                      [](uint64_t, uint64_t, bool& is_set) { is_set = true; });
  }
}

OutputWatch::Holes OutputWatch::holes_in(const Argument& argument) const {
  Holes holes;
  uint64_t next = argument.span.begin;
  const auto add_hole_before = [&](uint64_t begin, uint64_t end, bool /*is_set*/) {
    const Span hole = {std::exchange(next, end), begin};
    if (hole.size() == 0) return;
    if (holes.bytes == 0) holes.first = hole;
    holes.bytes += hole.size();
    const auto* data = reinterpret_cast<const std::byte*>(hole.begin);
    holes.have_changed =
        holes.have_changed ||
        (argument.before.empty()
             ? any_set(data, hole.size())
             : std::memcmp(data, &argument.before[hole.begin - argument.span.begin], hole.size()) !=
                   0);
  };
  written_.for_each(argument.span.begin, argument.span.end, add_hole_before);
  add_hole_before(argument.span.end, argument.span.end, true);
  return holes;
}

// An input that no call has read may hold indices that the kernel reads through a raw pointer.
bool OutputWatch::may_scatter() const {
  return has_index_ || std::ranges::any_of(arguments_, [](const Argument& argument) {
           return argument.memory->role == Role::kInput && argument.memory->may_hold_indices &&
                  !argument.has_used_values;
         });
}

// For an argument that is written in part.
bool OutputWatch::is_meant_to_be_full(const Argument& argument, const Holes& holes) const {
  if (may_scatter()) return false;
  // A program may give a kernel more room than it needs, and may pad that by a block.
  return argument.memory->role != Role::kUnknown ||
         (argument.before.empty() && holes.bytes <= argument.span.size() / 4 &&
          holes.first.begin + kBlockBytes < argument.span.end);
}

// For one that is not written at all.
bool OutputWatch::is_meant_to_be_written(const Argument& argument, bool has_any_effect) const {
  const auto any_argument = [&](const auto& holds) {
    return std::ranges::any_of(arguments_, holds);
  };
  const Role role = argument.memory->role;
  if (role == Role::kUnknown) {
    return !has_any_effect && argument.before.empty() &&
           any_argument([](const Argument& other) { return !other.before.empty(); });
  }
  const bool may_have_nothing_to_scatter = has_index_ || any_argument([](const Argument& other) {
                                             return other.memory->role == Role::kInput &&
                                                    other.memory->may_hold_indices &&
                                                    other.memory->bytes == 0;
                                           });
  return !may_have_nothing_to_scatter && (role == Role::kOutput || !has_any_effect);
}

void OutputWatch::report_unwritten() const {
  const KernelLaunch& launch = cluster_.launch;
  bool has_any_effect = launch.has_unknown_memory;
  std::vector<const Argument*> untouched;
  for (const Argument& argument : arguments_) {
    const KernelMemory& memory = *argument.memory;
    const bool is_written = argument.written_by.site != nullptr;
    if (!argument.is_watched) {
      has_any_effect = has_any_effect || is_written || memory.role == Role::kUnknown;
      continue;
    }
    const Holes holes = holes_in(argument);
    has_any_effect = has_any_effect || is_written || holes.have_changed;
    if (holes.have_changed) {
      exemptions().add(launch, memory, 0);
    } else if (holes.bytes > std::max(memory.bytes / 2, kFewWatchedBytes) &&
               (memory.role == Role::kUnknown || argument.has_used_values || may_scatter())) {
      exemptions().add(launch, memory, kFewWatchedBytes);
    }
    if (holes.bytes == 0 || holes.have_changed || argument.has_used_values) continue;
    if (!is_written) {
      untouched.push_back(&argument);
    } else if (is_meant_to_be_full(argument, holes)) {
      cluster_.report(
          Severity::kWarning, Check::kUnwrittenOutput, argument.core, argument.written_by, [&] {
            return text(
                "{} are never written\nthis is the last write to it, and the kernel leaves {} of "
                "its {} bytes as they were",
                cluster_.global.describe(holes.first), holes.bytes, memory.bytes);
          });
    }
  }

  std::vector<std::string> names;
  for (const Argument* argument : untouched) {
    if (is_meant_to_be_written(*argument, has_any_effect)) names.push_back(argument->memory->name);
  }
  if (names.empty()) return;
  cluster_.report(Severity::kWarning, Check::kUnwrittenOutput, 0, {"", launch.launched_at},
                  [&] { return text("the kernel ends without writing {}", join(names, " or ")); });
}

}  // namespace foothill::ascendc
