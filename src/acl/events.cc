#include "acl/acl_rt.h"
#include "base/boundary.h"
#include "check/runtime_rules.h"
#include "runtime/context.h"
#include "runtime/event.h"

using namespace foothill;

namespace {

constexpr uint32_t kUnnamedEventFlag = 0x4;  // PyTorch's Ascend plug-in sets it.
constexpr uint32_t kEventFlags = ACL_EVENT_SYNC | ACL_EVENT_CAPTURE_STREAM_PROGRESS |
                                 kUnnamedEventFlag | ACL_EVENT_TIME_LINE | ACL_EVENT_EXTERNAL |
                                 ACL_EVENT_IPC;
constexpr const char* kQueryAdvice =
    "ask with aclrtQueryEventStatus whether its record is complete";

// Outside a capture, the flags ask for abilities that every event here has.
aclError create_event(const char* call, aclrtEvent* event, uint32_t flag, bool is_ex = false) {
  return runtime_call(call, [&] {
    require_not_null(event, "event");
    if ((flag & ~kEventFlags) != 0) refuse("flag is {:#x}, but must be ACL_EVENT_* bits", flag);
    current_context();
    *event =
        event_handles().insert(std::make_shared<Event>((flag & ACL_EVENT_EXTERNAL) != 0, is_ex));
  });
}

std::shared_ptr<Event> event_of(aclrtEvent handle) { return event_handles().get(handle, "event"); }

bool is_complete(aclrtEvent event) {
  const std::shared_ptr<Marker> record = event_of(event)->standing();
  return record && record->query();
}

}  // namespace

aclError aclrtCreateEvent(aclrtEvent* event) { return create_event(__func__, event, 0); }

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag) {
  return create_event(__func__, event, flag);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
  return create_event(__func__, event, flag, /*is_ex=*/true);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return runtime_call(__func__, [&] { event_handles().take(event, "event"); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return runtime_call(__func__, [&] { event_of(event)->record(*stream_of(stream)); });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return runtime_call(__func__, [&] {
    check::before_old_style_use(*event_of(event), "record it again, which needs no reset");
    event_of(event)->reset(*stream_of(stream));
  });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return runtime_call(__func__, [&] { event_of(event)->hold(*stream_of(stream)); });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return runtime_call(__func__, [&] {
    if (const std::shared_ptr<Marker> record = event_of(event)->latest()) record->synchronize();
  });
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status) {
  return runtime_call(__func__, [&] {
    require_not_null(status, "status");
    check::before_old_style_use(*event_of(event), kQueryAdvice);
    *status = is_complete(event) ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY;
  });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return runtime_call(__func__, [&] {
    require_not_null(status, "status");
    *status = is_complete(event) ? ACL_EVENT_RECORDED_STATUS_COMPLETE
                                 : ACL_EVENT_RECORDED_STATUS_NOT_READY;
  });
}

aclError aclrtQueryEventWaitStatus(aclrtEvent event, aclrtEventWaitStatus* status) {
  return runtime_call(__func__, [&] {
    check::before_old_style_use(*event_of(event), kQueryAdvice);
    output(status, "status") = event_of(event)->waits_are_over() ? ACL_EVENT_WAIT_STATUS_COMPLETE
                                                                 : ACL_EVENT_WAIT_STATUS_NOT_READY;
  });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
  return runtime_call(__func__, [&] {
    require_not_null(ms, "ms");
    const Clock::time_point start = completion_time(startEvent, "startEvent");
    const std::chrono::duration<float, std::milli> elapsed =
        completion_time(endEvent, "endEvent") - start;
    if (elapsed.count() < 0) {
      fail(ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL, "endEvent completed {} ms before startEvent",
           -elapsed.count());
    }
    *ms = elapsed.count();
  });
}
