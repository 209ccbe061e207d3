// The library's side of the flags between cores, and of the barriers on memory.
#pragma once

#include "ascendc/language/qualifiers.h"

enum mem_dsb_t : int { DSB_ALL, DSB_DDR, DSB_UB };

namespace foothill::kernel {
#pragma GCC visibility push(default)
void finish_accesses(const char* call, mem_dsb_t memory);
void raise_cross_core_flag(pipe_t pipe, int64_t mode, int64_t id);
void set_packed_flag(pipe_t pipe, int64_t word);
void take_cross_core_flag(const char* call, int64_t id);
#pragma GCC visibility pop
}  // namespace foothill::kernel
