#include "plugin/exported.h"

// torch_npu sets determinism before every operator, also in a job of one process. Foothill's
// results are deterministic either way.
FOOTHILL_PLUGIN_API int HcclSetConfig(int /*option*/, int /*value*/) { return 0; }
