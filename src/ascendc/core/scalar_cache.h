// SetValue on global memory goes into the core's cache, which writes back whole lines at a time of
// its own choosing. Here the store is made at once, and this reports where a device would differ.
#pragma once

#include <map>

#include "ascendc/core/core_order.h"

namespace foothill::ascendc {

class ScalarCaches {
 public:
  void store(Core& core, Span span);
  void copy_write(Core& core, Span span) const;
  void read(Core& core, Span span, pipe_t pipe) const;

  void flush_line(Core& core, uint64_t address);
  void flush_all(Core& core);

  // After a barrier that every core took part in.
  void forget_flushed();

 private:
  struct Line {
    Touch store;         // The latest.
    uint64_t dirty = 0;  // A bit for each byte.

    bool operator==(const Line&) const = default;
  };
  struct HashOfLine {
    size_t operator()(const Line& line) const { return line.store.hash() * 31 + line.dirty; }
  };

  void flush(Core& core, uint64_t first_line, uint64_t end_line);

  // All three go by the line's number.
  HistoryMap<Line, HashOfLine> lines_;
  std::map<int, IntervalMap<bool>> dirtied_by_core_;
  IntervalMap<bool> flushed_;
};

}  // namespace foothill::ascendc
