// torch_npu looks these functions up by name. No header of the SDK declares them, because only
// their use by torch_npu is known.
#pragma once

#include "base/export.h"

#define FOOTHILL_PLUGIN_API extern "C" FOOTHILL_API
