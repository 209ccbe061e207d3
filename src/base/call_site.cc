#include "base/call_site.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <mutex>
#include <set>

#include "base/boundary.h"
#include "base/fork.h"
#include "base/spin_lock.h"
#include "base/unwind.h"

namespace foothill {
namespace {

constexpr int kMostFrames = 24;
constexpr size_t kSets = 64;
constexpr size_t kWays = 16;

using Slot = const void* const*;

struct Walk {
  std::array<const void*, kMostFrames> returns;
  std::array<Slot, kMostFrames> stack_pointers;  // Of each frame, as it made its call.
  int count = 0;
};

Walk walk_stack() {
  Walk walk;
  unwind(kMostFrames, [&](const void* address, Slot stack_pointer) {
    walk.returns[walk.count] = address;
    walk.stack_pointers[walk.count++] = stack_pointer;
  });
  return walk;
}

[[gnu::no_sanitize_address, gnu::no_sanitize_thread]] const void* value_in(Slot slot) {
  return *slot;
}

// Unwinding takes microseconds. But a stack is one seen before if it has the same depth, and each
// place that held a return address then holds the same one now.
struct Remembered {
  const void* frame = nullptr;
  const CallSite* site = nullptr;
  std::array<Slot, kMostFrames> slots{};

  bool matches(const void* frame_now, const void* caller, const char* call) const {
    if (frame != frame_now || caller != site->stack[0]) return false;
    for (size_t i = 1; i < site->stack.size(); ++i) {
      if (value_in(slots[i]) != site->stack[i]) return false;
    }
    return site->call == call;
  }
};

struct Sites {
  ForkSafe<SpinLock> mutex;
  std::set<CallSite> all;
  std::array<std::array<Remembered, kWays>, kSets> recent{};
  size_t replacements = 0;
};

Sites& sites() {
  static Sites& instance = *new Sites;
  return instance;
}

const CallSite* intern(CallSite site) {
  const std::lock_guard lock(sites().mutex);
  return &*sites().all.insert(std::move(site)).first;
}

// Where the callee of frame `index` keeps its return address. Null if that cannot be told.
Slot slot_of(const Walk& walk, int index) {
  constexpr ptrdiff_t kLargestFrameWords = 1 << 17;
  const Slot low = walk.stack_pointers[index - 1];
  const Slot high = walk.stack_pointers[index];
  if (high <= low || high - low > kLargestFrameWords) return nullptr;
#ifdef __x86_64__
  return value_in(high - 1) == walk.returns[index] ? high - 1 : nullptr;
#else
  // A stale copy of the address could be taken for the real one.
  const auto holds_it = [&](const void* const& word) {
    return value_in(&word) == walk.returns[index];
  };
  return std::count_if(low, high, holds_it) == 1 ? std::find_if(low, high, holds_it) : nullptr;
#endif
}

// Without its Python lines. `frame` and `caller` are those of current_call_site.
[[gnu::always_inline]] inline const CallSite* native_site(const void* frame, const void* caller) {
  const char* const call = current_call();
  const uintptr_t key = reinterpret_cast<uintptr_t>(frame) ^ reinterpret_cast<uintptr_t>(caller);
  auto& ways = sites().recent[(key * 0x9E3779B97F4A7C15U >> 32) % kSets];
  {
    const std::lock_guard lock(sites().mutex);
    for (const Remembered& known : ways) {
      if (known.matches(frame, caller, call)) return known.site;
    }
  }

  const Walk walk = walk_stack();
  const void* const* const end = walk.returns.begin() + walk.count;
  const void* const* const first = std::find(walk.returns.begin(), end, caller);
  Remembered found{frame, intern({call, std::vector<const void*>(first, end)})};
  if (first == end) return found.site;
  for (int i = 1; i < end - first; ++i) {
    found.slots[i] = slot_of(walk, static_cast<int>(first - walk.returns.begin()) + i);
    if (found.slots[i] == nullptr) return found.site;
  }
  const std::lock_guard lock(sites().mutex);
  ways[sites().replacements++ % kWays] = found;
  return found.site;
}

}  // namespace

[[gnu::noinline]] const CallSite* current_call_site() {
  const CallSite* native = native_site(__builtin_frame_address(0), __builtin_return_address(0));
  PythonStack python = python_stack(false);
  return python.empty() ? native : intern({native->call, native->stack, std::move(python)});
}

const CallSite* interrupted_site(const void* instruction) {
  const Walk walk = walk_stack();
  const void* const* const end = walk.returns.begin() + walk.count;
  CallSite site{current_call(),
                std::vector<const void*>(std::find(walk.returns.begin(), end, instruction), end),
                python_stack(true)};
  site.stack.resize(std::max<size_t>(site.stack.size(), 1));
  site.stack[0] = static_cast<const char*>(instruction) + 1;  // As a return address would be.
  return intern(std::move(site));
}

}  // namespace foothill
