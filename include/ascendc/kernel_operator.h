// The Ascend C kernel language. docs/ascendc/language.md lists what it has.
#pragma once

#include "ascendc/language/arithmetic.h"
#include "ascendc/language/assertions.h"
#include "ascendc/language/compare.h"
#include "ascendc/language/copies.h"
#include "ascendc/language/copy_built_ins.h"
#include "ascendc/language/cores.h"
#include "ascendc/language/debugging.h"
#include "ascendc/language/launch.h"
#include "ascendc/language/merging.h"
#include "ascendc/language/own_memory.h"
#include "ascendc/language/queues.h"
#include "ascendc/language/rearrange.h"
#include "ascendc/language/reductions.h"
#include "ascendc/language/routines.h"
#include "ascendc/language/scalar_unit.h"
#include "ascendc/language/scalars.h"
#include "ascendc/language/synchronisation.h"
#include "ascendc/language/tensor_lists.h"
#include "ascendc/language/tiling.h"
#include "ascendc/language/utilities.h"

namespace tik2 = AscendC;  // NOLINT(misc-unused-alias-decls)
