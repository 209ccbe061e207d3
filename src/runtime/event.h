#pragma once

#include <memory>
#include <vector>

#include "runtime/capture.h"
#include "runtime/handle_table.h"
#include "runtime/stream.h"

namespace foothill {

// An event is its latest record. Queued waits hold the record that they were given, so an event
// may be recorded again, reset or destroyed at any time. Any thread may use it.
class Event {
 public:
  // An external event is meant to cross the edge of a graph, which Foothill does not support.
  Event(bool is_external, bool is_ex) : is_external_(is_external), is_ex_(is_ex) {}

  // Whether it comes from aclrtCreateEventExWithFlag. Only checking mode asks.
  bool is_ex() const { return is_ex_; }

  void record(Stream& stream);
  // Takes effect when `stream` gets there.
  void reset(Stream& stream);
  // Makes `stream` wait for the latest record, if there is one.
  void hold(Stream& stream);

  // What waits refer to, even after a reset, so that their order does not depend on timing.
  std::shared_ptr<Marker> latest() const;
  // The same, but null once a reset has taken effect.
  std::shared_ptr<Marker> standing() const;
  // Whether every stream that was made to wait has got past the wait. If so, that counts as
  // synchronising with what they waited for.
  bool waits_are_over();

 private:
  void forget_finished_waits();
  void require_capturable(const Stream& stream) const;
  void require_not_captured() const;

  const bool is_external_;
  const bool is_ex_;
  std::optional<CapturedRecord> captured_;  // It takes the place of `latest_`.
  std::shared_ptr<Marker> latest_;
  std::shared_ptr<Marker> reset_;
  std::vector<std::shared_ptr<Marker>> waits_;
  std::shared_ptr<Marker> last_awaited_;
};

HandleTable<Event>& event_handles();

// Fails unless the event has been recorded and has completed.
Clock::time_point completion_time(aclrtEvent event, const char* name);

}  // namespace foothill
