#include "loops/index/movers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "base/error.h"
#include "base/number_formats.h"
#include "base/scratch.h"
#include "kernels/convert.h"
#include "loops/complex.h"

namespace foothill {
namespace {

template <class Visit>
void for_each_element(const PickedLines lines, const Visit& visit) {
  if (lines.length == 1) return for_each_line(lines, visit);
  for_each_line(lines, [=](std::byte* table, std::byte* dense) {
    for (int64_t i = 0; i < lines.length; ++i) {
      visit(table + i * lines.table_stride, dense + i * lines.dense_stride);
    }
  });
}

template <class Word, MoveDirection kDirection>
void copy_words(const PickedLines& lines) {
  constexpr int64_t kBytes = sizeof(Word);
  if (kDirection == MoveDirection::kToTable && lines.dense_stride == 0 &&
      lines.table_stride == kBytes) {
    return for_each_line(lines, [length = lines.length](std::byte* table, std::byte* dense) {
      const auto value = load_unaligned<Word>(dense);
      for (int64_t i = 0; i < length; ++i) store_unaligned(value, table + i * kBytes);
    });
  }
  const auto move = [](std::byte* table, std::byte* dense) {
    kDirection == MoveDirection::kToTable ? std::memcpy(table, dense, kBytes)
                                          : std::memcpy(dense, table, kBytes);
  };
  if (lines.length > 1) return for_each_element(lines, move);
  for_each_start<kBytes, kBytes>(lines, move);
}

template <MoveDirection kDirection>
void copy(PickedLines lines, int64_t bytes) {
  if (lines.table_stride == bytes && lines.dense_stride == bytes) {
    bytes *= lines.length;
    lines.length = 1;
  }
  switch (bytes) {
    case 1:
      return copy_words<uint8_t, kDirection>(lines);
    case 2:
      return copy_words<uint16_t, kDirection>(lines);
    case 4:
      return copy_words<uint32_t, kDirection>(lines);
    case 8:
      return copy_words<uint64_t, kDirection>(lines);
    case 16:
      return copy_words<std::array<uint64_t, 2>, kDirection>(lines);
    default:
      copy_lines_kernel()(lines, kDirection, bytes);
  }
}

template <class T>
T plus(T a, T b) {
  return static_cast<T>(a + b);
}

template <class T>
T times(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
  } else {
    return a * b;
  }
}

// NaN wins in both.
template <class T>
T greater_of(T a, T b) {
  return a < b || std::isnan(b) ? b : a;
}

template <class T>
T lesser_of(T a, T b) {
  return b < a || std::isnan(b) ? b : a;
}

uint8_t either(uint8_t a, uint8_t b) { return (a | b) != 0 ? 1 : 0; }

uint16_t plus_float16(uint16_t a, uint16_t b) {
  return float_to_half(half_to_float(a) + half_to_float(b));
}

uint16_t plus_bfloat16(uint16_t a, uint16_t b) {
  return float_to_bfloat16(bfloat16_to_float(a) + bfloat16_to_float(b));
}

// An element has kParts numbers of type T.
template <class T, int kParts = 1, T kCombine(T, T) = plus<T>>
void combine_lines(const PickedLines& lines) {
  constexpr int64_t kBytes = sizeof(T);
  const auto combine_adjacent = [](std::byte* table, const std::byte* dense, int64_t count) {
    for (int64_t at = 0; at < count * kBytes; at += kBytes) {
      store_unaligned(kCombine(load_unaligned<T>(table + at), load_unaligned<T>(dense + at)),
                      table + at);
    }
  };
  if (lines.length > 1 && lines.table_stride == kParts * kBytes &&
      lines.dense_stride == kParts * kBytes) {
    return for_each_line(lines,
                         [&, count = lines.length * kParts](std::byte* table, std::byte* dense) {
                           combine_adjacent(table, dense, count);
                         });
  }
  for_each_element(
      lines, [&](std::byte* table, std::byte* dense) { combine_adjacent(table, dense, kParts); });
}

Mover adding_mover(aclDataType dtype) {
  switch (dtype) {
    case ACL_BOOL:
      return combine_lines<uint8_t, 1, either>;
    case ACL_INT8:
    case ACL_UINT8:
      return combine_lines<uint8_t>;
    case ACL_INT16:
    case ACL_UINT16:
      return combine_lines<uint16_t>;
    case ACL_INT32:
    case ACL_UINT32:
      return combine_lines<uint32_t>;
    case ACL_INT64:
    case ACL_UINT64:
      return combine_lines<uint64_t>;
    case ACL_FLOAT16:
      return combine_lines<uint16_t, 1, plus_float16>;
    case ACL_BF16:
      return combine_lines<uint16_t, 1, plus_bfloat16>;
    case ACL_FLOAT:
      return add_lines_kernel(dtype);
    case ACL_DOUBLE:
      return combine_lines<double>;
    case ACL_COMPLEX32:
      return combine_lines<uint16_t, 2, plus_float16>;
    case ACL_COMPLEX64:
      return combine_lines<float, 2>;
    case ACL_COMPLEX128:
      return combine_lines<double, 2>;
    default:
      throw Error::of_dtype(text("elements of dtype {} cannot be added up", name_of(dtype)));
  }
}

template <class T>
Mover real_mover(Combine combine) {
  if (combine == Combine::kMultiply) return combine_lines<T, 1, times<T>>;
  if (combine == Combine::kMax) return combine_lines<T, 1, greater_of<T>>;
  if (combine == Combine::kMin) return combine_lines<T, 1, lesser_of<T>>;
  return nullptr;
}

}  // namespace

Mover copying_mover(MoveDirection direction, aclDataType dtype) {
  const auto function = direction == MoveDirection::kToTable ? copy<MoveDirection::kToTable>
                                                             : copy<MoveDirection::kFromTable>;
  return [function, bytes = bytes_of(dtype)](const PickedLines& lines) { function(lines, bytes); };
}

Mover converting_mover(MoveDirection direction, aclDataType table, aclDataType dense) {
  const bool to_table = direction == MoveDirection::kToTable;
  return [to_table,
          conversion = to_table ? conversion_pipeline(dense, table)
                                : conversion_pipeline(table, dense)](const PickedLines& lines) {
    for_each_line(lines, [&](std::byte* in_table, std::byte* in_dense) {
      conversion.run({.in = to_table ? in_dense : in_table,
                      .out = to_table ? in_table : in_dense,
                      .count = static_cast<size_t>(lines.length)});
    });
  };
}

Mover combining_mover(Combine combine, aclDataType dtype) {
  if (combine == Combine::kAdd) return adding_mover(dtype);
  Mover mover;
  if (dtype == ACL_INT64) mover = real_mover<int64_t>(combine);
  if (dtype == ACL_FLOAT) mover = real_mover<float>(combine);
  if (dtype == ACL_DOUBLE) mover = real_mover<double>(combine);
  if (combine == Combine::kMultiply) {
    if (dtype == ACL_COMPLEX64) mover = combine_lines<Complex64, 1, times<Complex64>>;
    if (dtype == ACL_COMPLEX128) mover = combine_lines<Complex128, 1, times<Complex128>>;
  }
  if (!mover) {
    throw Error::of_dtype(text("elements of dtype {} have no such reduction", name_of(dtype)));
  }
  return mover;
}

Mover summing_mover(aclDataType table, aclDataType dense) {
  return
      [widen = conversion_pipeline(table, ACL_FLOAT), round = conversion_pipeline(ACL_FLOAT, table),
       add = add_lines_kernel(dense)](const PickedLines& lines) {
        constexpr int64_t kMostSums = 2048;
        alignas(kCacheLineBytes) std::byte sums[kMostSums * sizeof(float)];
        PickedLines terms = lines;
        terms.table = sums;
        terms.scale = 0;
        terms.table_stride = sizeof(float);
        for (int64_t first = 0; first < lines.length; first += kMostSums) {
          std::byte* own = lines.in_table(0) + first * lines.table_stride;
          terms.dense = lines.dense + first * lines.dense_stride;
          terms.length = std::min(kMostSums, lines.length - first);
          widen.run({.in = own, .out = sums, .count = static_cast<size_t>(terms.length)});
          add(terms);
          round.run({.in = sums, .out = own, .count = static_cast<size_t>(terms.length)});
        }
      };
}

bool adds_floats(Combine combine, aclDataType table, aclDataType dense) {
  return combine == Combine::kAdd && table == ACL_FLOAT &&
         DTypeSet{ACL_FLOAT, ACL_FLOAT16, ACL_BF16}.contains(dense);
}

}  // namespace foothill
