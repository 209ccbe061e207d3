// The sizes and other constants that kernels use by name.
#pragma once

#include "ascendc/language/modes.h"

namespace AscendC {

// Programs often have these as macros.
#ifndef PI
constexpr float PI = 3.14159265358979323846F;
#endif
#ifndef TWO
constexpr int32_t TWO = 2;
#endif
#ifndef CACHE_LINE_SIZE
constexpr uint32_t CACHE_LINE_SIZE = 64;
#endif

constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t INT4_BIT_NUM = 4;
constexpr int32_t INT4_TWO = 2;
constexpr int32_t HALF_FACTOR = 2;

// Elements of each width, in a block and in a repeat.
constexpr int32_t B8_BYTE_SIZE = 1;
constexpr int32_t B64_BYTE_SIZE = 8;
constexpr int32_t B8_DATA_NUM_PER_BLOCK = 32;
constexpr int32_t B64_DATA_NUM_PER_BLOCK = 4;
constexpr int32_t B4_DATA_NUM_PER_REPEAT = 512;
constexpr int32_t B8_DATA_NUM_PER_REPEAT = 256;
constexpr int32_t B64_DATA_NUM_PER_REPEAT = 32;
constexpr int32_t ONE_BLK_HALF_NUM = 16;
constexpr int32_t ONE_BLK_FLOAT_NUM = 8;
constexpr int32_t HALF_NUM_PER_BLK = 16;
constexpr int32_t FLOAT_NUM_PER_BLK = 8;
constexpr int32_t ONE_REPEAT_HALF_SIZE = 128;
constexpr int32_t ONE_REPEAT_FLOAT_SIZE = 64;
constexpr int32_t ONE_REPEAT_B64_SIZE = 32;
constexpr int32_t HALF_REPEAT_SIZE = 128;
constexpr int32_t FLOAT_REPEAT_SIZE = 64;
constexpr int32_t MAX_REPEAT_HALF_SIZE = ONE_REPEAT_HALF_SIZE * MAX_REPEAT_TIMES;
constexpr int32_t MAX_REPEAT_FLOAT_SIZE = ONE_REPEAT_FLOAT_SIZE * MAX_REPEAT_TIMES;

// Strides and counts of the vector and copy calls.
constexpr int32_t ONE_BLOCK_SIZE = 32;
constexpr int32_t DEFAULT_BLOCK_SIZE = 256;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr int32_t DEFAULT_DATA_COPY_NBURST = 1;
constexpr int32_t DEFAULT_DATA_COPY_STRIDE = 0;
constexpr int32_t BRCB_BROADCAST_NUMBER = 8;
constexpr int32_t BRCB_MAX_REPEAT_SIZE = BRCB_BROADCAST_NUMBER * MAX_REPEAT_TIMES;
constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;
constexpr int32_t REGION_PROPOSAL_ELEMENT_NUM = 8;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

// A fractal of the cube unit.
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t CUBE_MAX_SIZE = 256;
constexpr int32_t BYTE_PER_FRACTAL = 512;

// The memories of the chip that the kernel is compiled for, in bytes.
#if __CCE_AICORE__ == 220
constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024;
constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024;
constexpr uint32_t TOTAL_L0C_SIZE = 128 * 1024;
#elif __CCE_AICORE__ == 310
constexpr uint32_t TOTAL_UB_SIZE = 248 * 1024;
constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024;
constexpr uint32_t TOTAL_L0C_SIZE = 256 * 1024;
#else
constexpr uint32_t TOTAL_UB_SIZE = 256 * 1024;
constexpr uint32_t TOTAL_L1_SIZE = 1024 * 1024;
constexpr uint32_t TOTAL_L0C_SIZE = (__CCE_AICORE__ == 300 ? 128 : 256) * 1024;
#endif
constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024;
constexpr uint32_t TOTAL_L0B_SIZE = 64 * 1024;
constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TOTAL_UB_SIZE - TMP_UB_SIZE;
constexpr uint32_t TMP_UB_OFFSET = TOTAL_VEC_LOCAL_SIZE;

constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }

}  // namespace AscendC
