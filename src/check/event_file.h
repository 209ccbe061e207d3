// A plain file with a list of JSON objects, which is valid JSON whenever and however the process
// ends. It needs no signal handler, and holds nothing back in memory.
//
// The file ends in a run of spaces and then the list's closing brackets. An object is written over
// the spaces, within one page, and Linux cuts a write short only between pages. To make more room,
// spaces are added after the brackets, which then cross them in steps of one store each.
//
// One thread at a time may use it. Where a function returns false, errno says why.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace foothill::check {

constexpr std::string_view kEventsOpening = R"({"displayTimeUnit": "ns", "traceEvents": [)";
constexpr std::string_view kEventsClosing = "\n]}\n";

class EventFile {
 public:
  // Any lock on `locked` lasts until this is destroyed, even if the program closes all descriptors.
  // A forked child does not inherit it.
  EventFile(std::string path, Descriptor locked);
  ~EventFile();
  EventFile(const EventFile&) = delete;
  EventFile& operator=(const EventFile&) = delete;

  // Replaces the file's contents with an empty list.
  bool start();

  // Sets `place` to where the object begins. One that is longer than a page must end in an object
  // whose values are strings.
  bool add(std::string_view object, off_t& place);

  // Replaces the first few characters of an object.
  bool amend(off_t place, std::string_view start);

  // Takes away the spaces. More may still be added.
  bool trim();

 private:
  bool is_open() const;
  bool is_in_place() const;
  bool keep_open();
  bool is_unchanged();
  bool reserve(off_t end);
  bool append(std::string_view piece, off_t& place);
  bool add_long(std::string_view line, off_t& place);
  bool move_brackets(off_t from, off_t to, std::string_view brackets);

  std::string path_;
  FileIdentity identity_;
  pid_t process_;
  void* lock_holder_;
  Descriptor file_;
  off_t used_ = 0;     // The spaces begin here,
  off_t closing_ = 0;  // and end here.
  off_t growth_ = 0;   // It starts small after a trim, since few objects come then.
  bool is_empty_ = true;
};

}  // namespace foothill::check
