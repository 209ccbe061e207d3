#include "opbase/plan_cache.h"

#include <algorithm>
#include <bit>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/fork.h"
#include "base/spin_lock.h"

namespace foothill {
namespace {

// Calls that never return, such as those with a seed, fill the cache. It then starts afresh.
constexpr size_t kMostCachedPlans = 1024;

struct PlanCache {
  struct Entry {
    std::vector<uint64_t> key;
    CachedPlan cached;
  };
  using Entries = std::unordered_map<uint64_t, Entry>;

  ForkSafe<SpinLock> mutex;
  Entries by_hash;
  const Settings* planned_with = nullptr;
};

PlanCache& plan_cache() {
  static PlanCache& instance = *new PlanCache;
  return instance;
}
[[maybe_unused]] const auto& plan_cache_at_load = plan_cache();

}  // namespace

uint64_t PlanKey::hash() const {
  uint64_t mixed = 0;
  for (const uint64_t word : words()) mixed = std::rotl(mixed, 7) + word * 0x9E37'79B9'7F4A'7C15;
  return mixed;
}

CachedPlan find_plan(const PlanKey& key, const Settings& chosen) {
  PlanCache& cache = plan_cache();
  const std::lock_guard lock(cache.mutex);
  const auto found = cache.by_hash.find(key.hash());
  const bool is_it = found != cache.by_hash.end() && cache.planned_with == &chosen &&
                     std::ranges::equal(found->second.key, key.words());
  return is_it ? found->second.cached : CachedPlan();
}

void keep_plan(const PlanKey& key, const Settings& chosen, CachedPlan cached) {
  PlanCache& cache = plan_cache();
  // These two are destroyed after the lock is let go.
  PlanCache::Entry entry{{key.words().begin(), key.words().end()}, std::move(cached)};
  PlanCache::Entries dropped;
  const std::lock_guard lock(cache.mutex);
  if (cache.by_hash.size() == kMostCachedPlans || cache.planned_with != &chosen) {
    dropped.swap(cache.by_hash);
  }
  cache.planned_with = &chosen;
  std::swap(cache.by_hash[key.hash()], entry);
}

void forget_plans() {
  PlanCache::Entries dropped;
  const std::lock_guard lock(plan_cache().mutex);
  dropped.swap(plan_cache().by_hash);
}

}  // namespace foothill
