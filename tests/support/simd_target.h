#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include "foothill/foothill.h"

namespace foothill::test {

// Skips a program's tests when FOOTHILL_SIMD names a target that cannot run here, so that they are
// not counted as that target's.
class RequestedSimdTarget : public testing::Environment {
  void SetUp() override {
    const char* wanted = std::getenv("FOOTHILL_SIMD");
    const char* used = nullptr;
    ASSERT_EQ(foothillGetSimdName(&used), ACL_SUCCESS);
    if (wanted != nullptr && std::string(wanted) != used) {
      GTEST_SKIP() << "This processor or build lacks the instruction set " << wanted;
    }
  }
};

inline const testing::Environment* const kRequestedSimdTarget =
    testing::AddGlobalTestEnvironment(new RequestedSimdTarget);

}  // namespace foothill::test
