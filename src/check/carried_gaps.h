// Where the unwritten bytes of a copy's source land in its target.
//
// Each function gives up after 65,536 gaps, and the rest of the target then counts as written.
#pragma once

#include <vector>

#include "check/written_bytes.h"
#include "runtime/submission.h"

namespace foothill::check {

// For the runtime's copies, whose views are rows of bytes.
std::vector<ByteRange> gaps_after_copy(WrittenBytes& source, const OperandUse& from,
                                       const OperandUse& to);

// For a copy of elements, which may convert, reorder and broadcast them.
std::vector<ByteRange> gaps_after_tensor_copy(WrittenBytes& source, const OperandUse& from,
                                              const OperandUse& to);

}  // namespace foothill::check
