// Copies and fills, as tasks.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/task.h"

namespace foothill {

constexpr int kCopySourceSlot = 1;

struct CopyShape {
  size_t width;
  size_t height = 1;
  size_t destination_pitch = 0;
  size_t source_pitch = 0;
};

// `call` names the task and must be a literal. The two sides may overlap.
FOOTHILL_API Task copy_task(const char* call, void* destination, const void* source,
                            const CopyShape& shape, aclrtMemcpyKind direction);
Task fill_task(const char* call, void* destination, uint8_t value, size_t count);

// Without its prefix: "HOST_TO_DEVICE".
const char* name_of(aclrtMemcpyKind kind);
// What a copy's pointers say.
aclrtMemcpyKind direction_of(const Submission& copy);

// Runs a task on this thread, ordered with no stream.
FOOTHILL_API void run_blocking(Task task);

}  // namespace foothill
