// The host's side of Matmul and of the routines that take a tiling struct.
#pragma once

#include "tiling/cube_tiling_api.h"
#include "tiling/routine_tiling_api.h"
#include "tiling/scratch_sizes.h"
#include "tiling/sort_sizes.h"
