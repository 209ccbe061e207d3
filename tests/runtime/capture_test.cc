#include <fstream>
#include <sstream>

#include "support/session.h"

namespace foothill::test {
namespace {

class Capturing : public Session {
 protected:
  void begin(aclmdlRICaptureMode mode = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL) {
    EXPECT_OK(aclmdlRICaptureBegin(stream, mode));
  }
  void end() { EXPECT_OK(aclmdlRICaptureEnd(stream, &graph)); }

  void replay() {
    EXPECT_OK(aclmdlRIExecuteAsync(graph, stream));
    EXPECT_OK(aclrtSynchronizeStream(stream));
  }

  static aclmdlRICaptureStatus status_of(aclrtStream which) {
    aclmdlRICaptureStatus status{};
    EXPECT_OK(aclmdlRICaptureGetInfo(which, &status, nullptr));
    return status;
  }

  void TearDown() override {
    if (graph != nullptr) {
      EXPECT_OK(aclmdlRIDestroy(graph));
    }
    Session::TearDown();
  }

  aclmdlRI graph = nullptr;
};

TEST_F(Capturing, RunsNothingAndEachReplayReadsItsAddressesAfresh) {
  const auto values = on_device({10.0F, 20.0F, 30.0F});
  int calls = 0;
  begin();
  EXPECT_EQ(status_of(stream), ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE);
  launch_shrink(values.first(2), values.last(2), stream);  // The input has to be copied aside.
  EXPECT_OK(aclrtLaunchHostFunc(
      stream, [](void* count) { ++*static_cast<int*>(count); }, &calls));
  end();
  EXPECT_EQ(status_of(stream), ACL_MODEL_RI_CAPTURE_STATUS_NONE);
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(copy_of(values), (Floats{10, 20, 30}));
  replay();
  EXPECT_EQ(copy_of(values), (Floats{10, 9, 19}));
  replay();
  EXPECT_EQ(copy_of(values), (Floats{10, 9, 8}));
  EXPECT_EQ(calls, 2);
}

TEST_F(Capturing, KeepsAPageableSourceAndFreedMemoryUntilItsLastLaunchIsOver) {
  const auto result = on_device({0.0F});
  void* between = nullptr;
  begin();
  EXPECT_OK(aclrtMalloc(&between, 4, ACL_MEM_MALLOC_HUGE_FIRST));
  EXPECT_OK(aclrtMemcpyAsync(between, 4, Floats{5}.data(), 4, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  launch_shrink({static_cast<float*>(between), 1}, result, stream);
  end();
  EXPECT_OK(aclrtFree(between));
  Gate gate(stream);
  EXPECT_OK(aclmdlRIExecuteAsync(graph, stream));
  EXPECT_OK(aclmdlRIDestroy(graph));
  EXPECT_TRUE(refused(aclmdlRIExecuteAsync(std::exchange(graph, nullptr), stream),
                      ACL_ERROR_RT_INVALID_HANDLE));
  const auto later = on_device({77.0F});
  gate.open();
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(result[0], 4);
  EXPECT_EQ(later[0], 77);
}

TEST_F(Capturing, OtherStreamsForkAndJoinByEvents) {
  const auto value = on_device({10.0F});
  aclrtStream side = new_stream();
  aclrtEvent event = new_event();
  for (const bool joins : {false, true}) {
    begin();
    EXPECT_OK(aclrtRecordEvent(event, stream));
    EXPECT_OK(aclrtStreamWaitEvent(side, event));
    EXPECT_TRUE(refused(aclrtSynchronizeEvent(event), ACL_ERROR_RT_EVENT_CAPTURED));
    launch_shrink(value, value, side);
    EXPECT_TRUE(refused(aclmdlRICaptureEnd(side, &graph), ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED));
    EXPECT_OK(aclrtRecordEvent(event, side));
    if (joins) {
      EXPECT_OK(aclrtStreamWaitEvent(stream, event));
      end();
    } else {
      EXPECT_TRUE(refused(aclmdlRICaptureEnd(stream, &graph), ACL_ERROR_RT_STREAM_UNJOINED));
    }
    EXPECT_EQ(status_of(side), ACL_MODEL_RI_CAPTURE_STATUS_NONE);
  }
  replay();
  EXPECT_EQ(value[0], 9);
}

TEST_F(Capturing, WhatCannotBeRecordedInvalidatesIt) {
  const auto value = on_device({1.0F});
  aclrtEvent outside = new_event();
  aclrtEvent external = nullptr;
  EXPECT_OK(aclrtCreateEventWithFlag(&external, ACL_EVENT_EXTERNAL));
  EXPECT_OK(aclrtRecordEvent(outside, stream));
  begin();
  end();
  float host = 0;
  const std::pair<int, std::function<int()>> calls[] = {
      {ACL_ERROR_RT_STREAM_CAPTURED, [&] { return aclrtSynchronizeStream(stream); }},
      {ACL_ERROR_RT_STREAM_CAPTURED, [&] { return aclmdlRIExecuteAsync(graph, stream); }},
      {ACL_ERROR_RT_STREAM_CAPTURED,
       [&] {
         return aclrtMemcpyAsync(&host, 4, value.data(), 4, ACL_MEMCPY_DEVICE_TO_HOST, stream);
       }},
      {ACL_ERROR_RT_CAPTURE_DEPENDENCY, [&] { return aclrtStreamWaitEvent(stream, outside); }},
      {ACL_ERROR_RT_FEATURE_NOT_SUPPORT, [&] { return aclrtStreamWaitEvent(stream, external); }}};
  for (const auto& [code, call] : calls) {
    begin();
    EXPECT_TRUE(refused(call(), code, {"is being captured"}));
    EXPECT_EQ(status_of(stream), ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED);
    aclmdlRI none = nullptr;
    EXPECT_TRUE(
        refused(aclmdlRICaptureEnd(stream, &none), ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED));
    EXPECT_OK(aclrtSynchronizeStream(stream));
  }
  EXPECT_OK(aclrtDestroyEvent(external));
}

TEST_F(Capturing, BeginningAndEndingFollowTheRules) {
  EXPECT_TRUE(refused(aclmdlRICaptureEnd(stream, &graph), ACL_ERROR_RT_STREAM_NOT_CAPTURED));
  EXPECT_TRUE(refused(aclmdlRICaptureBegin(nullptr, {}), ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT));
  EXPECT_TRUE(refused(aclmdlRICaptureBegin(stream, static_cast<aclmdlRICaptureMode>(3)),
                      ACL_ERROR_INVALID_PARAM));
  begin();
  EXPECT_TRUE(refused(aclmdlRICaptureBegin(stream, {}), ACL_ERROR_RT_STREAM_CAPTURED));
  std::jthread([&] {
    EXPECT_TRUE(
        refused(aclmdlRICaptureEnd(stream, &graph), ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD));
  }).join();
  aclmdlRICaptureStatus status{};
  EXPECT_OK(aclmdlRICaptureGetInfo(stream, &status, &graph));
  EXPECT_TRUE(refused(aclmdlRIExecuteAsync(graph, nullptr), ACL_ERROR_RT_MODEL_CAPTURED));
  end();
  EXPECT_OK(aclmdlRIDestroy(graph));
  begin(ACL_MODEL_RI_CAPTURE_MODE_RELAXED);
  std::jthread([&] { end(); }).join();

  aclmdlRICaptureMode mode = ACL_MODEL_RI_CAPTURE_MODE_RELAXED;
  EXPECT_OK(aclmdlRICaptureThreadExchangeMode(&mode));
  EXPECT_EQ(mode, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
  EXPECT_OK(aclmdlRICaptureThreadExchangeMode(&mode));
  EXPECT_EQ(mode, ACL_MODEL_RI_CAPTURE_MODE_RELAXED);
  EXPECT_OK(aclmdlRICaptureBegin(new_stream(), mode));  // Destroying the stream ends it.
}

TEST_F(Capturing, AGroupsTasksCanBeReplacedForLaterLaunches) {
  const auto bytes = on_device<uint8_t>({0, 0, 0});
  aclrtStream updater = new_stream();
  aclrtTaskGrp group = nullptr;
  begin();
  launch_fill(bytes, 1, stream);
  EXPECT_OK(aclmdlRICaptureTaskGrpBegin(stream));
  launch_fill(bytes.first(1), 2, stream);
  EXPECT_OK(aclmdlRICaptureTaskGrpEnd(stream, &group));
  end();
  EXPECT_OK(aclmdlRICaptureTaskUpdateBegin(updater, group));
  EXPECT_TRUE(
      refused(aclmdlRICaptureTaskUpdateEnd(updater), ACL_ERROR_INVALID_PARAM, {"the group has 1"}));

  Gate gate(stream);
  EXPECT_OK(aclmdlRIExecuteAsync(graph, stream));
  EXPECT_OK(aclmdlRICaptureTaskUpdateBegin(updater, group));
  launch_fill(bytes.last(1), 3, updater);
  EXPECT_OK(aclmdlRICaptureTaskUpdateEnd(updater));
  gate.open();
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(copy_of(bytes), (std::vector<uint8_t>{2, 1, 1}));
  replay();
  EXPECT_EQ(copy_of(bytes), (std::vector<uint8_t>{1, 1, 3}));
}

TEST_F(Capturing, AGraphCanBeListed) {
  const auto values = on_device({1.0F, 2.0F});
  begin();
  launch_shrink(values, values, stream);
  end();
  const char* expected =
      R"({"name": "aclnnSoftshrink", "operands": [{"name": "self", "dtype": "FLOAT", "shape": [2])";
  testing::internal::CaptureStdout();
  EXPECT_OK(aclmdlRIDebugPrint(graph));
  EXPECT_TRUE(testing::internal::GetCapturedStdout().starts_with(expected));
  const std::string path = testing::TempDir() + "graph" + std::to_string(getpid()) + ".json";
  EXPECT_OK(aclmdlRIDebugJsonPrint(graph, path.c_str(), 0));
  std::stringstream written;
  written << std::ifstream(path).rdbuf();
  EXPECT_TRUE(written.str().starts_with(std::string("[\n  ") + expected));
  unlink(path.c_str());
  EXPECT_TRUE(refused(aclmdlRIDebugJsonPrint(graph, "/no/such/file", 0), ACL_ERROR_INVALID_PARAM,
                      {"/no/such"}));
}

}  // namespace
}  // namespace foothill::test
