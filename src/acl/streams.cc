#include "acl/acl_rt.h"
#include "base/boundary.h"
#include "check/runtime_rules.h"
#include "runtime/callbacks.h"
#include "runtime/capture.h"
#include "runtime/context.h"

using namespace foothill;

namespace {

constexpr uint32_t kLowestPriority = 7;
constexpr uint32_t kStreamFlags = ACL_STREAM_FAST_LAUNCH | ACL_STREAM_FAST_SYNC |
                                  ACL_STREAM_PERSISTENT | ACL_STREAM_HUGE | ACL_STREAM_CPU_SCHEDULE;

void create_stream(aclrtStream* stream) {
  require_not_null(stream, "stream");
  *stream = stream_handles().insert(current_context()->new_stream(false));
}

}  // namespace

aclError aclrtCreateStream(aclrtStream* stream) {
  return runtime_call(__func__, [&] { create_stream(stream); });
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t priority, uint32_t flag) {
  return runtime_call(__func__, [&] {
    if (priority > kLowestPriority) refuse("priority is {}, but must be from 0 to 7", priority);
    if ((flag & ~kStreamFlags) != 0) refuse("flag is {:#x}, but must be ACL_STREAM_* bits", flag);
    create_stream(stream);
  });
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return runtime_call(__func__, [&] {
    check::before_destroying(*stream_handles().get(stream, "stream"));
    // The handle lives through the wait, since queued host functions may use it.
    stream_handles().get(stream, "stream")->finish_queued_work();
    const std::shared_ptr<Stream> ended = stream_handles().take(stream, "stream");
    abandon_capture(*ended);
    end_subscription(*ended);
    ended->dismiss_worker();
    ended->synchronize();
  });
}

aclError aclrtDestroyStreamForce(aclrtStream stream) {
  return runtime_call(__func__, [&] {
    check::before_destroying(*stream_handles().get(stream, "stream"));
    const std::shared_ptr<Stream> ended = stream_handles().take(stream, "stream");
    abandon_capture(*ended);
    ended->abandon();
    end_subscription(*ended);
    ended->dismiss_worker();
  });
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return runtime_call(__func__, [&] { stream_of(stream)->synchronize(); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) {
  return runtime_call(__func__, [&] { stream_of(stream)->synchronize(deadline_after(timeout)); });
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return runtime_call(__func__, [&] {
    require_not_null(status, "status");
    *status = stream_of(stream)->query() ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
  });
}

aclError aclrtStreamGetId(aclrtStream stream, int32_t* streamId) {
  return runtime_call(__func__, [&] { output(streamId, "streamId") = stream_of(stream)->id(); });
}

aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode) {
  return runtime_call(__func__, [&] {
    if (mode != ACL_CONTINUE_ON_FAILURE && mode != ACL_STOP_ON_FAILURE) {
      refuse("mode is {}, but must be ACL_CONTINUE_ON_FAILURE or ACL_STOP_ON_FAILURE", mode);
    }
    stream_of(stream)->set_stop_on_failure(mode == ACL_STOP_ON_FAILURE);
  });
}
