// The one form of all work on a stream: operators, copies, fills and host functions.
#pragma once

#include <functional>
#include <vector>

#include "base/view.h"

namespace foothill {

class Task;

enum class Access {
  kRead,
  kWrite,
  kIndex,  // Read in places that depend on data. The view is only a bound: see Task::announce.
  kAny,    // Given to an Ascend C kernel, which reads and writes where it likes. Never copied.
};

struct Operand : View {
  Operand(const View& view, const char* argument, Access use, int place, ByteRange extent_bytes)
      : View(view), name(argument), access(use), slot(place), bytes(extent_bytes) {}

  const char* name;
  Access access;
  int slot;         // Its place in Plan::operands.
  ByteRange bytes;  // The view's extent.
};

struct Work {
  // An estimate for one thread. It decides who runs the task, never what it computes.
  double nanoseconds = 0;
  // Whether `run` may be given an input that lies exactly on an output.
  bool in_place = false;
  std::function<void(const Task&)> run;
};

// Depends on no address, alignment or aliasing, so it can be bound to many.
struct Plan {
  const char* name = "";
  std::vector<Operand> operands;
  Work work;
};

}  // namespace foothill
