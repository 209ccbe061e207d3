// TPipe, TBufPool, TBuf and TQue.
#include <algorithm>

#include "ascendc/core/cluster.h"
#include "base/arithmetic.h"

namespace foothill::kernel {

using namespace ascendc;

namespace {

constexpr int64_t kMostBuffersOfPipe = 64;

// The pipe that fills a queue's tensors, and the one that takes them.
std::pair<pipe_t, pipe_t> pipes_of(const Core& core, Route route) {
  using enum TPosition;
  // Where one core has both units, its vector pipe empties L0C.
  const pipe_t from_l0c =
      profile_of(core.cluster.launch.chip->family).has_split_cores ? PIPE_FIX : PIPE_V;
  if (route.from == GM && route.to == VECIN) return {PIPE_MTE2, PIPE_V};
  if (route.from == VECOUT && route.to == GM) return {PIPE_V, PIPE_MTE3};
  if (route.to == VECOUT && (route.from == VECIN || route.from == GM))
    return {PIPE_MTE2, PIPE_MTE3};
  if (route.from == VECIN && route.to == GM) return {PIPE_MTE2, PIPE_MTE3};
  if (route.from == VECOUT && route.to == VECIN) return {PIPE_MTE3, PIPE_MTE2};
  if (route.to == A1 || route.to == B1 || route.to == C1 || route.to == TSCM) {
    if (route.from == CO1) return {from_l0c, PIPE_MTE1};
    return {route.from == VECOUT || route.from == VECIN ? PIPE_MTE3 : PIPE_MTE2, PIPE_MTE1};
  }
  if (route.to == A2 || route.to == B2 || route.to == C2)
    return {route.from == GM ? PIPE_MTE2 : PIPE_MTE1, PIPE_M};
  if (route.from == CO1 || route.to == CO1) return {PIPE_M, from_l0c};
  if (route.from == CO2) return {PIPE_V, PIPE_MTE3};
  if (route.to == C2PIPE2GM) return {PIPE_FIX, PIPE_FIX};
  if (route.to == GM && (route.from == A1 || route.from == B1)) return {PIPE_MTE2, PIPE_MTE3};
  return {PIPE_V, PIPE_V};
}

Local take_from(Core& core, Pool& pool, TPosition position, int64_t bytes, int place_in_queue) {
  LocalMemory& memory = core.memory;
  core.require_size("the size", bytes);
  if (memory.buffer_of(pool.whole) == nullptr) {
    core.stop(Check::kQueueUse,
              [] { return "the pool has no memory: give it to InitBufPool first"; });
  }
  if (memory.space_of(memory.locate(position, 0)) != memory.space_of(pool.whole)) {
    core.stop(Check::kBadArgument, [&] {
      return text("a buffer at {} cannot come from a pool in {}", name_of(position),
                  name_of(memory.space_of(pool.whole)));
    });
  }
  bytes = round_up(bytes, kBlockBytes);
  const int64_t address = pool.whole.address + pool.used;
  pool.used += bytes;
  if (pool.used > pool.whole.bytes) {
    core.stop(Check::kUbOverflow, [&] {
      return text("with these {} bytes the pool's buffers take {}, but it has {}, from {}", bytes,
                  pool.used, pool.whole.bytes,
                  place_and_text_of(memory.buffer_of(pool.whole)->made_at));
    });
  }
  return memory.make_buffer_at(address, position, bytes, place_in_queue);
}

Local new_buffer(Core& core, TPosition position, int64_t bytes, int place_in_queue, Pool* pool) {
  if (position == TPosition::GM)
    core.stop(Check::kBadArgument, [] { return "a buffer's position must not be GM"; });
  if (pool != nullptr) return take_from(core, *pool, position, bytes, place_in_queue);
  if (core.memory.buffers_outside_pools() == kMostBuffersOfPipe) {
    core.warn(Check::kPipeLimit, [] {
      return text("this makes more than {} buffers, which is thought to be a TPipe's limit",
                  kMostBuffersOfPipe);
    });
  }
  return core.memory.make_buffer(position, bytes, place_in_queue);
}

Queue& queue_of(Core& core, int64_t id) {
  PipeObject& pipe = core.pipe_object;
  const auto place = static_cast<uint64_t>(id - pipe.first_queue_id);
  if (place < pipe.queues.size()) return pipe.queues[place];
  core.stop(Check::kQueueUse, [&] {
    return id == 0 ? "the queue has no buffers: give it to InitBuffer first"
                   : "the queue's buffers are gone: its TPipe has been reset or destroyed";
  });
}

std::string note_on(Core& core, const Queue& queue) {
  return text("\nthe {} queue has {} buffer(s) and depth {}, from {}", name_of(queue.position),
              queue.slots.size(), queue.depth,
              place_and_text_of(core.memory.buffer_of(queue.slots[0].whole)->made_at));
}

// The slot that a tensor was allocated from, or null after a report if it has none now.
Queue::Slot* slot_of(Core& core, Queue& queue, const Local& tensor) {
  const auto slot = std::ranges::find(queue.slots, tensor.buffer,
                                      [](const Queue::Slot& each) { return each.whole.buffer; });
  if (slot == queue.slots.end()) {
    core.memory.require_buffer("the tensor", tensor);
    core.warn(Check::kQueueUse, [&] {
      return text("the tensor is not from this queue{}{}", note_on(core, queue),
                  core.memory.note_on("the tensor", tensor));
    });
    return nullptr;
  }
  const Buffer& buffer = *core.memory.buffer_of(tensor);
  if (std::ranges::count(queue.entries, tensor.buffer,
                         [](const Queue::Entry& entry) { return entry.tensor.buffer; }) > 0) {
    core.warn(Check::kQueueUse, [&] {
      return "the tensor is still in the queue: a DeQue is missing" + note_on(core, queue);
    });
  }
  if (buffer.lease == tensor.lease) return &*slot;
  core.warn(Check::kQueueUse, [&] {
    return text("the tensor is used after FreeTensor at {}{}", place_of(buffer.freed_at),
                note_on(core, queue));
  });
  return nullptr;
}

void check_live_buffers(Core& core, const Queue& queue) {
  const int most = core.cluster.launch.chip->family == ChipFamily::k910A ? 4 : 8;
  int64_t live = 0;
  for (const Queue& other : core.pipe_object.queues) {
    if (other.position == queue.position)
      live += std::ranges::count(other.slots, false, &Queue::Slot::is_idle);
  }
  if (live <= most) return;
  core.warn(Check::kPipeLimit, [&] {
    return text("this makes {} live buffers in {} queues, but the most is thought to be {}", live,
                name_of(queue.position), most);
  });
}

void hand_over(Core& core, const Local& tensor, pipe_t to, const PipeClock& clock) {
  core.pipes.wait(to, clock);
  // A signal always carries its own epoch for the scalar unit.
  if (Buffer* buffer = core.memory.buffer_of(tensor)) buffer->handed_over = clock[PIPE_S];
}

void give_back_buffers(Core& core) {
  PipeObject& pipe = core.pipe_object;
  pipe.first_queue_id += std::ssize(pipe.queues);
  pipe.queues.clear();
  core.memory.reset();
  core.flags.allocated.clear();
  core.pipes.finish_all();
}

}  // namespace

void begin_pipe(void* pipe) {
  Core& core = enter("TPipe");
  if (core.pipe_object.address != nullptr) {
    return core.warn(Check::kPipeLimit, [&] {
      return text("the TPipe from {} is still alive, but a core is thought to allow one at a time",
                  place_of(core.pipe_object.made_at));
    });
  }
  core.pipe_object.address = pipe;
  core.pipe_object.made_at = core.call.site;
}

void end_pipe(void* pipe) {
  Core& core = enter("TPipe");
  if (core.pipe_object.address != pipe) return;
  core.pipe_object.address = nullptr;
  give_back_buffers(core);
}

void reset_pipe() { give_back_buffers(enter("Reset")); }

void* current_pipe() {
  Core& core = enter("GetTPipePtr");
  if (core.pipe_object.address == nullptr)
    core.stop(Check::kBadArgument, [] { return "the kernel has no TPipe yet"; });
  return core.pipe_object.address;
}

Local make_buffer(TPosition position, int64_t bytes, Pool* pool) {
  return new_buffer(enter("InitBuffer"), position, bytes, -1, pool);
}

void reset_pool(Pool& pool) {
  enter("Reset").pipes.finish_all();
  pool.used = 0;
}

Local rest_of_memory(TPosition position) {
  LocalMemory& memory = enter("PopStackBuffer").memory;
  const Space space = memory.space_of(memory.locate(position, 0));
  Local rest = memory.locate(position, memory.used(space));
  rest.bytes = std::max<int64_t>(0, memory.capacity(space) - memory.used(space));
  return rest;
}

void require_room(TPosition position, int64_t address, int64_t bytes) {
  Core& core = enter("Alloc");
  core.require_size("the address", address);
  core.require_size("the size", bytes);
  const Space space = core.memory.space_of(core.memory.locate(position, 0));
  if (address + bytes <= core.memory.capacity(space)) return;
  core.error(Check::kUbOverflow, [&] {
    return text("with these {} bytes the tensors take {}, but {} of {} has {}", bytes,
                address + bytes, name_of(space), core.cluster.launch.chip->name,
                core.memory.capacity(space));
  });
}

Local part_of_buffer(const char* call, const Local& buffer, int64_t offset, int64_t bytes) {
  enter(call).memory.require_inside("the tensor", buffer, offset, bytes);
  return {buffer.address + offset, bytes, buffer.buffer, buffer.lease};
}

int64_t make_queue(Route route, int64_t depth, int64_t buffers, int64_t bytes, Pool* pool) {
  Core& core = enter("InitBuffer");
  if (buffers < 1 || buffers > UINT8_MAX) {
    core.stop(Check::kQueueUse, [&] {
      return text("the number of buffers is {}, but must be from 1 to {}", buffers, UINT8_MAX);
    });
  }
  const bool lies_at_source = route.to == TPosition::GM ||
                              (route.from == TPosition::VECIN && route.to == TPosition::VECOUT);
  PipeObject& pipe = core.pipe_object;
  Queue& queue = pipe.queues.emplace_back(
      Queue{lies_at_source ? route.from : route.to, route, depth == 0 ? buffers : depth});
  for (int i = 0; i < buffers; ++i)
    queue.slots.push_back({new_buffer(core, queue.position, bytes, i, pool)});
  return pipe.first_queue_id + std::ssize(pipe.queues) - 1;
}

Local allocate_tensor(int64_t id) {
  Core& core = enter("AllocTensor");
  Queue& queue = queue_of(core, id);
  for (size_t tried = 0; tried < queue.slots.size(); ++tried) {
    Queue::Slot& slot = queue.slots[queue.next_slot];
    queue.next_slot = (queue.next_slot + 1) % queue.slots.size();
    if (!slot.is_idle) continue;
    slot.is_idle = false;
    slot.taken_at = core.call.site;
    check_live_buffers(core, queue);
    hand_over(core, slot.whole, pipes_of(core, queue.route).first, slot.freed);
    return slot.whole;
  }
  core.stop(Check::kQueueUse, [&] {
    std::string lines =
        "the queue has no free buffer: a FreeTensor is missing" + note_on(core, queue);
    for (const Queue::Slot& slot : queue.slots)
      lines += text("\none is held since AllocTensor at {}", place_of(slot.taken_at));
    return lines;
  });
}

void enqueue(int64_t id, const Local& tensor, Route route) {
  Core& core = enter("EnQue");
  Queue& queue = queue_of(core, id);
  slot_of(core, queue, tensor);
  if (std::ssize(queue.entries) >= queue.depth) {
    core.warn(Check::kQueueUse, [&] {
      return text("this puts {} tensors in a queue of depth {}{}", queue.entries.size() + 1,
                  queue.depth, note_on(core, queue));
    });
  }
  const auto [from, to] = pipes_of(core, route);
  queue.entries.push_back({tensor, to, core.pipes.signal(from)});
}

Local dequeue(int64_t id, const Local& wanted) {
  Core& core = enter("DeQue");
  Queue& queue = queue_of(core, id);
  if (queue.entries.empty()) {
    core.stop(Check::kQueueUse,
              [&] { return "the queue is empty: an EnQue is missing" + note_on(core, queue); });
  }
  auto found = std::ranges::find(queue.entries, wanted.buffer,
                                 [](const Queue::Entry& each) { return each.tensor.buffer; });
  if (found == queue.entries.end()) found = queue.entries.begin();
  const Queue::Entry entry = *found;
  queue.entries.erase(found);
  hand_over(core, entry.tensor, entry.to, entry.sent);
  // A queue holds buffers, not views of them.
  const Buffer* buffer = core.memory.buffer_of(entry.tensor);
  return buffer != nullptr
             ? Local{buffer->begin, buffer->bytes, entry.tensor.buffer, entry.tensor.lease}
             : entry.tensor;
}

void free_tensor(int64_t id, const Local& tensor) {
  Core& core = enter("FreeTensor");
  Queue& queue = queue_of(core, id);
  Queue::Slot* slot = slot_of(core, queue, tensor);
  if (slot == nullptr) return;
  Buffer& buffer = *core.memory.buffer_of(tensor);
  slot->whole.lease = ++buffer.lease;
  buffer.freed_at = core.call.site;
  slot->is_idle = true;
  slot->freed = core.pipes.signal(pipes_of(core, queue.route).second);
}

void wait_for_freed_tensors(int64_t id) {
  Core& core = enter("FreeAllEvent");
  const Queue& queue = queue_of(core, id);
  for (const Queue::Slot& slot : queue.slots)
    core.pipes.wait(pipes_of(core, queue.route).first, slot.freed);
}

int64_t count_in_queue(int64_t id, QueueCount what) {
  const Queue& queue = queue_of(enter("a query of a queue"), id);
  if (what == QueueCount::kIdle)
    return std::ranges::count(queue.slots, true, &Queue::Slot::is_idle);
  return what == QueueCount::kQueued ? std::ssize(queue.entries)
                                     : queue.depth - std::ssize(queue.entries);
}

}  // namespace foothill::kernel
