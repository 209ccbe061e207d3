// The marker interface through which torch_npu's caching allocator announces each tensor's block.
// check/region_request.cc gets it to do so.
#include <span>

#include "base/boundary.h"
#include "plugin/exported.h"
#include "runtime/memory.h"

using namespace foothill;

namespace {

// torch_npu sets only the members that are named here.
struct Range {
  uint32_t device;
  const void* address;
  uint64_t size;
};

struct NewRanges {
  uint64_t unset[2];
  size_t count;
  const Range* ranges;
};

struct Reference {
  int kind;
  const void* address;
};

struct EndedRanges {
  size_t count;
  const Reference* references;
};

}  // namespace

// All domains are one.
FOOTHILL_PLUGIN_API const void* mstxDomainCreateA(const char* /*name*/) {
  static const char kDomain = 0;
  return &kDomain;
}

// The heaps are Foothill's own allocations, which it knows.
FOOTHILL_PLUGIN_API const void* mstxMemHeapRegister(const void* domain, const void* /*heap*/) {
  return domain;
}

FOOTHILL_PLUGIN_API void mstxMemRegionsRegister(const void* /*domain*/, const NewRanges* batch) {
  runtime_call("PyTorch", [&] {
    for (const Range& range : std::span(batch->ranges, batch->count)) {
      begin_region(range.address, range.size);
    }
  });
}

FOOTHILL_PLUGIN_API void mstxMemRegionsUnregister(const void* /*domain*/,
                                                  const EndedRanges* batch) {
  for (const Reference& ended : std::span(batch->references, batch->count)) {
    end_region(ended.address);
  }
}
