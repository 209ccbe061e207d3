#include "check/event_stream.h"

#include <cerrno>

namespace foothill::check {

EventStream::EventStream(Descriptor stream)
    : stream_(std::move(stream)), identity_(identity_of(stream_.number())) {
  stream_.move_out_of_the_way();
}

EventStream::~EventStream() {
  if (!is_open()) stream_.release();
}

bool EventStream::add(std::string_view object) {
  constexpr size_t kMostUnwrittenBytes = size_t{256} << 10;
  unwritten_.append(std::exchange(is_empty_, false) ? "\n" : ",\n").append(object);
  return unwritten_.size() <= kMostUnwrittenBytes || flush();
}

bool EventStream::flush() {
  errno = EBADF;
  return is_open() && stream_.write(std::exchange(unwritten_, {}));
}

}  // namespace foothill::check
