// The next contents of a plain file, which replace the present ones in one step. A file has one
// draft at a time among all processes, so whoever holds it may read the file and add to it.
#pragma once

#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace foothill {

class LockedDraft {
 public:
  // Waits for any other draft of the file.
  explicit LockedDraft(std::string path);
  ~LockedDraft();
  LockedDraft(const LockedDraft&) = delete;
  LockedDraft& operator=(const LockedDraft&) = delete;

  // If it returns false, the file is as it was, and errno says why.
  bool publish(std::string_view contents);

 private:
  std::string path_;
  std::string draft_path_;
  Descriptor file_;
  int open_error_ = 0;
};

}  // namespace foothill
