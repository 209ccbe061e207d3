#include "ops/builtin.h"

#include <algorithm>

#include "foothill/foothill.h"
#include "ops/families.h"

namespace foothill {
namespace {

std::string_view key_of(const OperatorSpec* spec) { return spec->name; }

}  // namespace

std::span<const OperatorSpec* const> builtin_operators() {
  static const auto& all = *[] {
    auto* specs = new std::vector<const OperatorSpec*>;
    for (const std::span<const BuiltinOperator> family : operators_by_family()) {
      for (const BuiltinOperator& member : family) specs->push_back(member.spec);
    }
    std::ranges::sort(*specs, {}, key_of);
    return specs;
  }();
  return all;
}

const OperatorSpec* find_builtin_operator(std::string_view name) {
  const std::span<const OperatorSpec* const> all = builtin_operators();
  const auto found = std::ranges::lower_bound(all, name, {}, key_of);
  return found != all.end() && (*found)->name == name ? *found : nullptr;
}

}  // namespace foothill

void* foothillGetBuiltinOperator(const char* name) {
  using namespace foothill;
  constexpr std::string_view kSuffix = "GetWorkspaceSize";
  std::string_view wanted = name != nullptr ? name : "";
  const bool is_phase_one = wanted.ends_with(kSuffix);
  if (is_phase_one) wanted.remove_suffix(kSuffix.size());
  for (const std::span<const BuiltinOperator> family : operators_by_family()) {
    for (const BuiltinOperator& member : family) {
      if (member.spec->name == wanted) return is_phase_one ? member.phase_one : member.phase_two;
    }
  }
  return nullptr;
}
