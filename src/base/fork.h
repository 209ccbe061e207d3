// Locks that a forked child finds free, whatever the parent's other threads were doing.
#pragma once

#include "base/export.h"

namespace foothill {

// A thread that holds a lock may take only those of a later rank.
enum class LockRank {
  kInit,
  kSetUp,
  kContexts,
  kCallbacks,
  kEvents,
  kCaptures,
  kMappings,
  kScheduler,
  kChecks,
  kReports,
  kLeaf,
};

// Each is optional, and runs with every lock held.
struct ForkHooks {
  void (*before)() = nullptr;
  void (*in_parent)() = nullptr;
  void (*in_child)() = nullptr;
};

struct ForkEntry {
  void* lock;
  void (*set_held)(void* lock, bool held);
  ForkHooks hooks;
  ForkEntry* next = nullptr;
};

FOOTHILL_API void hold_across_forks(LockRank rank, ForkEntry& entry) noexcept;

// It must live as long as the process.
template <class Lock>
class ForkSafe : public Lock {
 public:
  explicit ForkSafe(LockRank rank = LockRank::kLeaf, ForkHooks hooks = {})
      : entry_{static_cast<Lock*>(this), set_held, hooks} {
    hold_across_forks(rank, entry_);
  }

 private:
  static void set_held(void* lock, bool held) {
    held ? static_cast<Lock*>(lock)->lock() : static_cast<Lock*>(lock)->unlock();
  }

  ForkEntry entry_;
};

}  // namespace foothill
