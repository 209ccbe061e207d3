// Plans of recent calls. A model makes the same few hundred calls again and again, and a plan
// depends on no address, so a repeated call can share it. Any thread may use these functions.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "base/settings.h"
#include "opbase/operator_spec.h"

namespace foothill {

// Everything that a plan depends on, apart from the settings.
class PlanKey {
 public:
  void add(uint64_t word) {
    words_[size_] = word;
    size_ += fits() ? 1 : 0;
  }

  // The rest is only for a key that fits.
  bool fits() const { return size_ < kMostWords; }
  std::span<const uint64_t> words() const { return std::span(words_).first(size_); }
  uint64_t hash() const;

 private:
  static constexpr int kMostWords = 160;

  std::array<uint64_t, kMostWords + 1> words_;
  int size_ = 0;
};

struct CachedPlan {
  const OperatorSpec* spec = nullptr;
  std::shared_ptr<const Plan> plan = {};
};

// Checks, and what a chip refuses, need to see each call being planned.
inline bool caches_plans(const Settings& chosen) {
  return chosen.chip == nullptr && !chosen.checking && !chosen.asks_for_workspace;
}

// Planning is nothing beside long work, whose plan may also hold large tables.
inline bool is_worth_caching(const Plan& plan) { return plan.work.nanoseconds < 1e6; }

// Its plan is null if there is none that was made with these settings.
CachedPlan find_plan(const PlanKey& key, const Settings& chosen);
void keep_plan(const PlanKey& key, const Settings& chosen, CachedPlan cached);
void forget_plans();

}  // namespace foothill
