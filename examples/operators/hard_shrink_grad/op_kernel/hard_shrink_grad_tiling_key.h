// The entry's template arguments: three types, each with one buffer a queue (0) or two (1).
#ifndef HARD_SHRINK_GRAD_TILING_KEY_H_
#define HARD_SHRINK_GRAD_TILING_KEY_H_

#include "ascendc/host_api/tiling/template_argument.h"

// clang-format off
ASCENDC_TPL_ARGS_DECL(HardShrinkGrad,
    ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_FLOAT16, C_DT_BF16, ASCENDC_TPL_INPUT(0)),
    ASCENDC_TPL_UINT_DECL(kBufferMode, ASCENDC_TPL_8_BW, ASCENDC_TPL_UI_LIST, 0, 1));

ASCENDC_TPL_SEL(
    ASCENDC_TPL_ARGS_SEL(
        ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT, C_DT_FLOAT16, C_DT_BF16),
        ASCENDC_TPL_UINT_SEL(kBufferMode, ASCENDC_TPL_UI_LIST, 0, 1)));
// clang-format on

#endif
