// Strided views: where a tensor's elements lie, relative to an address that is given later.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/dtype.h"
#include "base/export.h"
#include "base/function_ref.h"

namespace foothill {

constexpr int kMaxRank = 8;

// Bytes from a view's address. `begin` may be negative.
struct ByteRange {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
};

// Strides and offset count elements, also for types narrower than a byte. Strides may be zero or
// negative. An axis of length 1 may have any stride.
struct FOOTHILL_API View {
  aclDataType dtype = ACL_DT_UNDEFINED;
  aclFormat format = ACL_FORMAT_ND;
  int rank = 0;
  std::array<int64_t, kMaxRank> dims{};
  std::array<int64_t, kMaxRank> strides{};
  int64_t offset = 0;

  // The bytes from the lowest element to the highest, or nothing if that or the number of
  // elements overflows. The other functions are for views that have an extent.
  std::optional<ByteRange> extent() const;

  std::span<const int64_t> shape() const { return {dims.data(), static_cast<size_t>(rank)}; }
  int64_t count() const;
  bool is_contiguous() const;

  // The stride in bytes, and 0 for an axis of length 1. For types of whole bytes.
  int64_t byte_stride(int axis) const {
    return dims[axis] > 1 ? strides[axis] * bytes_of(dtype) : 0;
  }

  // False proves that no two elements share a place.
  bool may_overlap_itself() const;

  // Whether each element of `other`, at the same address, lies exactly on ours.
  bool has_layout_of(const View& other) const;

  // Visits stretches of adjacent bytes that together hold every element.
  void for_each_run(FunctionRef<void(ByteRange)> visit) const;

  // "FLOAT [2, 3] with strides [3, 1] and offset 0"
  std::string describe() const;
};

}  // namespace foothill
