// One simulated core, from the start of its block to the end.
#pragma once

#include <any>
#include <bitset>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "ascendc/core/core_order.h"
#include "ascendc/core/cube_state.h"
#include "ascendc/core/elements.h"
#include "ascendc/core/fiber.h"
#include "ascendc/core/hazards.h"
#include "ascendc/core/local_memory.h"
#include "ascendc/core/registers.h"
#include "ascendc/core/row.h"
#include "ascendc/core/spin_watch.h"
#include "ascendc/language/simulator.h"
#include "base/text.h"

namespace foothill::ascendc {

class Cluster;
struct VectorFunctions;

constexpr size_t kCoreStackBytes = size_t{1} << 20;

// What is costly to make, and so passes from one core to the next.
struct CoreStorage {
  Fiber fiber{kCoreStackBytes};
  LocalStorage local;
};

struct Queue {
  struct Slot {
    Local whole;
    bool is_idle = true;
    Site taken_at = nullptr;
    PipeClock freed{};
  };
  struct Entry {
    Local tensor;
    pipe_t to;
    PipeClock sent;
  };

  TPosition position;
  kernel::Route route;
  int64_t depth;
  std::vector<Slot> slots = {};
  size_t next_slot = 0;
  std::deque<Entry> entries = {};
};

// What belongs to the TPipe.
struct PipeObject {
  void* address = nullptr;
  Site made_at = nullptr;
  std::vector<Queue> queues;
  int64_t first_queue_id = 1;
};

struct EventFlags {
  struct Key {
    pipe_t from;
    pipe_t to;
    int64_t id;

    auto operator<=>(const Key&) const = default;  // NOLINT(modernize-use-nullptr)
  };
  struct Set {
    Call call;
    PipeClock clock;
  };

  std::multimap<Key, Set> unanswered;
  std::map<kernel::HardEvent, std::bitset<8>> allocated;
};

struct VectorState {
  uint64_t mask[2] = {~uint64_t{0}, ~uint64_t{0}};
  bool mask_counts = false;
  std::optional<float> dequantisation_scale;
};

struct AtomicState {
  kernel::Atomic mode = kernel::Atomic::kNone;
  Element element = {};
  Call set_by;
};

class Core {
 public:
  enum class State { kReady, kWaiting, kPolling, kEnded };

  Core(Cluster& owner, int place, std::unique_ptr<CoreStorage> its_storage)
      : cluster(owner),
        number(place),
        storage(std::move(its_storage)),
        memory(*this, storage->local) {}

  void begin(const Call& next) {
    hazards.end_call();
    memory.end_call();
    call = next;
  }

  // Each acts only if its check is on, and prints only the first time at a line.
  void warn(Check check, Describe description);
  void error(Check check, Describe description);
  // An error after which the kernel cannot go on, so the launch fails even if the check is off.
  // Nothing on the stack is destroyed, so the callers must hold no memory.
  [[noreturn]] void stop(Check check, Describe description);

  // Stops at a count, length or stride that is negative, or that no 32-bit field could hold.
  void require_size(const char* what, int64_t value);
  // A list that is not confirmed gives a warning.
  void require_type(const char* operand, Element element, TypeSet allowed, bool confirmed);
  // The same, with the list of the running call's row.
  void require_type(const char* operand, Element element) {
    const Accepted& types = row->types;
    require_type(operand, element, types.allowed.empty() ? TypeSet{element.type} : types.allowed,
                 types.is_confirmed || types.certainly_refused.contains(element.type));
  }
  // Of the running call.
  pipe_t pipe() const { return row != nullptr ? row->pipe : PIPE_V; }

  // Warns if the two meet. `distance` is from the destination's start to the source's.
  void forbid_overlap(int64_t dst_bytes, const char* source, int64_t source_bytes,
                      int64_t distance);

  bool is_cube() const;
  // On a cube core, calls that need a vector core's units do nothing.
  bool skips_vector_work();

  Stamp stamp(pipe_t pipe) const { return {call, pipes.now(), pipe}; }
  OriginId origin_here(const char* what);

  // Scalars have no shadow. One counts as garbage if it is the garbage that the scalar unit read
  // last, or is NaN after such a read.
  Value scalar(Element element, uint64_t bits) const;
  void note_garbage_read(Element element, const Value& value) {
    last_garbage_ = {element.bits, value};
  }

  // Lets the other cores run until `done` holds.
  void wait_until(FunctionRef<bool()> done);
  // For each read of global memory. Returns whether the core is polling, and then also lets the
  // other cores run now and then.
  bool poll(uint64_t address);
  // After a read for which that held.
  void note_polled(const std::byte* data, int64_t bytes);
  // For each other access, local or global.
  void note_access(uint64_t address, Use use);

  // The rules for what a kernel leaves behind.
  void finish();

  Cluster& cluster;
  const int number;  // Its place among the launch's cores.
  std::unique_ptr<CoreStorage> storage;
  State state = State::kReady;
  std::optional<FunctionRef<bool()>> awaited;
  Call call;                 // The latest.
  const Row* row = nullptr;  // Of that call. Null if it gives no pipe any work.

  LocalMemory memory;
  PipeOrder pipes;
  Hazards hazards{*this};
  CoreClock clock;
  PipeObject pipe_object;
  EventFlags flags;
  VectorState vector;
  std::shared_ptr<VectorFunctions> vector_functions;  // The 950's, once the kernel uses them.
  AtomicState atomic;
  CoreRegisters registers;
  CubeState cube;
  std::any tile_scratch;       // Memory for a call that may stop the kernel.
  std::any products;           // What its Matmul objects keep between calls.
  bool acts_for_cube = false;  // It is running a Matmul's callback, as the cube core would.

 private:
  std::pair<int, Value> last_garbage_;
  SpinWatch watch_;
  uint64_t idle_reads_ = 0;  // Of local memory, since the core did anything else with memory.
};

// The core that this thread is running. Outside a kernel, it ends the process with a message.
Core& core_in(const Call& call);

// For the library's functions that the typed layer calls.
[[gnu::always_inline]] inline Core& enter(const char* name, const Row* row = nullptr) {
  Core& core = core_in({name, __builtin_return_address(0)});
  core.row = row;
  return core;
}

[[gnu::always_inline]] inline Core& enter(Callee callee) {
  return enter(callee.spelling != nullptr ? callee.spelling : callee.row->name, callee.row);
}

}  // namespace foothill::ascendc
