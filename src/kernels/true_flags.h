// Finding the bytes that are not zero.
#pragma once

#include <cstdint>
#include <span>

namespace foothill {

int64_t count_true(std::span<const uint8_t> flags);

// Writes their places in order, and returns how many there are.
int64_t list_true(std::span<const uint8_t> flags, int64_t* places);

}  // namespace foothill
