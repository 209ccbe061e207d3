#define FMT_HEADER_ONLY
#include "base/text.h"

#include <fmt/format.h>

namespace foothill {

std::string format_text(fmt::string_view pattern, fmt::format_args args) {
  return fmt::vformat(pattern, args);
}

std::string join(const std::vector<std::string>& items, std::string_view last_separator) {
  std::string joined;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0) joined += i + 1 == items.size() ? last_separator : ", ";
    joined += items[i];
  }
  return joined;
}

std::string list_text(std::span<const int64_t> values) {
  std::vector<std::string> items;
  for (const int64_t value : values) items.push_back(std::to_string(value));
  return "[" + join(items) + "]";
}

std::string lower_case(std::string_view original) {
  std::string lowered(original);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lowered;
}

std::string_view trim(std::string_view original) {
  constexpr std::string_view kSpaces = " \t\r\n";
  const size_t first = original.find_first_not_of(kSpaces);
  if (first == std::string_view::npos) return {};
  return original.substr(first, original.find_last_not_of(kSpaces) - first + 1);
}

}  // namespace foothill
