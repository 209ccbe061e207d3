// Where the unwritten bytes of a copy's source land in its target.
#pragma once

#include "check/gaps.h"
#include "check/written_bytes.h"
#include "runtime/submission.h"

namespace foothill::check {

// For the runtime's copies, whose views are rows of bytes.
Gaps gaps_after_copy(WrittenBytes& source, const OperandUse& from, const OperandUse& to);

// For a copy of elements, which may convert, reorder and broadcast them.
Gaps gaps_after_tensor_copy(WrittenBytes& source, const OperandUse& from, const OperandUse& to);

}  // namespace foothill::check
