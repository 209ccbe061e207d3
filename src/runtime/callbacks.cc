#include "runtime/callbacks.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

#include "base/report.h"

namespace foothill {
namespace {

struct Delivery {
  StreamId stream;
  pthread_t thread;
  aclrtCallback callback;
  void* argument;
  std::shared_ptr<Marker> done;
};

struct Mailbox {
  std::mutex mutex;
  std::condition_variable arrived;
  std::map<StreamId, pthread_t> subscribers;
  std::deque<Delivery> deliveries;

  bool is_subscribed(pthread_t thread, StreamId stream) const {
    const auto found = subscribers.find(stream);
    return found != subscribers.end() && found->second == thread;
  }
};

Mailbox& mailbox() {
  static Mailbox& instance = *new Mailbox;
  return instance;
}

void drop(const Delivery& delivery) {
  delivery.done->reach();
  print_report({Severity::kWarning,
                "callback-dropped",
                text("a callback of stream {} never ran: its thread was unsubscribed first",
                     delivery.stream),
                {"Keep calling aclrtProcessReport until the stream has been synchronised."}});
}

void deliver(const Delivery& delivery) {
  const std::lock_guard lock(mailbox().mutex);
  if (!mailbox().is_subscribed(delivery.thread, delivery.stream)) return drop(delivery);
  mailbox().deliveries.push_back(delivery);
  mailbox().arrived.notify_all();
}

void remove_subscriber(StreamId stream) {
  mailbox().subscribers.erase(stream);
  std::erase_if(mailbox().deliveries, [&](const Delivery& delivery) {
    if (delivery.stream == stream) drop(delivery);
    return delivery.stream == stream;
  });
}

Delivery take_delivery(Deadline deadline) {
  const pthread_t self = pthread_self();
  Mailbox& box = mailbox();
  std::unique_lock lock(box.mutex);
  auto next = box.deliveries.end();
  const auto found = [&] {
    next = std::find_if(box.deliveries.begin(), box.deliveries.end(),
                        [&](const Delivery& delivery) { return delivery.thread == self; });
    return next != box.deliveries.end();
  };
  // A thread may start its loop before it is subscribed, so that alone is no reason to stop.
  if (!deadline) {
    box.arrived.wait(lock, found);
  } else if (!box.arrived.wait_until(lock, *deadline, found)) {
    if (std::none_of(box.subscribers.begin(), box.subscribers.end(),
                     [&](const auto& entry) { return entry.second == self; })) {
      fail(ACL_ERROR_RT_THREAD_SUBSCRIBE, "this thread is subscribed to no stream");
    }
    fail(ACL_ERROR_RT_REPORT_TIMEOUT, "timeout has passed, but no callback has come");
  }
  Delivery delivery = std::move(*next);
  box.deliveries.erase(next);
  return delivery;
}

}  // namespace

void subscribe(pthread_t thread, const Stream& stream) {
  const std::lock_guard lock(mailbox().mutex);
  const auto [entry, added] = mailbox().subscribers.emplace(stream.id(), thread);
  if (!added) {
    fail(ACL_ERROR_RT_STREAM_SUBSCRIBE, "stream {} can have one subscriber, and has thread {}",
         stream.id(), entry->second);
  }
}

void unsubscribe(pthread_t thread, const Stream& stream) {
  const std::lock_guard lock(mailbox().mutex);
  if (!mailbox().is_subscribed(thread, stream.id())) {
    fail(ACL_ERROR_RT_THREAD_SUBSCRIBE, "threadId is {}, which is not subscribed to stream {}",
         thread, stream.id());
  }
  remove_subscriber(stream.id());
}

void end_subscription(const Stream& stream) {
  const std::lock_guard lock(mailbox().mutex);
  remove_subscriber(stream.id());
}

void launch_callback(Stream& stream, aclrtCallback callback, void* argument, bool blocking) {
  Delivery delivery{stream.id(), {}, callback, argument, nullptr};
  {
    const std::lock_guard lock(mailbox().mutex);
    const auto found = mailbox().subscribers.find(stream.id());
    if (found == mailbox().subscribers.end()) {
      fail(ACL_ERROR_RT_STREAM_NO_CB_REG,
           "stream {} has no subscribed thread: call aclrtSubscribeReport first", stream.id());
    }
    delivery.thread = found->second;
  }
  delivery.done = std::make_shared<Marker>(delivery.thread);
  stream.launch_then_hold(Task::of_action("aclrtLaunchCallback", [=] { deliver(delivery); }),
                          blocking ? delivery.done : nullptr);
}

void process_one_callback(Deadline deadline) {
  const Delivery delivery = take_delivery(deadline);
  try {
    delivery.callback(delivery.argument);
  } catch (...) {
    delivery.done->reach();
    throw;
  }
  delivery.done->reach();
}

}  // namespace foothill
