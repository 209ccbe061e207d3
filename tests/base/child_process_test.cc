#include "base/child_process.h"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cerrno>

namespace foothill {
namespace {

TEST(ChildProcess, RunsAsItIsDescribed) {
  const ChildResult result = run_child({
      .program = "sh",
      .arguments = {"sh", "-c", "echo lost >&2; echo ${HOME-unset}; read line || exit 3"},
      .inherits_environment = false,
      .output = ChildOutput::kCaptured,
      .errors = ChildOutput::kDiscarded,
  });
  EXPECT_EQ(result.captured, "unset\n");
  EXPECT_EQ(WEXITSTATUS(result.status), 3);
}

TEST(ChildProcess, AMissingProgramIsNoSuccess) {
  const ChildResult result = run_child({.program = "/no/such/program", .arguments = {"program"}});
  // Under qemu the child can tell only by its status.
  EXPECT_TRUE(result.start_error == ENOENT || WEXITSTATUS(result.status) == 127);
}

}  // namespace
}  // namespace foothill
