#include "runtime/graph_memory.h"

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "base/fork.h"

namespace foothill {
namespace {

// All tasks that use one allocation share one.
struct Claim {
  explicit Claim(uint64_t id) : allocation(id) {}
  ~Claim();
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

  uint64_t allocation;
  std::shared_ptr<void> memory;  // Null until it is freed.
};

struct Claims {
  ForkSafe<std::mutex> mutex;
  std::unordered_map<uint64_t, std::weak_ptr<Claim>> by_allocation;
};

std::atomic<bool> has_had_claims{false};

Claims& claims() {
  static Claims& instance = *new Claims;
  return instance;
}
[[maybe_unused]] const auto& claims_at_load = claims();

// Another thread may have put a new claim in its place already.
Claim::~Claim() {
  const std::lock_guard lock(claims().mutex);
  const auto entry = claims().by_allocation.find(allocation);
  if (entry != claims().by_allocation.end() && entry->second.expired()) {
    claims().by_allocation.erase(entry);
  }
}

}  // namespace

std::shared_ptr<const void> claim_for_graph(uint64_t allocation) {
  const std::lock_guard lock(claims().mutex);
  has_had_claims = true;
  std::weak_ptr<Claim>& known = claims().by_allocation[allocation];
  std::shared_ptr<Claim> claim = known.lock();
  if (!claim) known = claim = std::make_shared<Claim>(allocation);
  return claim;
}

void keep_for_graphs(uint64_t allocation, const std::shared_ptr<void>& memory) noexcept {
  if (!has_had_claims) return;
  std::shared_ptr<Claim> claim;  // It outlives the lock, which its end takes.
  const std::lock_guard lock(claims().mutex);
  const auto entry = claims().by_allocation.find(allocation);
  if (entry != claims().by_allocation.end()) claim = entry->second.lock();
  if (claim) claim->memory = memory;
}

}  // namespace foothill
