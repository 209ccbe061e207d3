// VF_CALL with threads, and the calls that they make. Threads use raw pointers, so the rules see
// only their atomic calls, and the bytes that they change in the buffers that they are given.
#include "ascendc/language/ascend950/threads.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "ascendc/ascend950/thread_block.h"
#include "ascendc/ascend950/vector_functions.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(SimtCall, PIPE_V, kAnyType);
FOOTHILL_ROW(SimtAtomic, PIPE_V, kAnyType);
FOOTHILL_ROW(SimtWarpCall, PIPE_V, kAnyType);
FOOTHILL_ROW(SimtBarrier, PIPE_V, kAnyType);

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

__thread Dim3 threadIdx = {0, 0, 0};
__thread Dim3 blockDim;
__thread Dim3 blockIdx = {0, 0, 0};
__thread Dim3 gridDim;

using namespace ascendc;

namespace {

constexpr int64_t kMostThreads = 2048;

ThreadBlock& running_threads(Core& core) {
  ThreadBlock* threads = vector_functions_of(core).threads.get();
  if (threads != nullptr) return *threads;
  core.stop(Check::kBadArgument, [] {
    return "only a thread may call this, in a function that VF_CALL runs with a Dim3";
  });
}

std::optional<Local> in_unified_buffer(Core& core, const void* pointer) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(pointer);
  if (address - reinterpret_cast<uintptr_t>(core.memory.data(0)) >= kSpaceBytes)
    return std::nullopt;
  return core.memory.locate(TPosition::VECCALC, address);
}

// Which bytes the threads will use is not known, but the first that they are given is likely.
void warn_of_unfinished_copy(Core& core, const Local& place) {
  const Stamp write = core.memory.latest_write(place.address);
  if (write.pipe != PIPE_MTE2 || core.pipes.is_before(write, PIPE_V)) return;
  core.warn(Check::kPipeHazard, [&] {
    return text(
        "a pointer is to bytes that pipe MTE2 may still be writing, for {}\nif the threads use "
        "them, put SetFlag and WaitFlag of HardEvent::MTE2_V between the two{}",
        describe(write.call), core.memory.note_on("the pointer", place));
  });
}

void lend(Core& core, const void* pointer, std::vector<LentBuffer>& lent) {
  Local whole = in_unified_buffer(core, pointer).value_or(Local{});
  const Buffer* buffer = core.memory.buffer_of(whole);
  if (buffer != nullptr) warn_of_unfinished_copy(core, whole);
  if (buffer == nullptr || std::ranges::any_of(lent, [&](const auto& other) {
        return other.whole.buffer == whole.buffer;
      }))
    return;
  whole.address = buffer->begin;
  const std::byte* bytes = core.memory.data(buffer->begin);
  lent.push_back({whole, {bytes, bytes + buffer->bytes}});
}

// The threads have certainly written the bytes that have changed.
void take_back(Core& core, const LentBuffer& buffer) {
  const std::byte* const before = buffer.before.data();
  const std::byte* const now = core.memory.data(buffer.whole.address);
  const int64_t size = std::ssize(buffer.before);
  const auto has_changed = [&](int64_t block) {
    return std::memcmp(before + block, now + block, kBlockBytes) != 0;
  };
  for (int64_t end = 0; end < size; end += kBlockBytes) {
    int64_t first = end;
    while (end < size && has_changed(end)) end += kBlockBytes;
    if (first == end) continue;
    int64_t last = end;
    while (before[first] == now[first]) ++first;
    while (before[last - 1] == now[last - 1]) --last;
    core.memory.access("a pointer", buffer.whole, first, last - first, PIPE_V, Use::kWrite);
  }
}

}  // namespace

void run_threads(Dim3 shape, void (*body)(const void*), const void* closure, void* const* pointers,
                 int count) {
  Core& core = enter({rows::kSimtCall, "VF_CALL"});
  VectorFunctions& state = vector_functions_of(core);
  if (state.threads != nullptr || state.depth > 0) {
    core.stop(Check::kBadArgument, [] { return "a vector function cannot start threads"; });
  }
  const double threads = 1.0 * shape.x * shape.y * shape.z;
  if (threads < 1 || threads > kMostThreads) {
    core.stop(Check::kBadArgument, [&] {
      return text("this asks for {} x {} x {} threads, but there must be from 1 to {}", shape.x,
                  shape.y, shape.z, kMostThreads);
    });
  }
  if (core.skips_vector_work()) return;

  for (int i = 0; i < count; ++i) lend(core, pointers[i], state.lent);
  core.memory.forget_kept_garbage();
  core.cluster.outputs.note_index();  // Threads may scatter.
  const Call call = core.call;
  state.threads = std::make_shared<ThreadBlock>(core, shape, body, closure);
  state.threads->run();
  state.threads.reset();
  core_in(call).row = &rows::kSimtCall;
  for (const LentBuffer& buffer : state.lent) take_back(core, buffer);
  state.lent.clear();
}

void require_thread(const char* call) { running_threads(enter(call)); }

void wait_for_threads(const char* call, SourceLine place) {
  running_threads(enter({rows::kSimtBarrier, call})).wait_at_barrier(place);
}

uint64_t meet_warp(const char* call, const WarpRequest& request, SourceLine place) {
  Core& core = enter({rows::kSimtWarpCall, call});
  const auto width = static_cast<uint64_t>(request.width);
  if (width > kWarpSize || !std::has_single_bit(width)) {
    core.stop(Check::kBadArgument, [&] {
      return text("the width is {}, but must be a power of two up to {}", request.width, kWarpSize);
    });
  }
  if (request.kind < WarpRequest::kFromLane && request.element.type >= Type::kDouble) {
    core.stop(Check::kUnsupportedType, [&] {
      return text("the value is {}, which has no arithmetic", name_of(request.element.type));
    });
  }
  return running_threads(core).meet_warp(request, place);
}

bool prepare_atomic(const char* call, void* element, int bytes, bool may_poll) {
  Core& core = enter({rows::kSimtAtomic, call});
  ThreadBlock& threads = running_threads(core);
  if (const std::optional<Local> local = in_unified_buffer(core, element)) {
    core.memory.require_aligned("the element", *local, bytes);
    core.memory.access("the element", *local, 0, bytes, PIPE_V, Use::kWrite);
  } else {
    GlobalMemory& global = core.cluster.global;
    const Span span = global.confine(core, {"the element", {element, element}, 0, bytes, PIPE_V});
    if (span.size() < bytes) return false;
    global.note_use(span, Usage::kAtomic);
  }
  if (may_poll) {
    threads.note_poll(element, lane_at(static_cast<const std::byte*>(element), 0, 8 * bytes));
  } else {
    core.cluster.note_progress();
  }
  return true;
}

}  // namespace foothill::kernel
