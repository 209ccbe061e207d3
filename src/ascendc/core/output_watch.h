// Finds outputs that a launch leaves unwritten. docs/ascendc/rules.md gives the reasoning.
//
// Writes by the language's calls are recorded. Those through a raw pointer only show as bytes that
// have changed, so each watched argument is compared with what it held before the launch.
#pragma once

#include <vector>

#include "ascendc/core/core_order.h"
#include "ascendc/core/launch.h"

namespace foothill::ascendc {

class OutputWatch {
 public:
  explicit OutputWatch(Cluster& cluster);

  // For a read or an atomic update, after which the old values matter.
  void note_use_of_values(Span span);
  void note_write(const Core& core, Span span);
  // The scalar unit has an integer from the data, so the data may decide what is written.
  void note_index() { has_index_ = true; }

  // At the end of a launch with no error.
  void report_unwritten() const;

 private:
  struct Argument {
    const KernelMemory* memory;
    Span span;
    bool is_watched = false;
    std::vector<std::byte> before = {};  // Empty if it was all zeros.
    bool has_used_values = false;
    Call written_by = {};  // The latest write.
    int core = 0;
  };
  struct Holes {
    Span first = {};
    int64_t bytes = 0;
    bool have_changed = false;
  };

  Holes holes_in(const Argument& argument) const;
  bool is_worth_watching(const Argument& argument) const;
  bool may_scatter() const;
  bool is_meant_to_be_full(const Argument& argument, const Holes& holes) const;
  bool is_meant_to_be_written(const Argument& argument, bool has_any_effect) const;

  Cluster& cluster_;
  std::vector<Argument> arguments_;
  HistoryMap<bool> written_;
  bool has_index_ = false;
};

}  // namespace foothill::ascendc
