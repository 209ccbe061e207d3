#include "check/handle_history.h"

#include <vector>

#include "check/observers.h"

namespace foothill::check {
namespace {

constexpr size_t kMostEnded = 16384;

struct HandleHistory : Observer {
  void on_new_handle(const void* handle, const char* noun, bool is_clients) override {
    const CallSite* site = current_call_site();
    const std::lock_guard lock(checks_mutex());
    live.try_emplace(handle, HandleRecord{noun, is_clients, site}).first->second.is_clients =
        is_clients;
  }

  void on_end_handle(const void* handle) override {
    const CallSite* site = current_call_site();
    const std::lock_guard lock(checks_mutex());
    const auto entry = live.extract(handle);
    if (!entry) return;
    entry.mapped().ended_at = site;
    ended[ended_count++ % kMostEnded] = {handle, entry.mapped()};
  }

  std::unordered_map<const void*, HandleRecord> live;
  // This is no std::array, because g++ takes a minute to compile the initialiser of one so large.
  using Ended = std::vector<std::pair<const void*, HandleRecord>>;
  Ended ended = Ended(kMostEnded);
  size_t ended_count = 0;
};

HandleHistory& history() {
  static HandleHistory& instance = *new HandleHistory;
  return instance;
}

}  // namespace

Observer& handle_history() { return history(); }

std::unordered_map<const void*, HandleRecord>& live_handles() { return history().live; }

std::optional<HandleRecord> history_of(const void* handle) {
  if (history().live.contains(handle)) return history().live[handle];
  for (const auto& [ended, record] : history().ended) {
    if (ended == handle && ended != nullptr) return record;
  }
  return std::nullopt;
}

}  // namespace foothill::check
