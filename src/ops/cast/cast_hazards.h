#pragma once

#include "opbase/checks.h"

namespace foothill {

// In checking mode, makes a cast first look for values that an A2 chip does not convert exactly.
Work watching_for_hazards(Work cast, const Rules& rules, const Operand& self, aclDataType to);

}  // namespace foothill
