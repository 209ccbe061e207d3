// Finds the few elements of a long line that may be among its least or greatest, before any key
// is made.
#pragma once

#include <cstddef>
#include <cstdint>

#include "acl/acl_base.h"

namespace foothill {

bool shortlist_pays(int64_t length, int64_t wanted);

// Writes rising positions, among which are those of the first `wanted` elements in the order of
// the keys, and returns how many. `type` is one that ordered_type gives. `spare` has room for the
// line.
int64_t shortlist(aclDataType type, const std::byte* line, int64_t length, int64_t wanted,
                  bool descending, int64_t* positions, void* spare);

}  // namespace foothill
