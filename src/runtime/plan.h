// The one form of all work on a stream: operators, copies, fills and host functions.
#pragma once

#include <functional>
#include <vector>

#include "acl/acl_rt.h"
#include "base/view.h"

namespace foothill {

class Task;

enum class Access {
  kRead,
  kWrite,
  kUpdate,   // Read, and then written.
  kIndex,    // Read in places that depend on data. The view is only a bound: see Task::announce.
  kScatter,  // Written in such places.
  kAny,      // Given to an Ascend C kernel, which reads and writes where it likes. Never copied.
  kScratch,  // A workspace. All of it counts as written.
};

constexpr bool is_output(Access access) {
  return access == Access::kWrite || access == Access::kUpdate || access == Access::kScatter;
}

struct Operand : View {
  Operand(const View& view, const char* argument, Access use, int place, ByteRange extent_bytes)
      : View(view), name(argument), access(use), slot(place), bytes(extent_bytes) {}

  const char* name;
  Access access;
  int slot;         // Its place in Plan::operands. A temporary's is negative.
  int member = -1;  // Its place in its list, if it is in one.
  ByteRange bytes;  // The view's extent.
};

// Memory that is no tensor, such as a workspace.
inline Operand operand_of_bytes(const char* name, Access access, size_t slot, int64_t bytes) {
  const View view{ACL_UINT8, ACL_FORMAT_UNDEFINED, 1, {bytes}, {1}};
  return {view, name, access, static_cast<int>(slot), {0, bytes}};
}

struct Work {
  // An estimate for one thread. It decides who runs the task, never what it computes.
  double nanoseconds = 0;
  // Whether `run` may be given an input that lies exactly on an output. In lists, that holds only
  // for members of the same place.
  bool in_place = false;
  // It must capture all that it needs: as a step of other work, the task's plan is not its own.
  std::function<void(const Task&)> run;
  // Whether `run` calls Task::set_result_shape.
  bool gives_shapes = false;
};

enum class TaskKind { kOperator, kCopy, kFill, kHostCode };

// Depends on no address, alignment or aliasing, so it can be bound to many.
struct Plan {
  const char* name = "";
  std::vector<Operand> operands;
  Work work;
  TaskKind kind = TaskKind::kOperator;
  aclrtMemcpyKind direction = ACL_MEMCPY_DEFAULT;  // What the client says of a copy.
};

}  // namespace foothill
