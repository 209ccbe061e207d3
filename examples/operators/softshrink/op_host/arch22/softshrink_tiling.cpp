// Ascend 910B, where Select needs 8 KiB of the Unified Buffer left free.
#include "../softshrink_tiling.h"

namespace optiling {

IMPL_OP_OPTILING(Softshrink).Tiling(TileSoftshrink<false>);

}  // namespace optiling
