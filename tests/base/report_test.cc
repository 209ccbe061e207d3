#include "base/report.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace foothill {
namespace {

TEST(Report, Format) {
  EXPECT_EQ(report_text({Severity::kError, "some-kind", "it broke", {"here", "and here"}}),
            "foothill: error: it broke [some-kind]\n  here\n  and here\n");
}

TEST(Report, RepeatsAreFolded) {
  testing::internal::CaptureStderr();
  for (const char* message : {"a", "a", "b"}) print_report({Severity::kWarning, "each", message});
  for (const char* message : {"c", "d"}) print_first_of_kind({Severity::kWarning, "once", message});
  EXPECT_EQ(
      testing::internal::GetCapturedStderr(),
      "foothill: warning: a [each]\nfoothill: warning: b [each]\nfoothill: warning: c [once]\n");
}

void report_and_exit(Severity severity, int status) {
  print_report({severity, "kind", "message"});
  std::exit(status);
}

TEST(ReportDeathTest, OnlyAnErrorSpoilsTheExitStatus) {
  EXPECT_EXIT(report_and_exit(Severity::kWarning, 0), testing::ExitedWithCode(0), "warning");
  EXPECT_EXIT(report_and_exit(Severity::kError, 0), testing::ExitedWithCode(1), "error");
  EXPECT_EXIT(report_and_exit(Severity::kError, 7), testing::ExitedWithCode(7), "error");
}

}  // namespace
}  // namespace foothill
