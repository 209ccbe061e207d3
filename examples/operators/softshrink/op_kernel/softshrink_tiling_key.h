// The entry's template argument: a schedule mode for each dtype.
#ifndef SOFTSHRINK_TILING_KEY_H_
#define SOFTSHRINK_TILING_KEY_H_

#include "ascendc/host_api/tiling/template_argument.h"

#define SOFTSHRINK_FLOAT 0
#define SOFTSHRINK_HALF 1
#define SOFTSHRINK_BFLOAT16 2

// clang-format off
ASCENDC_TPL_ARGS_DECL(Softshrink,
    ASCENDC_TPL_UINT_DECL(kMode, ASCENDC_TPL_8_BW, ASCENDC_TPL_UI_LIST,
                          SOFTSHRINK_FLOAT, SOFTSHRINK_HALF, SOFTSHRINK_BFLOAT16));

ASCENDC_TPL_SEL(
    ASCENDC_TPL_ARGS_SEL(
        ASCENDC_TPL_UINT_SEL(kMode, ASCENDC_TPL_UI_LIST,
                             SOFTSHRINK_FLOAT, SOFTSHRINK_HALF, SOFTSHRINK_BFLOAT16)));
// clang-format on

#endif
