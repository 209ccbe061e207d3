// Accesses past a buffer or a tensor that are judged at the end of the launch.
//
// Kernels often round a count up, and drop the extra lanes later. So what such a read finds outside
// is garbage, and the read is an error only if that garbage reaches an output.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "ascendc/core/local_memory.h"

namespace foothill::ascendc {

class Cluster;

class Overruns {
 public:
  // It is called after the core has ended, and only for a report.
  using Description = std::function<std::string()>;

  explicit Overruns(Cluster& cluster) : cluster_(cluster) {}

  // Returns the origin for the bytes outside. `check` is ub-bounds or gm-bounds.
  OriginId note_read(Core& core, Check check, const char* operand, Description description);
  // For an access that leaves a global tensor by less than a block.
  void note_tail(Core& core, Use use, Description description);

  bool has_reads() const { return !reads_.empty(); }
  // What scalar arithmetic makes of such garbage cannot be followed.
  void note_scalar_use(const Core& core, OriginId origin);
  // False if the garbage is from no such read. `stored` says where it lies.
  bool report_in_output(OriginId origin, Describe stored);
  // Warns of all that has not been an error.
  void report_rest(bool was_stopped);

 private:
  struct Access {
    int core;
    Call call;
    std::vector<Site> stack;
    Description description;
  };
  struct Read {
    Access access;
    Check check;
    Call scalar_use = {};
    bool is_reported = false;
  };

  static Access access_by(const Core& core, Description description);
  void report(Severity severity, Check check, const Access& access, Describe notes);
  void report_tails();

  Cluster& cluster_;
  std::map<OriginId, Read> reads_;
  std::vector<Access> tails_;  // One for each site. A write comes first, if there is one.
  bool has_written_tail_ = false;
};

}  // namespace foothill::ascendc
