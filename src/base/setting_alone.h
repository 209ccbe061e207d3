#pragma once

#include <cstdlib>
#include <string_view>

#include "base/error.h"
#include "base/settings.h"

namespace foothill {

// What one variable of the environment says, however bad the others are. A bad value of its own
// counts as none, and is left for settings() to report.
inline Settings setting_alone(std::string_view variable) {
  try {
    return parse_settings(
        [&](const char* name) { return name == variable ? std::getenv(name) : nullptr; });
  } catch (const Error&) {
    return {};
  }
}

}  // namespace foothill
