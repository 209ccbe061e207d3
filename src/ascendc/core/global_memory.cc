#include "ascendc/core/global_memory.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "ascendc/core/cluster.h"
#include "base/arithmetic.h"
#include "runtime/memory.h"

namespace foothill::ascendc {
namespace {

// How far past a tensor's end an address outside every allocation is still blamed on it.
constexpr uint64_t kFarthestOverrun = uint64_t{1} << 36;

uint64_t number(const void* address) { return reinterpret_cast<uintptr_t>(address); }
std::byte* pointer(uint64_t address) { return reinterpret_cast<std::byte*>(address); }

template <class Number>
void combine(const AtomicState& atomic, const std::byte* from, int64_t count, std::byte* to) {
  const Element element = atomic.element;
  for (int64_t i = 0; i < count; ++i) {
    const auto old = decoded<Number>(element, lane_at(to, i, element.bits));
    const auto given = decoded<Number>(element, lane_at(from, i, element.bits));
    using Wrapping = std::conditional_t<std::is_integral_v<Number>, uint64_t, Number>;
    const Number result = atomic.mode == kernel::Atomic::kAdd
                              ? static_cast<Number>(static_cast<Wrapping>(old) + given)
                          : atomic.mode == kernel::Atomic::kMax ? larger(old, given)
                                                                : smaller(old, given);
    set_lane(to, i, element.bits, encoded(element, result));
  }
}

}  // namespace

GlobalMemory::GlobalMemory(Cluster& cluster) : cluster_(cluster) {
  const KernelLaunch& launch = cluster.launch;
  for (const KernelMemory& memory : launch.memory) {
    if (memory.begin != nullptr)
      regions_.push_back(
          {memory.name, {number(memory.begin), number(memory.begin) + memory.bytes}});
  }
  if (launch.workspace == nullptr) return;
  add_workspace(launch.workspace, launch.workspace_bytes);
  const Span own = regions_.back().span;
  if (launch.zero_workspace) std::memset(user_workspace_, 0, own.size());
  if (launch.zero_workspace || launch.keep_workspace) return;
  fill_with_garbage(user_workspace_, own.size());
  const OriginId origin =
      cluster.origins.id_of({"the workspace, where nothing had written it", nullptr});
  garbage_.update(own.begin, own.end,
                  [&](uint64_t, uint64_t, Garbage& garbage) { garbage.origin = origin; });
}

void GlobalMemory::add_workspace(void* address, int64_t bytes) {
  const Span whole = {number(address), number(address) + bytes};
  std::erase_if(regions_, [&](const Region& region) {
    return region.span.begin == whole.begin && region.span.end == whole.end;
  });
  const bool is_short = bytes < kSystemWorkspaceBytes;
  user_workspace_ = user_part_of(address, bytes);
  regions_.push_back({"the user workspace",
                      {number(user_workspace_), whole.end},
                      is_short ? Kind::kShortWorkspace : Kind::kWorkspace});
}

void* GlobalMemory::user_workspace(void* given) {
  if (user_workspace_ != nullptr || given == nullptr) return user_workspace_;
  const Region* region = region_around(number(given));
  if (region == nullptr) return static_cast<std::byte*>(given) + kSystemWorkspaceBytes;
  add_workspace(given, static_cast<int64_t>(region->span.end - number(given)));
  return user_workspace_;
}

// Where regions overlap, the one that reaches furthest, and then the one that starts last.
const GlobalMemory::Region* GlobalMemory::region_around(uint64_t address) const {
  const Region* best = nullptr;
  for (const Region& region : regions_) {
    if (address < region.span.begin || address >= region.span.end) continue;
    if (best == nullptr || std::pair(region.span.end, region.span.begin) >=
                               std::pair(best->span.end, best->span.begin))
      best = &region;
  }
  return best;
}

// Null for memory that the runtime did not allocate and that is trusted.
const GlobalMemory::Region* GlobalMemory::region_for(const GlobalAccess& access) {
  const uint64_t base = number(access.tensor.base);
  if (const Region* region = region_around(base)) return region;
  if (const Region* region = region_around(access.address())) return region;

  const Region* below = nullptr;
  for (const Region& region : regions_) {
    if (region.span.begin <= base && (below == nullptr || region.span.end > below->span.end))
      below = &region;
  }
  if (const std::optional<Allocation> home = find_allocation(access.tensor.base)) {
    const uint64_t start = number(home->address);
    if (below != nullptr && below->span.begin >= start) return below;
    return &regions_.emplace_back(
        Region{"an allocation that is no argument of the kernel", {start, start + home->size}});
  }
  Dl_info constant;
  const bool is_trusted =
      cluster_.launch.has_unknown_memory || dladdr(access.tensor.base, &constant) != 0;
  if (is_trusted && access.tensor.base != nullptr) return nullptr;
  static const Region& nowhere = *new Region{"", {0, 0}};
  return below != nullptr && base - below->span.end < kFarthestOverrun ? below : &nowhere;
}

std::string GlobalMemory::describe(Span span) const {
  const Region* region = region_around(span.begin);
  if (region == nullptr) return text("the {} bytes at {:#x}", span.size(), span.begin);
  return text("bytes [{}, {}) of {}", span.begin - region->span.begin,
              span.end - region->span.begin, region->name);
}

Span GlobalMemory::confine(Core& core, const GlobalAccess& access) {
  const Span span = confine(core, access, false).span;
  return span.begin == access.address() ? span : Span{access.address(), access.address()};
}

GlobalMemory::Confined GlobalMemory::confine(Core& core, const GlobalAccess& access,
                                             bool is_followed) {
  const Span wanted = {access.address(), access.address() + access.bytes};
  const Region* region = region_for(access);
  if (region == nullptr) return {wanted};
  const int64_t size = region->span.size();
  if (region->kind == Kind::kShortWorkspace) {
    core.warn(Check::kWorkspaceSize, [&] {
      return text(
          "{} is in a workspace of {} bytes, but on a device the kernel's part is thought to start "
          "after {} bytes of the system's\nadd GetLibApiWorkSpaceSize() to the size",
          access.operand, size, kSystemWorkspaceBytes);
    });
  }
  const auto begin = static_cast<int64_t>(wanted.begin - region->span.begin);
  if (begin >= 0 && begin <= size - access.bytes) return {wanted};

  const auto description = [&] {
    if (access.tensor.base == nullptr)
      return text(
          "{} is null: it is an absent argument or a workspace of no size, or SetGlobalBuffer was "
          "not called",
          access.operand);
    if (region->name.empty())
      return text("{} is at {:#x}, which is in none of the kernel's arguments", access.operand,
                  wanted.begin);
    return text("{} covers bytes [{}, {}) of {}, which has {}", access.operand, begin,
                static_cast<int64_t>(wanted.end - region->span.begin), region->name, size);
  };
  const auto kept = [&] { return [message = description()] { return message; }; };
  const bool ends_in_last_block = begin >= 0 && begin <= round_up(size, kBlockBytes) - access.bytes;
  const bool is_rounded_up = begin >= 0 && begin < size && access.bytes % kBlockBytes == 0 &&
                             begin + access.bytes - size < kBlockBytes;
  OriginId outside = 0;
  if (ends_in_last_block || is_rounded_up) {
    cluster_.overruns.note_tail(core, is_followed ? Use::kRead : Use::kWrite, kept());
    outside = core.origin_here("beyond the end of a tensor in global memory, read at");
  } else if (is_followed && access.tensor.base != nullptr && !region->name.empty()) {
    outside = cluster_.overruns.note_read(core, Check::kGmBounds, access.operand, kept());
  } else if (is_on(Check::kGmBounds)) {
    core.stop(Check::kGmBounds, description);
  }
  const Span inside = {std::max(wanted.begin, region->span.begin),
                       std::min(wanted.end, region->span.end)};
  return {inside.begin < inside.end ? inside : Span{wanted.begin, wanted.begin}, outside};
}

OriginId GlobalMemory::find_garbage(Span span, std::byte* shadow) {
  OriginId origin = 0;
  std::vector<Span> read_back;
  garbage_.for_each(span.begin, span.end,
                    [&](uint64_t begin, uint64_t end, const Garbage& garbage) {
                      const bool was_stored = garbage.stored_by.site != nullptr;
                      if (was_stored) read_back.push_back({begin, end});
                      for (uint64_t address = begin; address < end; ++address) {
                        // A raw pointer may have written the workspace unseen.
                        const auto is_intact = [](uint64_t at) {
                          return *pointer(at) == garbage_at(pointer(at));
                        };
                        const uint64_t partner = std::clamp(address ^ 1, begin, end - 1);
                        if (!was_stored && !(is_intact(address) && is_intact(partner))) continue;
                        shadow[address - span.begin] = kUndefined;
                        origin = garbage.origin;
                      }
                    });
  for (const Span part : read_back) {
    garbage_.update(part.begin, part.end,
                    [](uint64_t, uint64_t, Garbage& garbage) { garbage.was_read_back = true; });
  }
  return origin;
}

OriginId GlobalMemory::read(Core& core, const GlobalAccess& access, std::byte* data,
                            std::byte* shadow) {
  if (access.bytes == 0) return 0;
  const bool is_polling = core.poll(access.address());
  const auto [span, outside] = confine(core, access, true);
  if (span.size() < access.bytes) {
    fill_with_garbage(data, access.bytes);
    std::fill_n(shadow, access.bytes, kUndefined);
    if (access.pipe == PIPE_S) cluster_.overruns.note_scalar_use(core, outside);
  }
  if (span.size() == 0) return outside;
  data += span.begin - access.address();
  shadow += span.begin - access.address();
  std::memset(shadow, 0, span.size());
  std::memcpy(data, pointer(span.begin), span.size());
  cluster_.caches.read(core, span, access.pipe);
  cluster_.order.read(core, span, access.pipe, is_polling, data);
  if (is_polling) core.note_polled(data, span.size());
  const OriginId origin = find_garbage(span, shadow);
  note_use(span, Usage::kRead);
  return origin != 0 ? origin : outside;
}

void GlobalMemory::note_garbage(Core& core, Span span, const std::byte* shadow, OriginId origin) {
  const auto is_clean = [](std::byte bits) { return bits == std::byte{0}; };
  const std::byte* const end = shadow + span.size();
  for (const std::byte* run = std::find_if_not(shadow, end, is_clean); run != end;) {
    const std::byte* const run_end = std::find_if(run, end, is_clean);
    garbage_.update(span.begin + (run - shadow), span.begin + (run_end - shadow),
                    [&](uint64_t, uint64_t, Garbage& garbage) {
                      garbage = {origin, core.call, core.number};
                    });
    run = std::find_if_not(run_end, end, is_clean);
  }
}

void GlobalMemory::write(Core& core, const GlobalAccess& access, const Shadowed& from) {
  if (access.bytes == 0) return;
  const Span span = confine(core, access);
  if (span.size() == 0) return;
  const bool is_atomic = access.pipe != PIPE_S && core.atomic.mode != kernel::Atomic::kNone;
  if (access.pipe == PIPE_S) {
    cluster_.caches.store(core, span);
  } else {
    cluster_.caches.copy_write(core, span);
  }
  cluster_.order.write(core, span, access.pipe, is_atomic, from.data);

  note_use(span, is_atomic ? Usage::kAtomic : Usage::kWrite);
  cluster_.outputs.note_write(core, span);

  std::byte* to = pointer(span.begin);
  core.note_access(span.begin, Use::kWrite);
  if (is_atomic) {
    // What was garbage stays so, whatever its bytes become.
    std::vector<std::byte> shadow(garbage_.empty() ? 0 : span.size());
    const OriginId origin = shadow.empty() ? 0 : find_garbage(span, shadow.data());
    const int64_t count = span.size() * 8 / core.atomic.element.bits;
    (is_real(core.atomic.element.type) ? combine<float> : combine<int64_t>)(core.atomic, from.data,
                                                                            count, to);
    if (any_set(shadow.data(), std::ssize(shadow))) note_garbage(core, span, shadow.data(), origin);
  } else {
    std::memcpy(to, from.data, span.size());
    garbage_.erase(span.begin, span.end);
  }
  if (from.shadow != nullptr) note_garbage(core, span, from.shadow, from.origin);
}

void GlobalMemory::note_use(Span span, Usage use) {
  if (use != Usage::kWrite) cluster_.outputs.note_use_of_values(span);
  if (!is_observed_) return;
  used_[static_cast<int>(use)].update(span.begin, span.end,
                                      [](uint64_t, uint64_t, bool& is_used) { is_used = true; });
}

void GlobalMemory::announce_uses() const {
  for (size_t use = 0; use < used_.size(); ++use) {
    used_[use].for_each(0, UINT64_MAX, [&](uint64_t begin, uint64_t end, bool) {
      announce_bytes(pointer(begin), end - begin, static_cast<Usage>(use));
    });
  }
}

void GlobalMemory::report_garbage_in_outputs() {
  garbage_.for_each(0, UINT64_MAX, [&](uint64_t begin, uint64_t end, const Garbage& garbage) {
    const Region* region = region_around(begin);
    // A direct launch does not say which arguments are outputs. What it reads back is scratch.
    const bool is_scratch = (garbage.was_read_back && cluster_.launch.launched_at != nullptr) ||
                            (region != nullptr && region->kind != Kind::kTensor);
    if (garbage.stored_by.site == nullptr || is_scratch) return;
    const auto stored = [&] {
      return text("{}, through {}", describe({begin, end}), ascendc::describe(garbage.stored_by));
    };
    if (cluster_.overruns.report_in_output(garbage.origin, stored)) return;
    cluster_.report(
        Severity::kWarning, Check::kUninitialisedOutput, garbage.core, garbage.stored_by, [&] {
          const Origin& origin = cluster_.origins[garbage.origin];
          return text("{} are left with uninitialised data\nit comes from {}{}",
                      describe({begin, end}), origin.what,
                      origin.site != nullptr ? " " + place_and_text_of(origin.site) : "");
        });
  });
}

}  // namespace foothill::ascendc
