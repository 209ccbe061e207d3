#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include "acl/acl.h"

namespace {

std::string log_with(const char* prints, const char* level) {
  setenv("ASCEND_SLOG_PRINT_TO_STDOUT", prints, 1);
  setenv("ASCEND_GLOBAL_LOG_LEVEL", level, 1);
  testing::internal::CaptureStdout();
  aclAppLog(ACL_DEBUG, "plan", "a.cpp", 1, "detail");
  aclAppLog(ACL_INFO, "plan", "a.cpp", 2, "%d cores", 40);
  aclAppLog(ACL_ERROR, nullptr, "a.cpp", 3, "no room");
  unsetenv("ASCEND_SLOG_PRINT_TO_STDOUT");
  unsetenv("ASCEND_GLOBAL_LOG_LEVEL");
  return testing::internal::GetCapturedStdout();
}

TEST(AppLog, PrintsOnRequestFromTheChosenLevel) {
  EXPECT_EQ(log_with("", "0"), "");
  EXPECT_EQ(log_with("1", ""), "[ERROR] ? a.cpp:3: no room\n");
  EXPECT_EQ(log_with("1", "1"), "[INFO] plan a.cpp:2: 40 cores\n[ERROR] ? a.cpp:3: no room\n");
}

}  // namespace
