// Sorting and selecting among keys. Equal keys rank by their positions.
#pragma once

#include "ops/sort/keys.h"

namespace foothill {

// The room that each function needs in `spare`, for each key. It is aligned as a key is.
constexpr size_t kSpareBytesPerKey = 16;

// Fills `positions` with those of the least keys, in order. There may be fewer of them than keys.
void rank_least(std::span<const Key> keys, std::span<int64_t> positions, void* spare);

// The position of the key that has `rank` others before it.
int64_t position_of_rank(std::span<const Key> keys, int64_t rank, void* spare);

}  // namespace foothill
