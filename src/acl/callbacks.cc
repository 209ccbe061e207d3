#include "runtime/callbacks.h"
#include "base/cancellation.h"

#include "acl/acl_rt.h"
#include "base/boundary.h"
#include "base/thread_sanitizer.h"
#include "runtime/context.h"

using namespace foothill;

aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc fn, void* args) {
  return runtime_call(__func__, [&] {
    require_not_null(fn, "fn");
    stream_of(stream)->launch_host_function(Task::of_action("aclrtLaunchHostFunc", [=] {
      if (const Submission* observed = running_submission()) tell_host_of_past(*observed);
      const ClientCodeScope client_code;
      fn(args);
    }));
  });
}

aclError aclrtLaunchCallback(aclrtCallback fn, void* userData, aclrtCallbackBlockType blockType,
                             aclrtStream stream) {
  return runtime_call(__func__, [&] {
    require_not_null(fn, "fn");
    if (blockType != ACL_CALLBACK_NO_BLOCK && blockType != ACL_CALLBACK_BLOCK) {
      refuse("blockType is {}, which is no aclrtCallbackBlockType", static_cast<int>(blockType));
    }
    launch_callback(*stream_of(stream), fn, userData, blockType == ACL_CALLBACK_BLOCK);
  });
}

aclError aclrtSubscribeReport(uint64_t threadId, aclrtStream stream) {
  return runtime_call(__func__, [&] { subscribe(threadId, *stream_of(stream)); });
}

aclError aclrtUnSubscribeReport(uint64_t threadId, aclrtStream stream) {
  return runtime_call(__func__, [&] { unsubscribe(threadId, *stream_of(stream)); });
}

aclError aclrtProcessReport(int32_t timeout) {
  return cancellable_call(__func__, [&] { process_one_callback(deadline_after(timeout)); });
}
