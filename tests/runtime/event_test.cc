#include "support/session.h"

namespace foothill::test {
namespace {

using Events = Session;

bool is_complete(aclrtEvent event) {
  aclrtEventRecordedStatus recorded = ACL_EVENT_RECORDED_STATUS_NOT_READY;
  aclrtEventStatus status = ACL_EVENT_STATUS_RESERVED;
  EXPECT_OK(aclrtQueryEventStatus(event, &recorded));
  EXPECT_OK(aclrtQueryEvent(event, &status));
  EXPECT_EQ(recorded == ACL_EVENT_RECORDED_STATUS_COMPLETE, status == ACL_EVENT_STATUS_COMPLETE);
  return status == ACL_EVENT_STATUS_COMPLETE;
}

bool waits_are_over(aclrtEvent event) {
  aclrtEventWaitStatus status = ACL_EVENT_WAIT_STATUS_RESERVED;
  EXPECT_OK(aclrtQueryEventWaitStatus(event, &status));
  return status == ACL_EVENT_WAIT_STATUS_COMPLETE;
}

TEST_F(Events, WaitingForAnUnrecordedOneSucceedsAtOnce) {
  aclrtEvent event = new_event();
  EXPECT_OK(aclrtStreamWaitEvent(stream, event));
  EXPECT_OK(aclrtSynchronizeEvent(event));
  EXPECT_TRUE(is_idle(stream));
  EXPECT_FALSE(is_complete(event));
}

TEST_F(Events, HoldEveryStreamThatWaits) {
  const auto values = on_device({5.0F, 0.0F, 0.0F});
  const aclrtStream waiters[] = {new_stream(), new_stream()};
  aclrtEvent event = new_event();
  Gate gate(stream);
  launch_shrink(values.first(1), values.first(1), stream);
  EXPECT_OK(aclrtRecordEvent(event, stream));
  for (int i = 0; i < 2; ++i) {
    EXPECT_OK(aclrtStreamWaitEvent(waiters[i], event));
    launch_shrink(values.first(1), values.subspan(i + 1, 1), waiters[i]);
  }
  EXPECT_FALSE(is_complete(event));
  EXPECT_FALSE(waits_are_over(event));
  gate.open();
  EXPECT_OK(aclrtSynchronizeStream(waiters[0]));
  EXPECT_TRUE(eventually([&] { return is_idle(waiters[1]); }));
  EXPECT_EQ(copy_of(values), (Floats{4, 3, 3}));
  EXPECT_TRUE(is_complete(event));
  EXPECT_TRUE(waits_are_over(event));
  EXPECT_OK(aclrtResetEvent(event, stream));
  EXPECT_FALSE(is_complete(event));
}

TEST_F(Events, AWaitKeepsTheRecordThatItWasGiven) {
  aclrtStream waiter = new_stream();
  aclrtEvent event = nullptr;
  EXPECT_OK(aclrtCreateEventExWithFlag(&event, 0xE));
  Gate gate(stream);
  EXPECT_OK(aclrtRecordEvent(event, stream));
  EXPECT_OK(aclrtStreamWaitEvent(waiter, event));
  EXPECT_OK(aclrtRecordEvent(event, new_stream()));
  EXPECT_TRUE(is_complete(event));
  EXPECT_OK(aclrtResetEvent(event, waiter));
  EXPECT_OK(aclrtDestroyEvent(event));
  EXPECT_TRUE(
      refused(aclrtSynchronizeStreamWithTimeout(waiter, 5), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT));
  gate.open();
  EXPECT_OK(aclrtSynchronizeStream(waiter));
  EXPECT_TRUE(refused(aclrtRecordEvent(event, stream), ACL_ERROR_RT_INVALID_HANDLE,
                      {"event", "destroyed"}));
  EXPECT_TRUE(refused(aclrtCreateEventWithFlag(&event, 0x100), ACL_ERROR_INVALID_PARAM, {"0x100"}));
}

TEST_F(Events, AResetTakesEffectInStreamOrderAndReleasesNoWaiter) {
  aclrtStream other = new_stream();
  aclrtEvent event = new_event();
  EXPECT_OK(aclrtRecordEvent(event, other));
  Gate gate(stream);
  EXPECT_OK(aclrtResetEvent(event, stream));
  EXPECT_TRUE(is_complete(event));
  EXPECT_OK(aclrtRecordEvent(event, stream));
  EXPECT_OK(aclrtResetEvent(event, stream));
  EXPECT_OK(aclrtStreamWaitEvent(other, event));
  EXPECT_FALSE(is_idle(other));
  gate.open();
  EXPECT_OK(aclrtSynchronizeDevice());
  EXPECT_FALSE(is_complete(event));
}

TEST_F(Events, SynchronizingDoesNotWaitForLaterWork) {
  aclrtEvent event = new_event();
  Gate before(stream);
  EXPECT_OK(aclrtRecordEvent(event, stream));
  const Gate after(stream);
  const auto opener = before.open_soon();
  EXPECT_OK(aclrtSynchronizeEvent(event));
  EXPECT_TRUE(before.is_open());
  EXPECT_FALSE(is_idle(stream));
}

TEST_F(Events, ElapsedTime) {
  aclrtEvent start = new_event();
  aclrtEvent end = new_event();
  float ms = -1;
  EXPECT_OK(aclrtRecordEvent(start, stream));
  EXPECT_TRUE(refused(aclrtEventElapsedTime(&ms, start, end), ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
                      {"endEvent"}));
  Gate gate(stream);
  EXPECT_OK(aclrtRecordEvent(end, stream));
  EXPECT_TRUE(refused(aclrtEventElapsedTime(&ms, start, end), ACL_ERROR_RT_EVENT_NOT_COMPLETE));
  const auto opener = gate.open_soon();
  EXPECT_OK(aclrtSynchronizeEvent(end));
  EXPECT_OK(aclrtEventElapsedTime(&ms, start, end));
  EXPECT_GE(ms, 20);
  EXPECT_TRUE(
      refused(aclrtEventElapsedTime(&ms, end, start), ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL));
}

}  // namespace
}  // namespace foothill::test
