// Elements as unsigned integers of the same order, so that one algorithm serves every type. The two
// zeros have one key, and so have all NaNs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "loops/ordered_type.h"

namespace foothill {

using Key = uint64_t;

// Above the key of every other float. An integer may have this key too.
constexpr Key kNanKey = Key{0xFFFF} << 48;

// `type` is one that ordered_type gives. With `descending`, a greater value has a lesser key.
void make_keys(aclDataType type, const std::byte* values, std::span<Key> keys,
               bool descending = false);

// to[i] = values[positions[i]], for elements of such a type.
void copy_picked(aclDataType type, const std::byte* values, std::span<const int64_t> positions,
                 std::byte* to);

}  // namespace foothill
