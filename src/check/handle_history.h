// Where each live handle was made, and where the latest ones ended. Use it under checks_mutex().
#pragma once

#include <optional>
#include <unordered_map>

#include "base/call_site.h"

namespace foothill::check {

struct HandleRecord {
  const char* noun = "";
  bool is_clients = false;
  const CallSite* made_at = nullptr;
  const CallSite* ended_at = nullptr;
};

std::unordered_map<const void*, HandleRecord>& live_handles();

// Live or ended. Nothing if it ended long ago.
std::optional<HandleRecord> history_of(const void* handle);

}  // namespace foothill::check
