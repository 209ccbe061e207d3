#include <pthread.h>

#include "support/session.h"

namespace foothill::test {
namespace {

using Callbacks = Session;

void note_thread(void* place) { *static_cast<pthread_t*>(place) = pthread_self(); }

TEST_F(Callbacks, AHostFunctionRunsOnAThreadOfTheRuntime) {
  pthread_t thread = pthread_self();
  EXPECT_OK(aclrtLaunchHostFunc(stream, note_thread, &thread));
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_NE(thread, pthread_self());
  EXPECT_TRUE(refused(aclrtLaunchHostFunc(stream, nullptr, nullptr), ACL_ERROR_INVALID_PARAM,
                      {"fn is null"}));
}

TEST_F(Callbacks, AHostFunctionThatWaitsForItsOwnStreamIsRefused) {
  const auto wait_for_self = [](void* own) {
    EXPECT_TRUE(
        refused(aclrtSynchronizeStream(own), ACL_ERROR_RT_STREAM_NOT_COMPLETE, {"never end"}));
  };
  EXPECT_OK(aclrtLaunchHostFunc(stream, wait_for_self, stream));
  EXPECT_OK(aclrtSynchronizeStream(stream));
}

TEST_F(Callbacks, AnExceptionFromAHostFunctionIsAFailure) {
  EXPECT_OK(aclrtLaunchHostFunc(
      stream, [](void*) { throw std::runtime_error("oops"); }, nullptr));
  EXPECT_TRUE(refused(aclrtSynchronizeStream(stream), ACL_ERROR_INTERNAL_ERROR, {"oops"}));
}

TEST_F(Callbacks, RunOnTheSubscribedThreadWhichMayStartFirst) {
  std::jthread server([](const std::stop_token& stop) {
    while (!stop.stop_requested()) aclrtProcessReport(5);
  });
  pthread_t thread{};
  EXPECT_OK(aclrtSubscribeReport(server.native_handle(), stream));
  EXPECT_OK(aclrtLaunchCallback(note_thread, &thread, ACL_CALLBACK_BLOCK, stream));
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(thread, server.native_handle());
  EXPECT_OK(aclrtUnSubscribeReport(server.native_handle(), stream));
}

TEST_F(Callbacks, OnlyABlockingOneHoldsTheStream) {
  pthread_t thread{};
  EXPECT_OK(aclrtSubscribeReport(pthread_self(), stream));
  EXPECT_OK(aclrtLaunchCallback(note_thread, &thread, ACL_CALLBACK_NO_BLOCK, stream));
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(thread, pthread_t{});
  EXPECT_OK(aclrtProcessReport(-1));
  EXPECT_EQ(thread, pthread_self());

  EXPECT_OK(aclrtLaunchCallback(note_thread, &thread, ACL_CALLBACK_BLOCK, stream));
  EXPECT_FALSE(is_idle(stream));
  EXPECT_TRUE(
      refused(aclrtSynchronizeStream(stream), ACL_ERROR_RT_STREAM_NOT_COMPLETE, {"callback"}));
  EXPECT_OK(aclrtProcessReport(-1));
  EXPECT_OK(aclrtSynchronizeStream(stream));
}

TEST_F(Callbacks, ComeInStreamOrder) {
  pthread_t thread{};
  EXPECT_OK(aclrtSubscribeReport(pthread_self(), stream));
  Gate gate(stream);
  EXPECT_OK(aclrtLaunchCallback(note_thread, &thread, ACL_CALLBACK_NO_BLOCK, stream));
  EXPECT_TRUE(refused(aclrtProcessReport(5), ACL_ERROR_RT_REPORT_TIMEOUT));
  gate.open();
  EXPECT_OK(aclrtProcessReport(-1));
}

TEST_F(Callbacks, UnsubscribingReleasesTheStreamAndSaysWhatWasDropped) {
  pthread_t thread{};
  EXPECT_OK(aclrtSubscribeReport(pthread_self(), stream));
  EXPECT_OK(aclrtLaunchCallback(note_thread, &thread, ACL_CALLBACK_BLOCK, stream));
  testing::internal::CaptureStderr();
  EXPECT_OK(aclrtUnSubscribeReport(pthread_self(), stream));
  EXPECT_NE(testing::internal::GetCapturedStderr().find("never ran"), std::string::npos);
  EXPECT_OK(aclrtSynchronizeStream(stream));
}

TEST_F(Callbacks, ThoseAlreadyHandedOverOutliveTheSubscription) {
  pthread_t thread{};
  EXPECT_OK(aclrtSubscribeReport(pthread_self(), stream));
  EXPECT_OK(aclrtLaunchCallback(note_thread, &thread, ACL_CALLBACK_NO_BLOCK, stream));
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_OK(aclrtUnSubscribeReport(pthread_self(), stream));
  EXPECT_OK(aclrtProcessReport(0));
  EXPECT_EQ(thread, pthread_self());
}

TEST_F(Callbacks, UnsubscribingEndsAWaitWithNoLimit) {
  std::atomic<aclError> status = 0;
  std::jthread server([&] { status = aclrtProcessReport(-1); });
  EXPECT_TRUE(eventually([&] {
    EXPECT_OK(aclrtSubscribeReport(server.native_handle(), stream));
    usleep(1000);
    EXPECT_OK(aclrtUnSubscribeReport(server.native_handle(), stream));
    return status == ACL_ERROR_RT_THREAD_SUBSCRIBE;
  }));
}

TEST_F(Callbacks, ALaunchRefusedForWaitingOnOneNeverRunsAndCanBeTriedAgain) {
  const auto values = on_device({3.0F});
  pthread_t thread{};
  aclOpExecutor* executor = plan_shrink(tensor(values), tensor(values));
  EXPECT_OK(aclrtSubscribeReport(pthread_self(), nullptr));
  EXPECT_OK(aclrtLaunchCallback(note_thread, &thread, ACL_CALLBACK_BLOCK, nullptr));
  EXPECT_TRUE(refused(aclnnSoftshrink(nullptr, 0, executor, nullptr), ACLNN_ERR_RUNTIME_ERROR,
                      {"never end"}));
  EXPECT_OK(aclrtProcessReport(-1));
  EXPECT_OK(aclnnSoftshrink(nullptr, 0, executor, nullptr));
  EXPECT_EQ(values[0], 2);
  EXPECT_OK(aclrtUnSubscribeReport(pthread_self(), nullptr));
}

TEST_F(Callbacks, MistakesAreRefused) {
  EXPECT_TRUE(refused(aclrtLaunchCallback(note_thread, nullptr, ACL_CALLBACK_BLOCK, stream),
                      ACL_ERROR_RT_STREAM_NO_CB_REG));
  EXPECT_TRUE(refused(aclrtProcessReport(0), ACL_ERROR_RT_THREAD_SUBSCRIBE));
  EXPECT_TRUE(
      refused(aclrtUnSubscribeReport(pthread_self(), stream), ACL_ERROR_RT_THREAD_SUBSCRIBE));
  EXPECT_OK(aclrtSubscribeReport(pthread_self(), stream));
  EXPECT_TRUE(refused(aclrtSubscribeReport(1, stream), ACL_ERROR_RT_STREAM_SUBSCRIBE));
  EXPECT_TRUE(refused(
      aclrtLaunchCallback(note_thread, nullptr, static_cast<aclrtCallbackBlockType>(2), stream),
      ACL_ERROR_INVALID_PARAM));
}

}  // namespace
}  // namespace foothill::test
