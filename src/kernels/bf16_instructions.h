// Which instructions for bfloat16 products the processor has. All need AVX-512 as well.
#pragma once

namespace foothill {

bool has_bf16_dots();

// Intel's processors do no more products with that instruction than with float32 ones.
bool has_fast_bf16_dots();

// The first call asks Linux to let the process use AMX. Linux refuses if a thread's signal stack
// has no room for the tiles, and once it has agreed, it refuses such stacks.
bool may_use_amx();

}  // namespace foothill
