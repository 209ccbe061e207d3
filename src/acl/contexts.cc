#include "acl/acl_rt.h"
#include "base/boundary.h"
#include "runtime/context.h"

using namespace foothill;

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
  return runtime_call(__func__, [&] {
    require_not_null(context, "context");
    *context = create_context(deviceId);
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return runtime_call(__func__, [&] { destroy_context(context); });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return runtime_call(__func__, [&] { enter_context(context); });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return runtime_call(__func__, [&] {
    output(context, "context") = nullptr;  // Some clients look at this and not at the status.
    *context = current_context()->handle;
  });
}

aclError aclrtCtxSetSysParamOpt(aclSysParamOpt opt, int64_t value) {
  return runtime_call(__func__, [&] { current_context()->options.set(opt, value); });
}

aclError aclrtCtxGetSysParamOpt(aclSysParamOpt opt, int64_t* value) {
  return runtime_call(
      __func__, [&] { output(value, "value") = option_in_force(current_context().get(), opt); });
}

aclError aclrtSetSysParamOpt(aclSysParamOpt opt, int64_t value) {
  return runtime_call(__func__, [&] { process_options().set(opt, value); });
}

aclError aclrtGetSysParamOpt(aclSysParamOpt opt, int64_t* value) {
  return runtime_call(__func__, [&] { output(value, "value") = option_in_force(nullptr, opt); });
}
