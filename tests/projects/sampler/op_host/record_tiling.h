#pragma once

#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(ChipData)
TILING_DATA_FIELD_DEF(uint8_t, cores);
TILING_DATA_FIELD_DEF(size_t, deterministic);
END_TILING_DATA_DEF;

// The sizes are mixed, so that the two sides' padding must agree.
BEGIN_TILING_DATA_DEF(RecordData)
TILING_DATA_FIELD_DEF(bool, flag);
TILING_DATA_FIELD_DEF(int64_t, count);
TILING_DATA_FIELD_DEF(char, letter);
TILING_DATA_FIELD_DEF_ARR(int16_t, 2 + 2, lasts);
TILING_DATA_FIELD_DEF_STRUCT(ChipData, chip);
TILING_DATA_FIELD_DEF(float, ratio);
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
TILING_DATA_FIELD_DEF(uint32_t, inputs);
TILING_DATA_FIELD_DEF(uint16_t, lastRows);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(Record, RecordData)

}  // namespace optiling
