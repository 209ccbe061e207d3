// Each target takes any bytes. It must end, and only a bug may make it abort.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>

namespace foothill::test {

struct FuzzTarget {
  void (*run)(std::string_view input);
  // Null leaves it to libFuzzer, which changes bytes.
  std::string (*mutate)(std::string_view input, unsigned seed);
};

// By the name of its folder in inputs/.
inline std::map<std::string, FuzzTarget>& fuzz_targets() {
  static std::map<std::string, FuzzTarget> targets;
  return targets;
}

inline bool add_fuzz_target(const char* name, decltype(FuzzTarget::run) run,
                            decltype(FuzzTarget::mutate) mutate = nullptr) {
  return fuzz_targets().emplace(name, FuzzTarget{run, mutate}).second;
}

inline void insist(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "It does not hold that %s\n", what);
  std::abort();
}

}  // namespace foothill::test
