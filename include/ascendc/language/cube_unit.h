// The library's side of the cube's calls. `call` is the name that the author used. None of it is a
// promise to users.
#pragma once

#include "ascendc/language/cube_params.h"
#include "ascendc/language/simulator.h"

#pragma GCC visibility push(default)

namespace foothill::kernel::cube {

// Copies.

void copy_nd_to_nz(const char* call, const Place& to, const Place& from,
                   const AscendC::Nd2NzParams& params);
void copy_nz_to_nd(const Place& to, const Place& from, const AscendC::Nz2NdParamsFull& params);
// From L1 to the bias table or the fixpipe buffer, whose bursts count larger units than blocks.
void copy_to_table(const char* call, const Place& to, const Place& from, const Bursts& bursts);
// Only the count, the length and the destination's gap have a meaning.
void fill(const char* call, const Place& to, const Bursts& bursts, uint64_t value_bits);

// Loads.

void load_fractals(const char* call, const Place& to, const Place& from,
                   const AscendC::LoadData2DParams& params);
void load_transposed(const char* call, const Place& to, const Place& from,
                     const AscendC::LoadData2dTransposeParams& params);
void load_image(const char* call, const Place& to, const Place& from, const ImageWindows& windows);
void set_image(const char* call, bool is_right, int64_t height, int64_t width, const uint8_t* pads);
void set_image_padding(const char* call, uint64_t value_bits);

// Products. `bias` may be null.

void multiply(const char* call, const Place& c, const Place& a, const Place& b, const Place* bias,
              const AscendC::MmadParams& params);
void set_hf32(bool is_on);
void set_hf32_rounding(RoundMode mode);

// Results. `scales` is in L1, and may be null.

void store(const Place& to, const Place& from, const Place* scales,
           const AscendC::FixpipeParamsV220& params, bool is_row_major);
void store_bursts(const Place& to, const Place& from, const Place* scales,
                  const FixpipeBursts& params);
void store_with_settings(const char* call, const Place& to, const Place& from,
                         const AscendC::DataCopyCO12DstParams& params);
void set_batch(const char* call, int64_t count, int64_t source_stride, int64_t destination_stride);
void set_scale(const char* call, uint64_t scale);
void set_column_scales(const Place& scales);

}  // namespace foothill::kernel::cube

#pragma GCC visibility pop
