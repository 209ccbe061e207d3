// A list of JSON objects that goes to a pipe or a device, in large pieces. It is valid JSON only
// once the list is closed. Where a function returns false, errno says why.
#pragma once

#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "check/event_file.h"

namespace foothill::check {

class EventStream {
 public:
  explicit EventStream(Descriptor stream);
  ~EventStream();
  EventStream(const EventStream&) = delete;
  EventStream& operator=(const EventStream&) = delete;

  bool add(std::string_view object);
  void close_list() { unwritten_ += kEventsClosing; }
  bool flush();

 private:
  // The program may have closed the descriptor, and opened a file of its own under that number.
  bool is_open() const { return identity_of(stream_.number()) == identity_; }

  Descriptor stream_;
  FileIdentity identity_;
  bool is_empty_ = true;
  std::string unwritten_{kEventsOpening};
};

}  // namespace foothill::check
