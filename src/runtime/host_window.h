// The host's rights to shared pages that hold many buffers. The caller locks all windows as one.
//
// Each run of pages with equal rights is a mapping, and Linux allows a process about 65,000. So all
// windows share a budget of runs. Past it, pages are closed by guard markers, which cost no
// mapping. A system that has none leaves those pages open.
#pragma once

#include <cstddef>

#include "base/interval_map.h"
#include "base/view.h"

namespace foothill {

enum class HostRights { kNone, kRead, kAll };

class HostWindow {
 public:
  // Buffers' own ends take only part of the budget, so that pending copies can still be protected.
  enum class Purpose { kBuffer, kCopy };

  // The pages must be inaccessible.
  HostWindow(std::byte* start, size_t bytes);
  ~HostWindow();
  HostWindow(const HostWindow&) = delete;
  HostWindow& operator=(const HostWindow&) = delete;

  // The host gets at least these rights. Returns false if it gets more, here or nearby.
  bool set(ByteRange pages, HostRights rights, Purpose purpose = Purpose::kBuffer);
  // The same for a copy's pages that end at a gap. A gap that only markers close is made read-only
  // with them, so that the sources of many uploads can be one run.
  bool set_before_gap(ByteRange pages, int64_t gap_bytes, HostRights rights);
  // After all of the pages have been mapped again, inaccessible.
  void reset();

 private:
  bool set(ByteRange pages, ByteRange run, HostRights rights, Purpose purpose);
  HostRights rights_at(int64_t offset) const;
  int64_t runs_added_by(ByteRange pages, HostRights rights) const;
  void protect(ByteRange pages, HostRights rights);
  bool open_with_neighbour(ByteRange pages);
  bool guard(ByteRange pages);

  std::byte* start_;
  int64_t bytes_;
  IntervalMap<HostRights> rights_;  // Of every page, but for guard markers.
  int64_t runs_ = 0;                // Beyond the first.
  bool has_guards_ = false;
};

}  // namespace foothill
