// The library's side of Matmul. None of it is a promise to users.
#pragma once

#include "ascendc/kernel_tiling/kernel_tiling.h"
#include "ascendc/language/simulator.h"

namespace foothill::kernel {

struct MatmulInput {
  bool is_set = false;
  Place place = {};
  AscendC::CubeFormat format = AscendC::CubeFormat::ND;
  bool transposed = false;
  bool may_transpose = false;
};

struct MatmulOutput {
  Place place;
  AscendC::CubeFormat format;
  int64_t atomic;
  bool sequential;  // Each tile's rows follow one another.
};

struct MatmulState {
  struct WholeShape {
    int64_t m, n, ka, kb, kc;
  };

  TCubeTiling tiling;
  bool has_tiling = false;
  MatmulInput a, b, bias;
  WholeShape whole = {};
  int64_t m = 0, n = 0, k = 0;
  RoundMode float_rounding = RoundMode::CAST_NONE;  // To HF32, of float inputs.
  int64_t tile = -1;                                // Where Iterate stands.
};

#pragma GCC visibility push(default)
// A kernel that has a Matmul and declares no task type runs on two vector cores for each block.
void note_matmul();
// Whether this core must leave the author's code.
bool register_matmul(const void* pipe, const void* workspace);
bool next_tile(MatmulState& state);
void multiply_tile(const MatmulState& state, const MatmulOutput& c);
void multiply_all(const MatmulState& state, const MatmulOutput& c);
#pragma GCC visibility pop

}  // namespace foothill::kernel
