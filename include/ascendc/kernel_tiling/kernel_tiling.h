// The tiling structs of Matmul and of the routines, by the global names that kernels use.
#pragma once

#include "cube_tiling.h"
#include "routine_tilings.h"

using namespace AscendC::tiling;

namespace AscendC {
using namespace tiling;
}
