#include "runtime/callbacks.h"

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

#include "base/cancellation.h"
#include "base/fork.h"
#include "base/report.h"
#include "base/thread_sanitizer.h"

namespace foothill {
namespace {

struct Delivery {
  StreamId stream;
  pthread_t thread;
  aclrtCallback callback;
  void* argument;
  std::shared_ptr<Marker> done;  // Null unless the stream waits for it.
  std::shared_ptr<Submission> submission = {};
};

void forget_other_threads();

// What one thread has been handed. It exists while it is not empty or the thread is subscribed.
struct Inbox {
  std::deque<Delivery> deliveries;
  size_t blocking = 0;  // How many of them hold their stream.
  size_t subscriptions = 0;
};

struct Mailbox {
  ForkSafe<std::mutex> mutex{LockRank::kCallbacks, {.in_child = forget_other_threads}};
  std::condition_variable changed;
  std::map<StreamId, pthread_t> subscribers;
  std::map<pthread_t, Inbox> inboxes;

  bool is_subscribed(pthread_t thread, StreamId stream) const {
    const auto found = subscribers.find(stream);
    return found != subscribers.end() && found->second == thread;
  }

  bool is_subscribed(pthread_t thread) const {
    const auto found = inboxes.find(thread);
    return found != inboxes.end() && found->second.subscriptions > 0;
  }

  bool has_delivery(pthread_t thread) const {
    const auto found = inboxes.find(thread);
    return found != inboxes.end() && !found->second.deliveries.empty();
  }

  void remove_inbox_if_unused(pthread_t thread) {
    if (!is_subscribed(thread) && !has_delivery(thread)) inboxes.erase(thread);
  }
};

Mailbox& mailbox() {
  static Mailbox& instance = *new Mailbox;
  return instance;
}
[[maybe_unused]] const auto& mailbox_at_load = mailbox();

void forget_other_threads() {
  std::construct_at(&mailbox().changed);
  std::erase_if(mailbox().inboxes, [](const auto& entry) { return entry.first != pthread_self(); });
  for (auto& [thread, inbox] : mailbox().inboxes) {
    inbox.deliveries.clear();
    inbox.blocking = 0;
  }
  std::erase_if(mailbox().subscribers,
                [](const auto& entry) { return entry.second != pthread_self(); });
}

void finish(const Delivery& delivery) {
  if (delivery.done) delivery.done->reach();
}

void drop(const Delivery& delivery) {
  finish(delivery);
  print_report({Severity::kWarning, "callback-dropped",
                text("a callback of stream {} never ran: its thread was unsubscribed first",
                     delivery.stream)});
}

void drop_deliveries(Inbox& inbox, FunctionRef<bool(const Delivery&)> chosen) {
  std::erase_if(inbox.deliveries, [&](const Delivery& delivery) {
    if (!chosen(delivery)) return false;
    drop(delivery);
    if (delivery.done) --inbox.blocking;
    return true;
  });
}

void deliver(Delivery delivery) {
  if (Submission* observed = running_submission())
    delivery.submission = observed->shared_from_this();
  const std::lock_guard lock(mailbox().mutex);
  if (!mailbox().is_subscribed(delivery.thread, delivery.stream)) return drop(delivery);
  Inbox& inbox = mailbox().inboxes.at(delivery.thread);
  if (inbox.deliveries.emplace_back(std::move(delivery)).done) ++inbox.blocking;
  mailbox().changed.notify_all();
}

// Synchronising does not wait for callbacks that do not block, so a correct program may get here
// before its thread has taken them. They stay.
void remove_subscriber(StreamId stream) {
  const auto entry = mailbox().subscribers.extract(stream);
  if (!entry) return;
  Inbox& inbox = mailbox().inboxes.at(entry.mapped());
  --inbox.subscriptions;
  if (inbox.blocking > 0) {
    drop_deliveries(inbox, [&](const Delivery& delivery) {
      return delivery.stream == stream && delivery.done;
    });
  }
  mailbox().remove_inbox_if_unused(entry.mapped());
  mailbox().changed.notify_all();
}

Delivery take_delivery(Deadline deadline) {
  const pthread_t self = pthread_self();
  Mailbox& box = mailbox();
  std::unique_lock<std::mutex> lock(box.mutex);
  // A thread may start its loop before it is subscribed, so only losing a subscription ends the
  // wait.
  bool was_subscribed = false;
  const auto has_answer = [&] {
    was_subscribed = was_subscribed || box.is_subscribed(self);
    return box.has_delivery(self) || was_subscribed != box.is_subscribed(self);
  };
  if (const CancellationWindow window; deadline) {
    box.changed.wait_until(lock, *deadline, has_answer);
  } else {
    box.changed.wait(lock, has_answer);
  }
  if (!box.has_delivery(self)) {
    if (!box.is_subscribed(self))
      fail(ACL_ERROR_RT_THREAD_SUBSCRIBE, "this thread is subscribed to no stream");
    fail(ACL_ERROR_RT_REPORT_TIMEOUT, "timeout has passed, but no callback has come");
  }
  Inbox& inbox = box.inboxes.at(self);
  Delivery delivery = std::move(inbox.deliveries.front());
  inbox.deliveries.pop_front();
  if (delivery.done) --inbox.blocking;
  box.remove_inbox_if_unused(self);
  return delivery;
}

}  // namespace

void subscribe(pthread_t thread, const Stream& stream) {
  const std::lock_guard lock(mailbox().mutex);
  if (const auto entry = mailbox().subscribers.find(stream.id());
      entry != mailbox().subscribers.end()) {
    fail(ACL_ERROR_RT_STREAM_SUBSCRIBE, "stream {} can have one subscriber, and has thread {}",
         stream.id(), entry->second);
  }
  Inbox& inbox = mailbox().inboxes[thread];
  // The id may be that of a thread that has ended, whose callbacks are not this one's to run.
  if (inbox.subscriptions == 0) drop_deliveries(inbox, [](const Delivery&) { return true; });
  mailbox().subscribers.emplace(stream.id(), thread);
  ++inbox.subscriptions;
  mailbox().changed.notify_all();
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
  stream.require_not_recording("launch a callback");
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
  if (blocking) delivery.done = std::make_shared<Marker>(delivery.thread);
  stream.launch_then_hold(Task::of_action("aclrtLaunchCallback", [=] { deliver(delivery); }),
                          delivery.done);
}

void process_one_callback(Deadline deadline) {
  const Delivery delivery = take_delivery(deadline);
  if (delivery.submission) tell_host_of_past(*delivery.submission);
  try {
    const RunningScope running(delivery.done ? delivery.submission.get() : nullptr);
    const ClientCodeScope client_code;
    const CancellationWindow window;
    delivery.callback(delivery.argument);
  } catch (...) {
    finish(delivery);
    throw;
  }
  finish(delivery);
}

}  // namespace foothill
