// What observers know of one task: who gave it, what it comes after, and which bytes it uses.
#pragma once

#include <pthread.h>

#include <memory>
#include <string>
#include <vector>

#include "base/call_site.h"
#include "base/footprint.h"
#include "runtime/memory.h"
#include "runtime/order.h"
#include "runtime/plan.h"

namespace foothill {

enum class Usage { kRead, kWrite, kAtomic };

struct Touch {
  Usage use;
  Footprint bytes;  // From the start of the allocation.
};

// One operand in one launch.
struct OperandUse {
  std::string name;
  View view;
  Access access;
  const void* address;  // As the client gave it.
  Allocation home;      // Its id is 0 for memory that the runtime did not allocate.
  int64_t offset;       // Of the address in it.
  Touch bound;
  bool is_plain_bytes = false;        // Its view is no tensor of the client's.
  std::vector<Touch> announced = {};  // By the running task, if the bound is no more than that.

  // Where reports count its bytes from: the start of its region, or else of its allocation.
  int64_t origin() const { return home.region ? home.region->bytes.begin : 0; }
  bool is_only_bound() const {
    return access == Access::kIndex || access == Access::kScatter || access == Access::kAny;
  }
  bool reads_all() const { return access == Access::kRead || access == Access::kUpdate; }
  bool is_on_device() const { return home.id != 0 && home.kind == MemoryKind::kDevice; }
  bool is_pinned() const { return home.id != 0 && home.kind == MemoryKind::kPinned; }

  // Complete once the task has finished.
  std::span<const Touch> touches() const {
    return is_only_bound() ? std::span(announced) : std::span(&bound, 1);
  }

  // `bytes` count from the address.
  void announce(ByteRange bytes, Usage use) {
    if (announced.empty() || announced.back().use != use || !announced.back().bytes.is_list()) {
      announced.push_back({use, {}});
    }
    announced.back().bytes.add({offset + bytes.begin, offset + bytes.end});
  }
};

struct Submission : std::enable_shared_from_this<Submission> {
  // A null site stands for the call that this thread is in.
  Submission(const Task& task, const CallSite* given_at);

  // For a task on a stream. Waits alone decide this, not what the host has learnt.
  bool comes_after(const Submission& other) const {
    return stream == other.stream ? position > other.position
                                  : past.includes(*other.stream, other.position);
  }
  bool is_known_done() const { return !stream || stream->is_known(position); }

  TaskKind kind;
  bool is_replayed;  // By a graph.
  const CallSite* site;
  pthread_t thread;
  std::vector<OperandUse> operand_uses;  // By slot.

  std::shared_ptr<Progress> stream;  // Null for a blocking call.
  uint64_t position = 0;
  VectorClock past;

  // For the observers to set, where they need them.
  int failure_code = 0;   // If not 0, the task fails with it and does nothing.
  bool may_race = false;  // So what it reads depends on timing.
  bool has_started = false;
  bool has_finished = false;
};

// Of the task, host function or blocking callback that this thread is running. Else null.
FOOTHILL_API Submission* running_submission();

class RunningScope {
 public:
  explicit RunningScope(Submission* running);
  ~RunningScope();
  RunningScope(const RunningScope&) = delete;
  RunningScope& operator=(const RunningScope&) = delete;

 private:
  Submission* outer_;
};

// The program's own code is about to run for this task, and so learns what came before it.
void tell_host_of_past(const Submission& host_code);

// For a task that knows its operands only by their data. Both do nothing if it is not observed.
FOOTHILL_API void announce_bytes(const std::byte* data, int64_t bytes, Usage use);
FOOTHILL_API void announce_view(const std::byte* data, const View& view, Usage use);

}  // namespace foothill
