#include "runtime/burst.h"

#include "base/parallel.h"
#include "base/plain_team.h"
#include "base/thread_id.h"
#include "runtime/context.h"
#include "support/session.h"

namespace foothill::test {
namespace {

Burst after_gaps_of(std::chrono::nanoseconds gap) {
  Burst burst;
  for (int i = 0; i < 50; ++i) burst.note_gap(gap);
  return burst;
}

TEST(Burst, BeginsAfterEnoughLaunchesAndIsForgottenAfterManyShortRuns) {
  Burst burst = after_gaps_of(2 * Burst::kLeastGap);
  for (int i = 1; i < Burst::kLeastLaunches; ++i) burst.note_launch(2);
  burst.note_wait();
  for (int i = 1; i < Burst::kLeastLaunches; ++i) burst.note_launch(2);
  EXPECT_FALSE(burst.is_recent());
  burst.note_launch(2);
  EXPECT_TRUE(burst.overlaps());
  for (int i = 0; i < 1000; ++i) burst.note_wait();
  EXPECT_FALSE(burst.overlaps());
  for (int i = 1; i < Burst::kWaitsToForget; ++i) {
    EXPECT_TRUE(burst.is_recent());
    burst.note_launch(2);
    burst.note_wait();
  }
  EXPECT_FALSE(burst.is_recent());
}

TEST(Burst, OverlappingNeedsASecondThreadAndAProgramThatTakesItsTime) {
  Burst alone = after_gaps_of(2 * Burst::kLeastGap);
  Burst hurried = after_gaps_of(Burst::kLeastGap / 2);
  hurried.note_gap(std::chrono::seconds(1));
  for (int i = 0; i < 100; ++i) {
    alone.note_launch(1);
    hurried.note_launch(2);
  }
  EXPECT_FALSE(alone.overlaps() || alone.is_recent());
  EXPECT_TRUE(hurried.is_recent());
  EXPECT_FALSE(hurried.overlaps() || hurried.hands_over());
}

class Bursts : public Session {
 protected:
  void SetUp() override {
    Session::SetUp();
    restart_with({{"FOOTHILL_THREADS", "3"}});
  }

  // By default, it would run inside its launch were it not for a burst.
  void launch(const std::function<void()>& action, double nanoseconds = 50'000) {
    std::this_thread::sleep_for(3 * Burst::kLeastGap);
    auto plan = std::make_shared<Plan>();
    plan->work = {.nanoseconds = nanoseconds, .run = [=](const Task&) { action(); }};
    stream_of(stream)->launch({plan, [](int) { return nullptr; }});
  }

  void begin_burst() {
    for (int i = 0; i < 2 * Burst::kLeastLaunches; ++i) launch([] {});
  }
};

TEST_F(Bursts, ATaskRunsOnThePlainTeamWhileTheProgramGoesOn) {
  begin_burst();
  std::atomic<bool> has_gone_on = false;
  std::atomic<bool> has_finished = false;
  launch([&] {
    EXPECT_NE(PlainTeamScope::current(), nullptr);
    EXPECT_EQ(thread_count(), 3);
    has_finished = eventually([&] { return has_gone_on.load(); });
  });
  has_gone_on = true;
  EXPECT_TRUE(eventually([&] { return has_finished.load(); }));
  EXPECT_OK(aclrtSynchronizeStream(stream));
}

TEST_F(Bursts, TasksKeepTheirOrderWhoeverRunsThemAndAllAreDestroyed) {
  std::vector<uint64_t> values(64);
  std::vector<uint64_t> expected = values;
  const auto witness = std::make_shared<int>();
  aclrtEvent event = new_event();
  for (uint64_t step = 0; step < 2 * Stream::kQueueLimit; ++step) {
    const double nanoseconds = step % 97 == 0 ? 1e7 : step % 3 == 0 ? 100 : 50'000;
    launch(
        [&values, step, nanoseconds, witness] {
          parallel_for(std::ssize(values), nanoseconds, [&](int64_t begin, int64_t end) {
            for (int64_t i = begin; i < end; ++i) values[i] = values[i] * 31 + step + i;
          });
          std::ranges::reverse(values);
        },
        nanoseconds);
    for (size_t i = 0; i < expected.size(); ++i) expected[i] = expected[i] * 31 + step + i;
    std::ranges::reverse(expected);
    if (step % 411 == 0) {
      EXPECT_OK(aclrtRecordEvent(event, stream));
      EXPECT_OK(aclrtSynchronizeEvent(event));
      ASSERT_EQ(values, expected);
    }
  }
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(values, expected);
  EXPECT_TRUE(eventually([&] { return witness.use_count() == 1; }));
}

// Otherwise its own stream would stand still for as long as that part takes.
TEST_F(Bursts, AWorkerTakesNoPartOfAnotherStreamsJob) {
  const std::shared_ptr<Stream> bystander = stream_of(stream);
  begin_burst();
  stream = new_stream();
  for (int round = 0; round < 20; ++round) {
    begin_burst();
    launch([&] {
      std::atomic<pid_t> its_worker = 0;
      bystander->launch_host_function(
          Task::of_action("a probe", [&] { its_worker = kernel_thread_id(); }));
      while (!bystander->query()) std::this_thread::yield();
      parallel_for(3, 1e9, [&](int64_t /*begin*/, int64_t /*end*/) {
        EXPECT_NE(kernel_thread_id(), its_worker);
        usleep(1000);
      });
    });
    EXPECT_OK(aclrtSynchronizeStream(stream));
  }
}

TEST_F(Bursts, AFailureIsReportedByTheNextSynchronization) {
  begin_burst();
  launch([] { fail(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, "in a burst"); });
  begin_burst();
  EXPECT_TRUE(
      refused(aclrtSynchronizeStream(stream), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, {"in a burst"}));
}

}  // namespace
}  // namespace foothill::test
