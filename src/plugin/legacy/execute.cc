// Runs the legacy operator Identity, and refuses every other by its name.
#include <algorithm>
#include <array>
#include <string_view>

#include "base/boundary.h"
#include "base/dtype.h"
#include "base/error.h"
#include "plugin/exported.h"
#include "plugin/legacy/descriptors.h"
#include "runtime/context.h"
#include "runtime/deferred_refusal.h"
#include "runtime/transfers.h"

using namespace foothill;
using namespace foothill::legacy;

namespace {

struct Arguments {
  int count;
  const TensorDescriptor* const* descriptors;
  const DataBuffer* const* buffers;
};

bool is_tiled(const TensorDescriptor& tensor) {
  constexpr std::array kTags = {ACL_FORMAT_ND,   ACL_FORMAT_NC,    ACL_FORMAT_NCL,  ACL_FORMAT_NCHW,
                                ACL_FORMAT_NHWC, ACL_FORMAT_NCDHW, ACL_FORMAT_NDHWC};
  return std::ranges::find(kTags, tensor.storage_format) == kTags.end();
}

Task identity(const Arguments& input, const Arguments& result) {
  if (input.count != 1 || result.count != 1) refuse("Identity has one input and one output");
  const TensorDescriptor& from = output(output(input.descriptors, "inputDesc"), "inputDesc[0]");
  const TensorDescriptor& to = output(output(result.descriptors, "outputDesc"), "outputDesc[0]");
  const DataBuffer& source = output(output(input.buffers, "inputs"), "inputs[0]");
  const DataBuffer& destination = output(output(result.buffers, "outputs"), "outputs[0]");
  const bool keeps_order =
      from.storage_format == to.storage_format ||
      (from.storage_format != ACL_FORMAT_NHWC && to.storage_format != ACL_FORMAT_NHWC &&
       from.storage_format != ACL_FORMAT_NDHWC && to.storage_format != ACL_FORMAT_NDHWC);
  if (is_tiled(from) || is_tiled(to) || !keeps_order) {
    fail(ACL_ERROR_FEATURE_UNSUPPORTED,
         "a cast from format {} to format {} is not supported: Foothill has no tiled formats, so "
         "leave torch.npu.config.allow_internal_format off",
         static_cast<int>(from.storage_format), static_cast<int>(to.storage_format));
  }
  size_t bytes = bytes_of(from.dtype);
  for (const int64_t size : from.dims) bytes *= size;
  if (from.dtype != to.dtype || from.dims != to.dims || bytes > source.size ||
      bytes > destination.size) {
    refuse("Identity's input and output must have one dtype and shape, and fit in their buffers");
  }
  return copy_task("Identity", destination.address, source.address, {bytes},
                   ACL_MEMCPY_DEVICE_TO_DEVICE);
}

Task task_for(const char* name, const Arguments& inputs, const Arguments& outputs) {
  require_not_null(name, "opType");
  if (std::string_view(name) == "Identity") return identity(inputs, outputs);
  fail(ACL_ERROR_OP_NOT_FOUND,
       "the legacy operator {} is not supported by Foothill. torch_npu asks for one if a function "
       "has no aclnn form, or if jit_compile or allow_internal_format is on",
       name);
}

aclError execute(const char* call, const char* name, const Arguments& inputs,
                 const Arguments& outputs, aclrtStream stream) {
  const aclError status =
      runtime_call(call, [&] { stream_of(stream)->launch(task_for(name, inputs, outputs)); });
  return defer_refusal(status, call, stream);
}

}  // namespace

FOOTHILL_PLUGIN_API aclError aclopCompileAndExecute(
    const char* name, int input_count, const TensorDescriptor* const* input_descriptors,
    const DataBuffer* const* inputs, int output_count,
    const TensorDescriptor* const* output_descriptors, const DataBuffer* const* outputs,
    const void* /*attributes*/, int /*engine*/, int /*compile_type*/, const char* /*path*/,
    aclrtStream stream) {
  return execute(__func__, name, {input_count, input_descriptors, inputs},
                 {output_count, output_descriptors, outputs}, stream);
}

// It may also change the outputs' shapes, which Identity never does.
FOOTHILL_PLUGIN_API aclError aclopCompileAndExecuteV2(
    const char* name, int input_count, const TensorDescriptor* const* input_descriptors,
    const DataBuffer* const* inputs, int output_count,
    const TensorDescriptor* const* output_descriptors, const DataBuffer* const* outputs,
    const void* /*attributes*/, int /*engine*/, int /*compile_type*/, const char* /*path*/,
    aclrtStream stream) {
  return execute(__func__, name, {input_count, input_descriptors, inputs},
                 {output_count, output_descriptors, outputs}, stream);
}
