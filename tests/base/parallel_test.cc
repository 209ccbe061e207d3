#include "base/parallel.h"

#include <sys/wait.h>

#include <mutex>
#include <set>

#include "base/plain_team.h"
#include "support/session.h"

namespace foothill::test {
namespace {

constexpr double kLong = 1e9;

class ParallelFor : public Session {
 protected:
  void SetUp() override {
    Session::SetUp();
    restart_with({{"FOOTHILL_THREADS", "3"}});
  }

  static size_t threads_used(int64_t count, double nanoseconds) {
    std::mutex mutex;
    std::set<std::thread::id> threads;
    std::vector<int> visits(count);
    parallel_for(count, nanoseconds, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) ++visits[i];
      const std::lock_guard lock(mutex);
      threads.insert(std::this_thread::get_id());
    });
    EXPECT_EQ(visits, std::vector<int>(count, 1));
    return threads.size();
  }
};

TEST_F(ParallelFor, UsesAsManyThreadsAsAreWorthIt) {
  EXPECT_EQ(threads_used(100, kLong), 3);
  EXPECT_EQ(threads_used(2, kLong), 2);
  EXPECT_EQ(threads_used(100, 10), 1);
  EXPECT_EQ(threads_used(0, kLong), 0);
}

TEST_F(ParallelFor, DoesNotNest) {
  parallel_for(3, kLong, [](int64_t, int64_t) { EXPECT_EQ(threads_used(100, kLong), 1); });
}

TEST_F(ParallelFor, AShortJobDoesNotWaitForALongOne) {
  std::atomic<bool> started = false;
  std::atomic<bool> short_job_done = false;
  const std::jthread long_job([&] {
    parallel_for(2, kLong, [&](int64_t, int64_t) {
      started = true;
      EXPECT_TRUE(eventually([&] { return short_job_done.load(); }));
    });
  });
  EXPECT_TRUE(eventually([&] { return started.load(); }));
  EXPECT_GE(threads_used(100, 30'000), 1);
  short_job_done = true;
}

TEST_F(ParallelFor, CarriesAnExceptionBack) {
  const auto fail_last = [](int64_t, int64_t end) {
    if (end == 3) throw std::bad_alloc();
  };
  EXPECT_THROW(parallel_for(3, kLong, fail_last), std::bad_alloc);
  EXPECT_EQ(threads_used(100, kLong), 3);
}

TEST_F(ParallelFor, AScopeOverridesTheSettingsWhileItLives) {
  {
    const ThreadCountScope five(5);
    EXPECT_EQ(threads_used(100, kLong), 5);
  }
  EXPECT_EQ(threads_used(100, kLong), 3);
}

// The number of ranges that a job is cut into.
int parts_of_a_job() {
  std::atomic<int> parts = 0;
  std::vector<int> visits(100);
  parallel_for(std::ssize(visits), kLong, [&](int64_t begin, int64_t end) {
    ++parts;
    for (int64_t i = begin; i < end; ++i) ++visits[i];
  });
  EXPECT_EQ(visits, std::vector<int>(100, 1));
  return parts;
}

TEST_F(ParallelFor, ThePlainTeamLeavesACoreUnlessItsThreadIsAGuest) {
  GuestRoom room;
  {
    const PlainTeamScope all_cores(room, false);
    EXPECT_EQ(parts_of_a_job(), 3);
  }
  const PlainTeamScope beside_program(room, true);
  EXPECT_EQ(parts_of_a_job(), 2);
  const PlainTeamGuest never_serves(room);
  EXPECT_EQ(parts_of_a_job(), 3);
}

TEST_F(ParallelFor, AGuestTakesItsPartOfEachJob) {
  GuestRoom room;
  const PlainTeamGuest guest(room);
  const std::jthread serving([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) guest.serve([] { return false; }, std::chrono::milliseconds(1));
  });
  const PlainTeamScope scope(room, true);
  for (int job = 0; job < 20; ++job) {
    std::atomic<bool> guest_has_come = false;
    parallel_for(3, kLong, [&](int64_t begin, int64_t /*end*/) {
      if (std::this_thread::get_id() == serving.get_id()) guest_has_come = true;
      if (begin == 0) eventually([&] { return guest_has_come.load(); });
    });
    EXPECT_TRUE(guest_has_come);
  }
  for (int job = 0; job < 500; ++job) EXPECT_EQ(parts_of_a_job(), 3);
}

// Sanitizers and qemu-user cannot start threads in the child of a process that has several.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
TEST_F(ParallelFor, WorksInAForkedChildAndSoDoStreams) {
  EXPECT_EQ(threads_used(100, kLong), 3);
  const Gate gate(stream);
  gate.wait_until_reached();
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const bool launched = aclrtLaunchHostFunc(
                              stream, [](void*) {}, nullptr) == 0;
    _exit(launched && aclrtSynchronizeStream(stream) == 0 && threads_used(100, kLong) == 3 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}
#endif

}  // namespace
}  // namespace foothill::test
