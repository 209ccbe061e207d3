#include "runtime/all_streams.h"

#include <algorithm>
#include <new>

#include "runtime/stream.h"

namespace foothill {
namespace {

// Under the streams' lock.
struct Registry {
  std::vector<std::weak_ptr<Stream>> streams;
  StreamId next_id = 0;
};

// It is made in place, since a free must not allocate, and is never destroyed.
Registry& registry() {
  alignas(Registry) static std::byte room[sizeof(Registry)];
  static Registry& instance = *new (room) Registry;
  return instance;
}

}  // namespace

std::shared_ptr<Stream> make_stream(int device, const void* context, bool is_default) {
  const StreamsLock lock = lock_streams();
  auto stream = std::make_shared<Stream>(registry().next_id++, device, context, is_default);
  std::erase_if(registry().streams, [](const auto& other) { return other.expired(); });
  registry().streams.push_back(stream);
  return stream;
}

std::vector<std::shared_ptr<Stream>> all_streams() {
  std::vector<std::shared_ptr<Stream>> found;
  const StreamsLock lock = lock_streams();
  for (const std::weak_ptr<Stream>& stream : registry().streams) {
    if (auto alive = stream.lock()) found.push_back(std::move(alive));
  }
  return found;
}

void keep_for_queued_work(const std::shared_ptr<void>& resource) noexcept {
  StreamsLock lock = lock_streams();
  const std::vector<std::weak_ptr<Stream>>& streams = registry().streams;
  // From the back, as others may be erased while this one waits.
  for (size_t left = streams.size(); left > 0; left = std::min(left - 1, streams.size())) {
    const std::shared_ptr<Stream> stream = streams[left - 1].lock();
    if (!stream || stream->queue().is_idle()) continue;
    TaskQueue& queue = stream->queue();
    const uint64_t position = queue.submitted();
    try {
      queue.deferred_frees().hold(resource, position);
    } catch (const std::bad_alloc&) {
      queue.run_until_host_is_needed(lock, [&] { return queue.completed() >= position; });
    }
  }
}

void release_kept_resources() {
  for (const std::shared_ptr<Stream>& stream : all_streams()) {
    StreamsLock lock = lock_streams();
    TaskQueue& queue = stream->queue();
    queue.run_until_host_is_needed(lock, [&] { return queue.deferred_frees().empty(); });
  }
}

void finish_what_can_finish() {
  for (const std::shared_ptr<Stream>& stream : all_streams()) {
    StreamsLock lock = lock_streams();
    TaskQueue& queue = stream->queue();
    const uint64_t position = queue.submitted();
    queue.run_until_host_is_needed(lock, [&] {
      return queue.completed() >= position || queue.waits_for_task_on_this_thread();
    });
  }
}

void reset_streams_in_forked_child() {
  for (const std::weak_ptr<Stream>& weak : registry().streams) {
    if (const std::shared_ptr<Stream> stream = weak.lock()) stream->reset_in_forked_child();
  }
}

}  // namespace foothill
