#include "runtime/stream_order.h"

#include "runtime/streams_lock.h"

namespace foothill {

void OrderPoint::tell_host() const {
  if (!any_observer()) return;
  waited_for.tell_host();
  stream->learn(position);
  notify(&Observer::on_synchronize, StreamPoint{stream->stream, position});
}

OrderPoint StreamOrder::point_at(uint64_t position) const {
  OrderPoint point{progress_, position};
  point.waited_for.add(waited_for_);
  return point;
}

void StreamOrder::announce(const Task& task, uint64_t position) const {
  Submission& submission = *task.submission();
  submission.stream = progress_;
  submission.position = position;
  submission.past.add(waited_for_);
  notify(&Observer::on_submit, task, id());
}

void StreamOrder::note_wait(const OrderPoint& record) {
  if (!any_observer()) return;
  waited_for_.add(record.waited_for);
  waited_for_.add(record.stream, record.position);
  notify(&Observer::on_wait, id(), StreamPoint{record.stream->stream, record.position});
}

void StreamOrder::note_end_of_wait(StreamId awaited, Clock::time_point asked_at) const {
  notify(&Observer::on_wait_end, *progress_, awaited, asked_at);
}

void StreamOrder::tell_host(uint64_t position) const {
  if (!any_observer()) return;
  StreamsLock lock = lock_streams();
  waited_for_.tell_host();
  progress_->learn(position);
  lock.unlock();
  notify(&Observer::on_synchronize, StreamPoint{id(), position});
}

void StreamOrder::tell_host_of_drop(uint64_t position) const {
  notify(&Observer::on_synchronize, StreamPoint{id(), position});
}

}  // namespace foothill
