#include "runtime/transfers.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/parallel.h"

namespace foothill {
namespace {

constexpr double kNanosecondsPerByte = 0.03;

Operand rows_of_bytes(const char* name, Access access, int slot, size_t width, size_t height,
                      size_t pitch) {
  const auto signed_size = [](size_t size) {
    return static_cast<int64_t>(std::min<size_t>(size, INT64_MAX));
  };
  const View view{.dtype = ACL_UINT8,
                  .rank = 2,
                  .dims = {signed_size(height), signed_size(width)},
                  .strides = {signed_size(pitch), 1}};
  const std::optional<ByteRange> bytes = view.extent();
  if (!bytes)
    refuse({Check::kOutOfBounds}, "{} has {} row(s) of {} bytes, more than any memory", name,
           height, width);
  return {view, name, access, slot, *bytes};
}

void copy_rows(const Task& task) {
  const Operand& to = task.plan().operands[0];
  const Operand& from = task.plan().operands[kCopySourceSlot];
  const int64_t width = to.dims[1];
  parallel_for(to.count(), task.plan().work.nanoseconds, [&](int64_t begin, int64_t end) {
    while (begin < end) {
      const int64_t row = begin / width;
      const int64_t column = begin % width;
      const int64_t length = std::min(end - begin, width - column);
      std::memcpy(task.data(to.slot) + row * to.strides[0] + column,
                  task.data(from.slot) + row * from.strides[0] + column, length);
      begin += length;
    }
  });
}

}  // namespace

Task copy_task(const char* call, void* destination, const void* source, const CopyShape& shape,
               aclrtMemcpyKind direction) {
  const auto [width, height, destination_pitch, source_pitch] = shape;
  auto plan = std::make_shared<Plan>();
  plan->name = call;
  plan->kind = TaskKind::kCopy;
  plan->direction = direction;
  plan->operands = {
      rows_of_bytes("dst", Access::kWrite, 0, width, height, destination_pitch),
      rows_of_bytes("src", Access::kRead, kCopySourceSlot, width, height, source_pitch)};
  plan->work = {.nanoseconds = static_cast<double>(width * height) * kNanosecondsPerByte,
                .run = copy_rows};
  return {std::move(plan), [&](int slot) {
            return slot == kCopySourceSlot ? const_cast<void*>(source) : destination;
          }};
}

Task fill_task(const char* call, void* destination, uint8_t value, size_t count) {
  auto plan = std::make_shared<Plan>();
  plan->name = call;
  plan->kind = TaskKind::kFill;
  plan->operands = {rows_of_bytes("devPtr", Access::kWrite, 0, count, 1, 0)};
  plan->work.nanoseconds = static_cast<double>(count) * kNanosecondsPerByte;
  plan->work.run = [value](const Task& task) {
    parallel_for(
        task.plan().operands[0].count(), task.plan().work.nanoseconds,
        [&](int64_t begin, int64_t end) { std::memset(task.data(0) + begin, value, end - begin); });
  };
  return {std::move(plan), [&](int /*slot*/) { return destination; }};
}

const char* name_of(aclrtMemcpyKind kind) {
  constexpr const char* kNames[] = {
      "HOST_TO_HOST", "HOST_TO_DEVICE",        "DEVICE_TO_HOST",         "DEVICE_TO_DEVICE",
      "DEFAULT",      "HOST_TO_BUF_TO_DEVICE", "INNER_DEVICE_TO_DEVICE", "INTER_DEVICE_TO_DEVICE"};
  return kNames[kind];
}

aclrtMemcpyKind direction_of(const Submission& copy) {
  const bool to_device = copy.operand_uses[0].is_on_device();
  if (copy.operand_uses[kCopySourceSlot].is_on_device()) {
    return to_device ? ACL_MEMCPY_DEVICE_TO_DEVICE : ACL_MEMCPY_DEVICE_TO_HOST;
  }
  return to_device ? ACL_MEMCPY_HOST_TO_DEVICE : ACL_MEMCPY_HOST_TO_HOST;
}

void run_blocking(Task task) {
  task.observe();
  if (task.submission() != nullptr) notify(&Observer::on_submit, task, kNoStream);
  task.run();
}

}  // namespace foothill
