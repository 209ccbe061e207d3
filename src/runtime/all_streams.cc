#include "runtime/all_streams.h"

#include <atomic>
#include <new>
#include <optional>

#include "runtime/graph_memory.h"
#include "runtime/memory.h"
#include "runtime/stream.h"
#include "runtime/stream_list.h"

namespace foothill {
namespace {

// It is made in place, since the fork handler must not allocate, and is never destroyed.
StreamList& registry() {
  alignas(StreamList) static std::byte room[sizeof(StreamList)];
  static StreamList& instance = *new (room) StreamList;
  return instance;
}
[[maybe_unused]] const auto& registry_at_load = registry();

// Of the queues that are about to hold `allocation`, waits for the fullest that has no room.
void make_room_to_hold(StreamsLock& lock, uint64_t allocation) {
  Stream* fullest = nullptr;
  BusyLink::for_each_possible_user(allocation, [&](Stream& stream) {
    if (stream.queue().has_room_for(0)) return;
    if (fullest == nullptr || stream.queue().held().bytes() > fullest->queue().held().bytes()) {
      fullest = &stream;
    }
  });
  if (fullest != nullptr) fullest->weak_from_this().lock()->queue().make_room_for(lock, 0);
}

// For when there is no memory even to note what a queue holds.
void finish_possible_users(StreamsLock& lock, uint64_t allocation) {
  for (StreamId done = kNoStream;;) {
    Stream* next = nullptr;
    BusyLink::for_each_possible_user(allocation, [&](Stream& stream) {
      if (stream.id() > done && (next == nullptr || stream.id() < next->id())) next = &stream;
    });
    if (next == nullptr) return;
    done = next->id();
    next->weak_from_this().lock()->queue().finish_what_can_finish(lock);
  }
}

}  // namespace

std::shared_ptr<Stream> make_stream(int device, const void* context, bool is_default) {
  static std::atomic<StreamId> next_id = 0;
  auto stream = std::make_shared<Stream>(next_id++, device, context, is_default);
  registry().add(stream);
  return stream;
}

std::vector<std::shared_ptr<Stream>> all_streams() { return registry().alive(); }

void keep_while_in_use(const Freed& freed, const void* address) noexcept {
  keep_for_graphs(freed.id, freed.memory);
  StreamsLock lock = lock_streams();
  make_room_to_hold(lock, freed.id);
  std::optional<size_t> bytes;
  bool is_held_by_all = true;
  BusyLink::for_each_possible_user(freed.id, [&](Stream& stream) {
    if (!bytes) bytes = find_past_allocation(address).value_or(Allocation()).size;
    is_held_by_all = stream.queue().try_to_hold(freed.memory, *bytes) && is_held_by_all;
  });
  if (!is_held_by_all) finish_possible_users(lock, freed.id);
}

void release_kept_resources() {
  for (const std::shared_ptr<Stream>& stream : all_streams()) {
    StreamsLock lock = lock_streams();
    TaskQueue& queue = stream->queue();
    const uint64_t position = queue.submitted();
    queue.run_until_host_is_needed(
        lock, [&] { return !queue.held().has_resources() || queue.completed() >= position; });
  }
}

void finish_what_can_finish() {
  for (const std::shared_ptr<Stream>& stream : all_streams()) {
    StreamsLock lock = lock_streams();
    stream->queue().finish_what_can_finish(lock);
  }
}

void reset_streams_in_forked_child() {
  registry().for_each_under_lock([](const auto& stream) { stream->reset_in_forked_child(); });
}

}  // namespace foothill
