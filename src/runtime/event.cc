#include "runtime/event.h"

#include <mutex>

namespace foothill {
namespace {

std::mutex& events_mutex() {
  static ForkSafe<std::mutex> mutex(LockRank::kEvents);
  return mutex;
}
[[maybe_unused]] const auto& events_mutex_at_load = events_mutex();

}  // namespace

void Event::require_capturable(const Stream& stream) const {
  if (is_external_)
    stream.require_not_recording("use an ACL_EVENT_EXTERNAL event here",
                                 ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
}

void Event::require_not_captured() const {
  if (captured_ && is_being_captured(*captured_)) {
    fail(ACL_ERROR_RT_EVENT_CAPTURED,
         "event was recorded in a capture, so only streams can wait for it");
  }
}

void Event::record(Stream& stream) {
  require_capturable(stream);
  std::optional<CapturedRecord> captured = capture_record(stream);
  std::shared_ptr<Marker> marker = captured ? nullptr : stream.record();
  const std::lock_guard lock(events_mutex());
  captured_ = std::move(captured);
  latest_ = std::move(marker);
  reset_.reset();
}

void Event::reset(Stream& stream) {
  std::shared_ptr<Marker> marker = stream.mark();
  const std::lock_guard lock(events_mutex());
  reset_ = std::move(marker);
}

void Event::hold(Stream& stream) {
  require_capturable(stream);
  std::unique_lock lock(events_mutex());
  if (captured_) return capture_wait(stream, *captured_);
  std::shared_ptr<Marker> record = latest_;
  lock.unlock();
  if (!record) return;
  std::shared_ptr<Marker> passed = stream.wait_for(record);
  lock.lock();
  if (waits_.size() == waits_.capacity()) {
    forget_finished_waits();
    waits_.reserve(2 * waits_.size());  // So as many are added before the next search.
  }
  waits_.push_back(std::move(passed));
  last_awaited_ = std::move(record);
}

std::shared_ptr<Marker> Event::latest() const {
  const std::lock_guard lock(events_mutex());
  require_not_captured();
  return latest_;
}

std::shared_ptr<Marker> Event::standing() const {
  const std::lock_guard lock(events_mutex());
  require_not_captured();
  return reset_ && reset_->reached_at() ? nullptr : latest_;
}

bool Event::waits_are_over() {
  const std::lock_guard lock(events_mutex());
  while (!waits_.empty() && waits_.back()->reached_at()) waits_.pop_back();
  return waits_.empty() && (!last_awaited_ || last_awaited_->query());
}

void Event::forget_finished_waits() {
  std::erase_if(waits_, [](const auto& passed) { return passed->reached_at().has_value(); });
}

HandleTable<Event>& event_handles() {
  static auto& table = *new HandleTable<Event>(HandleKind::kEvent, "event");
  return table;
}
[[maybe_unused]] static const auto& event_handles_at_load = event_handles();

Clock::time_point completion_time(aclrtEvent event, const char* name) {
  const std::shared_ptr<Marker> record = event_handles().get(event, name)->standing();
  if (!record) fail(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "{} has not been recorded", name);
  const std::optional<Clock::time_point> time = record->reached_at();
  if (!time) {
    fail(ACL_ERROR_RT_EVENT_NOT_COMPLETE, "{} has not completed: synchronise it first", name);
  }
  return *time;
}

}  // namespace foothill
