// Ascend 950, whose vector unit works in registers. The tiles may fill the Unified Buffer.
#include "../softshrink_tiling.h"

namespace optiling {

IMPL_OP_OPTILING(Softshrink).Tiling(TileSoftshrink<true>);

}  // namespace optiling
