// FOOTHILL_AUTO_SYNC_OFF on a kernel's command line stands for --cce-auto-sync=off.
#pragma once

#include "ascendc/language/qualifiers.h"

namespace foothill::kernel {

__attribute__((visibility("default"))) void turn_off_auto_sync();

// A program may hold kernels of both kinds, so each tells its core as it runs: when it makes a
// TPipe or sets a global tensor, one of which comes before any work.
FOOTHILL_INLINE void tell_of_auto_sync() {
#ifdef FOOTHILL_AUTO_SYNC_OFF
  turn_off_auto_sync();
#endif
}

}  // namespace foothill::kernel
