// The file of FOOTHILL_REPORT. The processes of a run share it: each adds its own reports to those
// that it finds there. One thread at a time may use it.
#pragma once

#include <sys/types.h>

#include <map>
#include <span>
#include <string>

#include "base/output_path.h"
#include "base/report.h"

namespace foothill::check {

class ReportFile {
 public:
  explicit ReportFile(const std::string& pattern) : pattern_(pattern) {}

  const OutputPattern& pattern() const { return pattern_; }
  // Whether this process has written to it, which is never so for a stream before the end.
  bool is_started() const;

  // `own` is every report of this process. A stream is written only if this `is_last`. If it
  // returns false, errno says why, and the file is either gone or whole with a count of errors
  // above 0.
  bool write(std::span<const LoggedReport* const> own, bool is_last);

 private:
  bool add_to_file(std::span<const LoggedReport* const> own);

  OutputPattern pattern_;
  OutputPath path_;
  pid_t process_ = 0;  // The one that path_ was made for.
  std::map<const LoggedReport*, uint64_t> counts_in_file_;
};

}  // namespace foothill::check
