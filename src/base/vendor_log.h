// The vendor's two variables, which decide what the logs of programs and operators show.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "acl/acl_log.h"

namespace foothill {

inline bool is_log_printed(int level) {
  const auto number = [](const char* name, long otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? std::strtol(value, nullptr, 10) : otherwise;
  };
  return number("ASCEND_SLOG_PRINT_TO_STDOUT", 0) == 1 &&
         level >= number("ASCEND_GLOBAL_LOG_LEVEL", ACL_ERROR);
}

inline const char* log_level_name(int level) {
  constexpr const char* kNames[] = {"DEBUG", "INFO", "WARNING", "ERROR"};
  return kNames[std::clamp<int>(level, ACL_DEBUG, ACL_ERROR)];
}

}  // namespace foothill
