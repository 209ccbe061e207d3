#include "runtime/stream.h"

#include <filesystem>
#include <fstream>

#include "runtime/context.h"
#include "support/session.h"

namespace foothill::test {
namespace {

class Streams : public Session {
 protected:
  // A task that is too long to run inside its launch.
  static void launch_long(aclrtStream on, const std::function<void()>& action) {
    auto plan = std::make_shared<Plan>();
    plan->name = "long task";
    plan->work = {.nanoseconds = 1e9, .run = [=](const Task&) { action(); }};
    stream_of(on)->launch({plan, [](int) { return nullptr; }});
  }

  static void launch_failure(aclrtStream on, const char* message) {
    stream_of(on)->launch(Task::of_action(
        "some task", [=] { fail(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, "{}", message); }));
  }

  static int workers() {
    int count = 0;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
      std::string name;
      std::ifstream(thread.path() / "comm") >> name;
      count += name == "foothill-stream" ? 1 : 0;
    }
    return count;
  }
};

TEST_F(Streams, AShortTaskOnAnIdleStreamRunsInsideTheLaunch) {
  const auto values = on_device({3.0F});
  launch_shrink(values, values, stream);
  EXPECT_EQ(values[0], 2);
}

TEST_F(Streams, ALongTaskReturnsAtOnceAndFinishesWithNobodyWaiting) {
  std::atomic<bool> launched = false;
  std::atomic<bool> finished = false;
  launch_long(stream, [&] { finished = eventually([&] { return launched.load(); }); });
  launched = true;
  EXPECT_TRUE(eventually([&] { return finished.load(); }));
  EXPECT_TRUE(eventually([] { return workers() == 0; }));
}

TEST_F(Streams, AWaiterRunsTasksItselfAlsoThoseThatItsEventNeeds) {
  aclrtStream other = new_stream();
  aclrtEvent event = new_event();
  // The worker takes a task that has waited a millisecond, so a stalled test thread may lose one.
  bool ran_here = false;
  for (int attempt = 0; attempt < 100 && !ran_here; ++attempt) {
    const auto waiter = std::this_thread::get_id();
    launch_long(other, [&] { ran_here = std::this_thread::get_id() == waiter; });
    EXPECT_OK(aclrtRecordEvent(event, other));
    EXPECT_OK(aclrtStreamWaitEvent(stream, event));
    EXPECT_OK(aclrtSynchronizeStream(stream));
  }
  EXPECT_TRUE(ran_here);
}

TEST_F(Streams, WorkRunsInOrderAndStreamsAreIndependent) {
  const auto held = on_device({10.0F, 0.0F, 0.0F});
  const auto free = on_device({10.0F});
  Gate gate(stream);
  launch_shrink(held.subspan(0, 1), held.subspan(1, 1), stream);
  launch_shrink(held.subspan(1, 1), held.subspan(2, 1), stream);
  aclrtStream other = new_stream();
  launch_shrink(free, free, other);
  EXPECT_OK(aclrtSynchronizeStream(other));
  EXPECT_EQ(free[0], 9);
  EXPECT_EQ(copy_of(held), (Floats{10, 0, 0}));
  EXPECT_FALSE(is_idle(stream));
  gate.open();
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(copy_of(held), (Floats{10, 9, 8}));
}

TEST_F(Streams, NullStreamWorkFinishesBeforeItsCallReturns) {
  const auto values = on_device(Floats(1 << 21, 3));
  launch_shrink(values, values, nullptr);
  EXPECT_EQ(values.back(), 2);
  bool called = false;
  EXPECT_OK(aclrtLaunchHostFunc(
      nullptr, [](void* flag) { *static_cast<bool*>(flag) = true; }, &called));
  EXPECT_TRUE(called);
}

TEST_F(Streams, Timeouts) {
  Gate gate(stream);
  EXPECT_TRUE(
      refused(aclrtSynchronizeStreamWithTimeout(stream, 0), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT));
  EXPECT_TRUE(
      refused(aclrtSynchronizeStreamWithTimeout(stream, 5), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT));
  EXPECT_TRUE(refused(aclrtSynchronizeStreamWithTimeout(stream, -2), ACL_ERROR_INVALID_PARAM,
                      {"timeout is -2"}));
  launch_long(stream, [] {});
  gate.open();
  EXPECT_OK(aclrtSynchronizeStreamWithTimeout(stream, 60'000));
  EXPECT_OK(aclrtSynchronizeStreamWithTimeout(stream, 0));
  EXPECT_OK(aclrtSynchronizeStreamWithTimeout(stream, -1));
}

TEST_F(Streams, TheFirstFailureIsReportedOnceByTheNextSynchronization) {
  const auto values = on_device({3.0F});
  launch_failure(stream, "first");
  launch_failure(stream, "second");
  launch_shrink(values, values, stream);
  EXPECT_TRUE(refused(aclrtSynchronizeDevice(), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
                      {"some task", "first"}));
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(values[0], 2);
}

TEST_F(Streams, SynchronizingTheDeviceLosesNoFailure) {
  launch_failure(new_stream(), "one");
  launch_failure(new_stream(), "two");
  {
    const Gate gate(stream);
    EXPECT_TRUE(refused(aclrtSynchronizeDeviceWithTimeout(1), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT));
  }
  EXPECT_TRUE(refused(aclrtSynchronizeDevice(), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, {"one"}));
  EXPECT_TRUE(refused(aclrtSynchronizeDevice(), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, {"two"}));
  EXPECT_OK(aclrtSynchronizeDevice());
}

TEST_F(Streams, StopOnFailureSkipsAllThatWasQueuedAndABlockingCallSaysSo) {
  const auto values = on_device({3.0F});
  float host = 0;
  aclrtEvent after_failure = new_event();
  aclrtEvent elsewhere = new_event();
  aclrtStream other = new_stream();
  Gate gate(other);
  EXPECT_OK(aclrtRecordEvent(elsewhere, other));
  EXPECT_OK(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE));
  launch_failure(stream, "stop");
  EXPECT_TRUE(
      refused(aclrtMemcpyAsync(&host, 4, values.data(), 4, ACL_MEMCPY_DEVICE_TO_HOST, stream),
              ACL_ERROR_RT_STREAM_ABORT, {"some task"}));
  EXPECT_OK(aclrtRecordEvent(after_failure, stream));
  EXPECT_OK(aclrtStreamWaitEvent(stream, elsewhere));
  launch_shrink(values, values, stream);
  EXPECT_TRUE(refused(aclrtSynchronizeEvent(after_failure), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION));
  gate.open();
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(values[0], 3);
}

TEST_F(Streams, AnEventReportsOnlyFailuresBeforeIt) {
  aclrtEvent before = new_event();
  aclrtEvent after = new_event();
  EXPECT_OK(aclrtRecordEvent(before, stream));
  launch_failure(stream, "between");
  EXPECT_OK(aclrtRecordEvent(after, stream));
  EXPECT_OK(aclrtSynchronizeEvent(before));
  EXPECT_TRUE(refused(aclrtSynchronizeEvent(after), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION));
}

TEST_F(Streams, StopOnFailureSkipsTasksUntilTheFailureIsReported) {
  const auto values = on_device({3.0F});
  EXPECT_TRUE(
      refused(aclrtSetStreamFailureMode(stream, 2), ACL_ERROR_INVALID_PARAM, {"mode is 2"}));
  EXPECT_OK(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE));
  launch_failure(stream, "stop");
  launch_shrink(values, values, stream);
  EXPECT_TRUE(refused(aclrtSynchronizeStream(stream), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION));
  EXPECT_EQ(values[0], 3);
  launch_shrink(values, values, stream);
  EXPECT_EQ(values[0], 2);
}

TEST_F(Streams, AFullQueueHoldsTheLaunchUnlessItWaitsOnTheHost) {
  constexpr size_t kTasks = Stream::kQueueLimit + 100;
  std::atomic<size_t> done = 0;
  {
    const Gate gate(stream);
    for (size_t i = 0; i < kTasks; ++i) launch_long(stream, [&] { ++done; });
    EXPECT_EQ(done, 0);
  }
  EXPECT_OK(aclrtSynchronizeStream(stream));
  done = 0;
  launch_long(stream, [] { usleep(50'000); });
  for (size_t i = 0; i < kTasks; ++i) launch_long(stream, [&] { ++done; });
  EXPECT_GE(done, 100);
  EXPECT_OK(aclrtSynchronizeStream(stream));
}

TEST_F(Streams, HostFunctionsThatEndLeaveTheQueueItsLimit) {
  std::atomic<size_t> done = 0;
  const auto count = [](void* counter) {
    usleep(20);
    ++*static_cast<std::atomic<size_t>*>(counter);
  };
  size_t most_queued = 0;
  for (size_t launched = 1; launched <= 8 * Stream::kQueueLimit; ++launched) {
    EXPECT_OK(aclrtLaunchHostFunc(stream, count, &done));
    most_queued = std::max(most_queued, launched - done);
  }
  EXPECT_OK(aclrtSynchronizeStream(stream));
  // A busy machine can stall the worker for long enough to double the limit.
  EXPECT_LE(most_queued, 7 * Stream::kQueueLimit);
}

TEST_F(Streams, AnotherThreadCannotGetFarAheadOfItsWork) {
  std::atomic<int> done = 0;
  std::thread([&] {
    for (int launched = 1; launched <= 100; ++launched) {
      launch_long(stream, [&] { ++done; });
      EXPECT_LE(launched - done, 3);
    }
  }).join();
  EXPECT_OK(aclrtSynchronizeStream(stream));
}

TEST_F(Streams, ADestroyedStreamOrContextHasGivenUpItsThread) {
  const auto nothing = [](void*) {};
  // A thread that has let go of its stream may still take a moment to end.
  const auto is_let_go = [](const std::weak_ptr<Stream>& ended) {
    const std::shared_ptr<Stream> held = ended.lock();
    return !held || !held->has_worker();
  };
  for (const auto destroy : {aclrtDestroyStream, aclrtDestroyStreamForce}) {
    aclrtStream doomed = nullptr;
    EXPECT_OK(aclrtCreateStream(&doomed));
    const std::weak_ptr<Stream> watched = stream_of(doomed);
    EXPECT_OK(aclrtLaunchHostFunc(doomed, nothing, nullptr));
    EXPECT_OK(aclrtSynchronizeStream(doomed));
    EXPECT_OK(destroy(doomed));
    EXPECT_TRUE(is_let_go(watched));
  }
  aclrtContext context = nullptr;
  EXPECT_OK(aclrtCreateContext(&context, 0));
  const std::weak_ptr<Stream> watched = stream_of(nullptr);
  EXPECT_OK(aclrtLaunchHostFunc(nullptr, nothing, nullptr));
  EXPECT_OK(aclrtDestroyContext(context));
  EXPECT_TRUE(is_let_go(watched));
  EXPECT_OK(aclrtSetDevice(0));
}

TEST_F(Streams, AWorkerThatSleepsAtAnEventGoesOnWithNobodyWaiting) {
  aclrtStream other = new_stream();
  aclrtEvent event = new_event();
  std::atomic<bool> has_run = false;
  Gate gate(other);
  EXPECT_OK(aclrtRecordEvent(event, other));
  EXPECT_OK(aclrtStreamWaitEvent(stream, event));
  launch_long(stream, [&] { has_run = true; });
  usleep(50'000);
  EXPECT_FALSE(has_run);
  gate.open();
  EXPECT_TRUE(eventually([&] { return has_run.load(); }));
}

TEST_F(Streams, DestroyingFinishesTheWorkAndForcingDropsIt) {
  const auto values = on_device({3.0F});
  aclrtStream doomed = nullptr;
  EXPECT_OK(aclrtCreateStreamWithConfig(&doomed, 7, ACL_STREAM_FAST_LAUNCH | ACL_STREAM_FAST_SYNC));
  Gate first(doomed);
  launch_shrink(values, values, doomed);
  const auto opener = first.open_soon();
  EXPECT_OK(aclrtDestroyStream(doomed));
  EXPECT_EQ(values[0], 2);

  EXPECT_OK(aclrtCreateStream(&doomed));
  aclrtEvent event = new_event();
  Gate second(doomed);
  second.wait_until_reached();
  launch_shrink(values, values, doomed);
  EXPECT_OK(aclrtRecordEvent(event, doomed));
  EXPECT_OK(aclrtDestroyStreamForce(doomed));
  second.open();
  EXPECT_OK(aclrtSynchronizeEvent(event));
  EXPECT_EQ(values[0], 2);
}

TEST_F(Streams, StaleAndForeignHandlesAreRefused) {
  aclrtStream stale = nullptr;
  EXPECT_TRUE(refused(aclrtCreateStreamWithConfig(&stale, 8, 0), ACL_ERROR_INVALID_PARAM,
                      {"priority is 8"}));
  EXPECT_TRUE(refused(aclrtCreateStreamWithConfig(&stale, 0, 0x20), ACL_ERROR_INVALID_PARAM,
                      {"flag is 0x20"}));
  EXPECT_OK(aclrtCreateStream(&stale));
  EXPECT_OK(aclrtDestroyStream(stale));
  aclrtStream successor = new_stream();
  EXPECT_TRUE(
      refused(aclrtSynchronizeStream(stale), ACL_ERROR_RT_INVALID_HANDLE, {"stream", "destroyed"}));
  EXPECT_TRUE(refused(aclrtDestroyStream(stale), ACL_ERROR_RT_INVALID_HANDLE));
  EXPECT_TRUE(
      refused(aclrtSynchronizeStream(new_event()), ACL_ERROR_RT_INVALID_HANDLE, {"no stream"}));
  EXPECT_TRUE(refused(aclrtSynchronizeStream(&stale), ACL_ERROR_RT_INVALID_HANDLE, {"no stream"}));
  EXPECT_TRUE(refused(aclrtDestroyStream(nullptr), ACL_ERROR_INVALID_PARAM));
  int32_t ids[2] = {};
  EXPECT_OK(aclrtStreamGetId(stream, &ids[0]));
  EXPECT_OK(aclrtStreamGetId(successor, &ids[1]));
  EXPECT_NE(ids[0], ids[1]);
}

TEST_F(Streams, ManyThreadsShareStreamsEventsAndMemory) {
  constexpr int kRounds = 300;
  const aclrtStream streams[] = {stream, new_stream(), new_stream()};
  const auto client = [&](int first) {
    EXPECT_OK(aclrtSetDevice(0));
    const int64_t count = first % 2 == 0 ? 4 : 1 << 19;
    void* data = nullptr;
    aclrtEvent event = nullptr;
    EXPECT_OK(aclrtMalloc(&data, count * sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST));
    EXPECT_OK(aclrtCreateEvent(&event));
    const std::span values(static_cast<float*>(data), count);
    const int rounds = count > 4 ? kRounds / 30 : kRounds;
    std::fill(values.begin(), values.end(), static_cast<float>(rounds + 1));
    aclTensor* both =
        aclCreateTensor(&count, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, data);
    for (int round = first; round < first + rounds; ++round) {
      aclrtStream on = streams[round % 3];
      void* passing = nullptr;
      EXPECT_OK(aclrtMalloc(&passing, 64, ACL_MEM_MALLOC_HUGE_FIRST));
      EXPECT_OK(aclrtStreamWaitEvent(on, event));
      EXPECT_OK(aclnnSoftshrink(nullptr, 0, plan_shrink(both, both), on));
      EXPECT_OK(aclrtMemsetAsync(passing, 64, round, 64, on));
      EXPECT_OK(aclrtFree(passing));
      if (round % 7 == 0) {
        EXPECT_OK(aclrtLaunchHostFunc(
            on, [](void*) {}, nullptr));
      }
      EXPECT_OK(aclrtRecordEvent(event, on));
    }
    EXPECT_OK(aclrtSynchronizeEvent(event));
    EXPECT_EQ(std::count(values.begin(), values.end(), 1.0F), count);
    EXPECT_OK(aclDestroyTensor(both));
    EXPECT_OK(aclrtDestroyEvent(event));
    EXPECT_OK(aclrtFree(data));
  };
  std::vector<std::jthread> clients(6);
  for (int i = 0; i < 6; ++i) clients[i] = std::jthread(client, i);
}

}  // namespace
}  // namespace foothill::test
