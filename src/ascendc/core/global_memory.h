// Global memory as one launch sees it: whose bounds an address has, and where garbage lies.
#pragma once

#include <deque>
#include <string>

#include "ascendc/core/core_order.h"
#include "ascendc/core/garbage.h"
#include "ascendc/core/history_map.h"
#include "ascendc/core/launch.h"
#include "ascendc/language/operands.h"
#include "runtime/submission.h"

namespace foothill::ascendc {

struct GlobalAccess {
  const char* operand;
  kernel::Global tensor;
  int64_t offset;
  int64_t bytes;
  pipe_t pipe;

  uint64_t address() const { return reinterpret_cast<uintptr_t>(tensor.address) + offset; }
};

class GlobalMemory {
 public:
  explicit GlobalMemory(Cluster& cluster);

  // Returns the origin of the garbage that it puts in `shadow`, if any.
  OriginId read(Core& core, const GlobalAccess& access, std::byte* data, std::byte* shadow);
  // Copies combine with what is there if the core is in an atomic mode.
  void write(Core& core, const GlobalAccess& access, const Shadowed& from);
  // The part of the access that is in bounds, or none if its start is not. Reports the rest.
  Span confine(Core& core, const GlobalAccess& access);
  // For bytes that the kernel is given a reference to.
  void assume_written(Span span) { garbage_.erase(span.begin, span.end); }

  // Where the kernel's own part starts, of the launch's workspace or else of the one that `given`
  // points to.
  void* user_workspace(void* given = nullptr);

  // "bytes [0, 32) of output z"
  std::string describe(Span span) const;

  // For what the kernel reaches other than by read and write.
  void note_use(Span span, Usage use);

  // Both at the end of the launch.
  void announce_uses() const;
  void report_garbage_in_outputs();

 private:
  enum class Kind { kTensor, kWorkspace, kShortWorkspace };

  struct Region {
    std::string name;
    Span span;
    Kind kind = Kind::kTensor;
  };
  struct Garbage {
    OriginId origin = 0;
    Call stored_by;  // No site: the workspace as the launch found it.
    int core = 0;
    bool was_read_back = false;

    bool operator==(const Garbage&) const = default;
  };
  struct HashOfGarbage {
    size_t operator()(const Garbage& garbage) const {
      return std::hash<Site>()(garbage.stored_by.site) + size_t{garbage.origin} * 65537 +
             garbage.core;
    }
  };

  // The part of an access that is in bounds, and the origin for the rest of a read.
  struct Confined {
    Span span;
    OriginId outside = 0;
  };

  // With `is_followed`, the access is a read whose bytes outside become garbage.
  Confined confine(Core& core, const GlobalAccess& access, bool is_followed);
  const Region* region_around(uint64_t address) const;
  const Region* region_for(const GlobalAccess& access);
  void add_workspace(void* address, int64_t bytes);
  OriginId find_garbage(Span span, std::byte* shadow);
  void note_garbage(Core& core, Span span, const std::byte* shadow, OriginId origin);

  Cluster& cluster_;
  std::deque<Region> regions_;
  std::byte* user_workspace_ = nullptr;
  HistoryMap<Garbage, HashOfGarbage> garbage_;
  const bool is_observed_ = running_submission() != nullptr;
  std::array<HistoryMap<bool>, 3> used_;  // By Usage.
};

}  // namespace foothill::ascendc
