// Text for messages. fmt's heavy half is compiled once, in text.cc.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/export.h"

namespace foothill {

FOOTHILL_API std::string format_text(fmt::string_view pattern, fmt::format_args args);

// The way to get at a checked pattern's text depends on fmt's version.
template <class Checked>
fmt::string_view unchecked(Checked pattern) {
#if FMT_VERSION >= 100000
  return pattern.get();
#else
  return pattern;
#endif
}

template <class... Args>
std::string text(fmt::format_string<Args...> pattern, Args&&... args) {
  return format_text(unchecked(pattern), fmt::make_format_args(args...));
}

// "a, b or c", where `last_separator` is " or ".
FOOTHILL_API std::string join(const std::vector<std::string>& items,
                              std::string_view last_separator = ", ");

// "[2, 3]"
FOOTHILL_API std::string list_text(std::span<const int64_t> values);

FOOTHILL_API std::string lower_case(std::string_view original);
FOOTHILL_API std::string_view trim(std::string_view original);

}  // namespace foothill
