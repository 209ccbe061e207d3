// Tells whether a file has changed, without reading it.
#pragma once

#include <ctime>
#include <string>

#include "cli/files.h"

namespace foothill::cli {

// It differs once the file is edited, replaced, made or removed, unless that happens within the
// clock tick of its last change. A folder's stamp does not follow its contents.
std::string stamp_of(const fs::path& path);

// Files are dated by a clock that moves in ticks of some milliseconds. After this returns, a change
// gets a later date than the time of the call.
void wait_for_next_tick();

// Divides the changes of files into earlier and later ones.
class Moment {
 public:
  static Moment now();

  // Also true where the file's date is too coarse to tell.
  bool precedes_change_of(const fs::path& path) const;

 private:
  timespec time_{};
};

}  // namespace foothill::cli
