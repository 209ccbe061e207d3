#include "kernels/picked_lines.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/picked_lines.cc"
#include <hwy/foreach_target.h>

#include "kernels/byte_runs-inl.h"
#include "kernels/codecs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// The processor cannot foresee where a line starts, so the start of a later one is asked for.
// `lines` is a copy, so that a store cannot seem to change it.
template <class Visit>
HWY_INLINE void for_each_picked(PickedLines lines, int64_t bytes, const Visit visit) {
  constexpr int64_t kFetchedBytes = 4 * kCacheLineBytes;
  const int64_t lead = bytes > 4 * kFetchedBytes ? 1 : 4;
  for (; lines.runs > 0; lines.go_to_next_run()) {
    for (int64_t i = 0; i < lines.picks; ++i) {
      if (bytes >= kFetchedBytes / 2 && i + lead < lines.picks) {
        prefetch<kFetchedBytes>(lines.in_table(i + lead), 0);
        if (lines.chosen != nullptr) prefetch<kFetchedBytes>(lines.in_dense(i + lead), 0);
      }
      visit(lines.in_table(i), lines.in_dense(i));
    }
  }
}

// One of the two differences is negative for an entry that is out of range. The compiler vectorises
// this form.
bool entries_are_within(const int64_t* entries, int64_t count, int64_t lowest, int64_t highest) {
  uint64_t signs = 0;
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) {
    const auto entry = static_cast<uint64_t>(entries[i]);
    signs |= (entry - lowest) | (highest - entry);
  }
  return signs >> 63 == 0;
}

void copy_lines(const PickedLines& lines, MoveDirection direction, int64_t bytes) {
  const bool to_table = direction == MoveDirection::kToTable;
  with_run_copier(bytes, [&](auto copy) HWY_ATTR {
    for_each_picked(lines, bytes, [=](std::byte* table, std::byte* dense) HWY_ATTR {
      copy(to_table ? table : dense, to_table ? dense : table);
    });
  });
}

template <class Codec, class D>
HWY_INLINE void add_lanes(D d, std::byte* sums, const std::byte* terms) {
  const auto total = hn::Add(load(d, sums), Codec::load(terms, d));
  store(total, sums);
}

template <class Codec>
void add_lines(const PickedLines& given) {
  const PickedLines lines = given;
  const hn::CappedTag<float, 1> one;
  if (lines.length == 1) {
    return for_each_start<sizeof(float), Codec::kBytes>(
        lines,
        [=](std::byte* table, std::byte* dense) HWY_ATTR { add_lanes<Codec>(one, table, dense); });
  }
  constexpr int64_t kStep = kLanes;
  const bool is_adjacent =
      lines.table_stride == sizeof(float) && lines.dense_stride == Codec::kBytes;
  const int64_t in_vectors = is_adjacent ? lines.length - lines.length % kStep : 0;
  for_each_picked(
      lines, in_vectors * sizeof(float), [=](std::byte* table, std::byte* dense) HWY_ATTR {
#pragma GCC unroll 2
        for (int64_t i = 0; i < in_vectors; i += kStep) {
          add_lanes<Codec>(Floats(), table + i * sizeof(float), dense + i * Codec::kBytes);
        }
        for (int64_t i = in_vectors; i < lines.length; ++i) {
          add_lanes<Codec>(one, table + i * lines.table_stride, dense + i * lines.dense_stride);
        }
      });
}

AddLines line_adder_for(aclDataType dense) {
  if (dense == ACL_FLOAT) return add_lines<Float32>;
  return dense == ACL_BF16 ? add_lines<BFloat16> : add_lines<Float16>;
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

AreWithin are_within_kernel() { return FOOTHILL_DISPATCH(entries_are_within); }

CopyLines copy_lines_kernel() { return FOOTHILL_DISPATCH(copy_lines); }

AddLines add_lines_kernel(aclDataType dense) { return FOOTHILL_DISPATCH(line_adder_for)(dense); }

}  // namespace foothill
#endif
