// The library's side of Matmul. None of it is a promise to users.
#pragma once

#include "ascendc/language/matmul_config.h"
#include "ascendc/language/simulator.h"

namespace foothill::kernel {

// An author's function that puts one tile of an input in L1, with the tensor there typed.
using TileLoader = void (*)(const Local& l1, const void* matrix, int row, int column, int rows,
                            int columns, uint64_t info, uint64_t data);

struct MatmulInput {
  bool is_set = false;
  Place place = {};
  AscendC::CubeFormat format = AscendC::CubeFormat::ND;
  bool transposed = false;
  bool may_transpose = false;
  AscendC::LayoutMode layout = AscendC::LayoutMode::NONE;
  TileLoader loader = nullptr;
};

struct MatmulOutput {
  Place place;
  AscendC::CubeFormat format;
  int64_t atomic;
  bool sequential;  // Each tile's rows follow one another.
};

struct MatmulBatch {
  int64_t a_count;
  int64_t b_count;
  // Elements from one matrix to the next. 0: as the layout has them.
  int64_t a_stride;
  int64_t b_stride;
  int64_t c_stride;
  AscendC::LayoutMode c_layout;
  bool adds_to_earlier;
};

struct MatmulState {
  struct WholeShape {
    int64_t m, n, ka, kb, kc;
  };

  const AscendC::MatmulApiStaticTiling* fixed = nullptr;
  bool is_on_cube = false;  // The cube core runs the author's code, and serves no other.
  TCubeTiling tiling;
  bool has_tiling = false;
  MatmulInput a, b, bias;
  WholeShape whole = {};
  int64_t m = 0, n = 0, k = 0;
  RoundMode float_rounding = RoundMode::CAST_NONE;  // To HF32, of float inputs.

  // One word for all of C, or else one for each column.
  bool has_quantiser = false;
  uint64_t quantiser = 0;
  MatmulInput quantisers;

  bool has_workspace = false;
  Global workspace;
  uint64_t loader_info = 0;
  uint64_t loader_data = 0;

  int64_t tile = -1;  // Where Iterate stands.
  // After an asynchronous Iterate, each GetTensorC moves on by itself.
  bool is_streaming = false;
  bool tile_was_taken = false;
};

#pragma GCC visibility push(default)
// A kernel that has a Matmul and declares no task type runs on two vector cores for each block.
void note_matmul();
// Whether this core must leave the author's code.
bool register_matmul(const void* pipe, const void* workspace);
// `tiling` may be null if the settings fix the sizes.
void start_matmul(MatmulState& state, const TCubeTiling* tiling);
void report_disabled(const char* call, const char* setting);
void check_local_workspace(const Local& workspace);

bool next_tile(MatmulState& state, bool sync, bool adds_to_earlier);
// `also` may be null.
void take_tile(MatmulState& state, const MatmulOutput& c, const MatmulOutput* also);
// Returns where in the workspace the tile starts, in elements.
int64_t take_tile_in_workspace(MatmulState& state, MatmulOutput c);
void multiply_all(const MatmulState& state, const MatmulOutput& c);
void multiply_batch(const MatmulState& state, const MatmulOutput& c, const MatmulBatch& batch);
#pragma GCC visibility pop

}  // namespace foothill::kernel
