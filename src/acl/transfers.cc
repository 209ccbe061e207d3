#include "runtime/transfers.h"

#include "acl/acl_rt.h"
#include "base/boundary.h"
#include "check/runtime_rules.h"
#include "runtime/context.h"
#include "runtime/memory.h"

using namespace foothill;

namespace {

// All memory is the host's, so every kind copies the same way.
void require_kind(aclrtMemcpyKind kind) {
  if (kind < ACL_MEMCPY_HOST_TO_HOST || kind > ACL_MEMCPY_INTER_DEVICE_TO_DEVICE) {
    refuse("kind is {}, which is no aclrtMemcpyKind", static_cast<int>(kind));
  }
}

Task flat_copy(const char* call, void* dst, size_t room, const void* src, size_t count,
               aclrtMemcpyKind kind) {
  require_kind(kind);
  if (count > room)
    refuse({Check::kOutOfBounds, dst}, "count is {}, but must be at most destMax, which is {}",
           count, room);
  return copy_task(call, dst, src, {count}, kind);
}

Task pitched_copy(const char* call, void* dst, const void* src, const CopyShape& shape,
                  aclrtMemcpyKind kind) {
  require_kind(kind);
  if (shape.width > shape.destination_pitch || shape.width > shape.source_pitch) {
    refuse("width is {}, but must be at most dpitch ({}) and spitch ({})", shape.width,
           shape.destination_pitch, shape.source_pitch);
  }
  return copy_task(call, dst, src, shape, kind);
}

Task fill(const char* call, void* address, size_t room, int32_t value, size_t count) {
  if (count > room)
    refuse({Check::kOutOfBounds, address}, "count is {}, but must be at most maxCount, which is {}",
           count, room);
  return fill_task(call, address, static_cast<uint8_t>(value), count);
}

void transfer_now(Task task) {
  check::before_blocking_on(task);
  run_blocking(std::move(task));
}

// The client may reuse pageable memory as soon as the call returns.
bool is_pageable(const Task& task, int slot) {
  const ByteRange bytes = task.plan().operands[slot].bytes;
  return bytes.size() > 0 && !find_home(task.address(slot), bytes);
}

// With `asked_to_block`, the program counts on a copy of pageable memory being done on return.
void queue_copy(Task task, aclrtStream handle, bool asked_to_block = false) {
  const std::shared_ptr<Stream> stream = stream_of(handle);
  const bool pageable_source = is_pageable(task, kCopySourceSlot);
  if (is_pageable(task, 0) || (pageable_source && asked_to_block)) {
    stream->launch_and_wait(std::move(task), asked_to_block);
  } else if (pageable_source) {
    stream->launch_reading_now(std::move(task), kCopySourceSlot);
  } else {
    stream->launch(std::move(task));
  }
}

}  // namespace

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count,
                     aclrtMemcpyKind kind) {
  const char* call = __func__;
  return runtime_call(call, [&] { transfer_now(flat_copy(call, dst, destMax, src, count, kind)); });
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream) {
  const char* call = __func__;
  return runtime_call(call,
                      [&] { queue_copy(flat_copy(call, dst, destMax, src, count, kind), stream); });
}

aclError aclrtMemcpyAsyncWithCondition(void* dst, size_t destMax, const void* src, size_t count,
                                       aclrtMemcpyKind kind, aclrtStream stream) {
  const char* call = __func__;
  return runtime_call(call, [&] {
    queue_copy(flat_copy(call, dst, destMax, src, count, kind), stream,
               /*asked_to_block=*/true);
  });
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                       size_t height, aclrtMemcpyKind kind) {
  const char* call = __func__;
  return runtime_call(call, [&] {
    transfer_now(pitched_copy(call, dst, src, {width, height, dpitch, spitch}, kind));
  });
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream) {
  const char* call = __func__;
  return runtime_call(call, [&] {
    queue_copy(pitched_copy(call, dst, src, {width, height, dpitch, spitch}, kind), stream);
  });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  const char* call = __func__;
  return runtime_call(call, [&] { transfer_now(fill(call, devPtr, maxCount, value, count)); });
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count,
                          aclrtStream stream) {
  const char* call = __func__;
  return runtime_call(call, [&] {
    Task task = fill(call, devPtr, maxCount, value, count);
    if (is_pageable(task, 0)) return stream_of(stream)->launch_and_wait(std::move(task));
    stream_of(stream)->launch(std::move(task));
  });
}
