#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "base/error.h"

namespace foothill {

using Clock = std::chrono::steady_clock;
using Deadline = std::optional<Clock::time_point>;

// For a client's `timeout` in milliseconds, where -1 is no limit.
inline Deadline deadline_after(int32_t timeout) {
  if (timeout < -1) refuse("timeout is {}, but must be -1 (no limit) or milliseconds", timeout);
  if (timeout == -1) return std::nullopt;
  return Clock::now() + std::chrono::milliseconds(timeout);
}

}  // namespace foothill
