// Judges a planned call by its operator's ChipData.
#pragma once

#include <optional>

#include "base/error.h"
#include "opbase/call_facts.h"

namespace foothill {

// What `chip` would answer, or nothing if it is not known to refuse the call. The message names the
// argument, the rule, the families that would accept the call, and the source.
std::optional<Error> refusal_by(const Chip& chip, const Binder& planned, FormatTags tags);

}  // namespace foothill
