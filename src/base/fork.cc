#include "base/fork.h"

#include <pthread.h>

#include <array>
#include <atomic>

namespace foothill {
namespace {

constexpr size_t kRanks = static_cast<size_t>(LockRank::kLeaf) + 1;

// Adding takes no lock, since a lock may be made while another is held.
std::array<std::atomic<ForkEntry*>, kRanks> newest{};
thread_local std::array<ForkEntry*, kRanks> held{};

void run_hooks(void (*ForkHooks::*hook)()) {
  for (ForkEntry* entry : held) {
    for (; entry != nullptr; entry = entry->next) {
      if (entry->hooks.*hook) (entry->hooks.*hook)();
    }
  }
}

void take_all() {
  for (size_t rank = 0; rank < kRanks; ++rank) {
    for (ForkEntry* entry = held[rank] = newest[rank]; entry != nullptr; entry = entry->next) {
      entry->set_held(entry->lock, true);
    }
  }
  run_hooks(&ForkHooks::before);
}

template <void (*ForkHooks::*kHook)()>
void release_all() {
  run_hooks(kHook);
  for (ForkEntry* entry : held) {
    for (; entry != nullptr; entry = entry->next) entry->set_held(entry->lock, false);
  }
}

// Registered first as the library loads, so every other handler runs outside these.
[[gnu::constructor(101)]] void register_fork_handlers() {
  pthread_atfork(take_all, release_all<&ForkHooks::in_parent>, release_all<&ForkHooks::in_child>);
}

}  // namespace

void hold_across_forks(LockRank rank, ForkEntry& entry) noexcept {
  std::atomic<ForkEntry*>& first = newest[static_cast<size_t>(rank)];
  entry.next = first;
  while (!first.compare_exchange_weak(entry.next, &entry)) {
  }
}

}  // namespace foothill
