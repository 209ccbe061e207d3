// Each target takes any bytes. It must end, and only a bug may make it abort.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>

namespace foothill::test {

using FuzzTarget = void (*)(std::string_view input);

// By the name of its folder in inputs/.
inline std::map<std::string, FuzzTarget>& fuzz_targets() {
  static std::map<std::string, FuzzTarget> targets;
  return targets;
}

inline bool add_fuzz_target(const char* name, FuzzTarget target) {
  return fuzz_targets().emplace(name, target).second;
}

inline void insist(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "It does not hold that %s\n", what);
  std::abort();
}

}  // namespace foothill::test
