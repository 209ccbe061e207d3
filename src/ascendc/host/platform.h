#pragma once

#include "base/chip.h"
#include "platform/platform_infos_def.h"

namespace foothill::ascendc {

// It lasts for ever.
const fe::PlatFormInfos& platform_of(const Chip& chip);

}  // namespace foothill::ascendc
