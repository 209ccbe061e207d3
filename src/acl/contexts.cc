#include "acl/acl_rt.h"
#include "base/boundary.h"
#include "runtime/context.h"

using namespace foothill;

namespace {

void read_option(const Options& options, aclSysParamOpt opt, int64_t* value) {
  require_not_null(value, "value");
  const std::optional<bool> stored = options.get(opt);
  if (!stored) {
    fail(ACL_ERROR_RT_SYSPARAMOPT_NOT_SET, "opt is {}, which is not set", static_cast<int>(opt));
  }
  *value = *stored ? 1 : 0;
}

}  // namespace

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
  return runtime_call(__func__, [&] { read_option(current_context()->options, opt, value); });
}

aclError aclrtSetSysParamOpt(aclSysParamOpt opt, int64_t value) {
  return runtime_call(__func__, [&] { process_options().set(opt, value); });
}

aclError aclrtGetSysParamOpt(aclSysParamOpt opt, int64_t* value) {
  return runtime_call(__func__, [&] { read_option(process_options(), opt, value); });
}
