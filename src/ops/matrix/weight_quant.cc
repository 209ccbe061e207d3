// The product with a weight of 8-bit or 4-bit codes, which is decoded a panel or a block at a time.
#include <algorithm>
#include <numeric>

#include "base/arithmetic.h"
#include "loops/elementwise/broadcast.h"
#include "loops/matrix/batches.h"
#include "loops/matrix/product.h"
#include "ops/matrix/plans.h"

namespace foothill {
namespace {

// Whether each column's codes are adjacent, and fill whole bytes.
bool has_packed_columns(const Operand& weight) {
  const bool whole_bytes =
      weight.dtype == ACL_INT8 || (weight.offset | weight.dims[0] | stride_of(weight, 1)) % 2 == 0;
  return stride_of(weight, 0) == 1 && whole_bytes;
}

// Packed INT4 becomes a row of bytes for every two rows.
Operand as_bytes(Operand weight) {
  if (weight.dtype == ACL_INT4 && has_packed_columns(weight)) {
    weight.strides[1] = stride_of(weight, 1) / 2;
    weight.dims[0] /= 2;
    weight.offset /= 2;
    weight.dtype = ACL_INT8;
  }
  return weight;
}

class QuantisedFactor final : public Factor {
 public:
  // The scale and the offset have a row for each group.
  QuantisedFactor(const Operand& weight, int64_t group, const Operand& scale,
                  const std::optional<Operand>& offset)
      : weight_(as_bytes(weight)),
        has_pairs_(weight.dtype != weight_.dtype),
        group_(group),
        codes_(Rows::along_last_axes(weight_, 1, ACL_INT8)),
        scales_(Rows::along_last_axes(scale, 1, ACL_FLOAT)),
        scales_by_column_(Rows::along(scale, 1, ACL_FLOAT)),
        has_dots_(has_packed_columns(weight) && !offset && weight.dims[0] % group == 0 &&
                  group % kWeightBlock == 0) {
    if (offset) offsets_ = Rows::along_last_axes(*offset, 1, ACL_FLOAT);
  }

  const void* read(const TileScratch& scratch, int64_t /*batch*/, const Tile& tile) const override {
    const int8_t* codes = read_codes(scratch, tile);
    const int64_t end = tile.row + tile.rows;
    const Tile groups{tile.row / group_, (end - 1) / group_ - tile.row / group_ + 1, tile.column,
                      tile.columns};
    const auto* scales = scales_.read<float>(scratch, groups, kScaleArea);
    const float* offsets = offsets_ ? offsets_->read<float>(scratch, groups, kOffsetArea) : nullptr;
    auto* panel = scratch.area<float>(kPanelArea);
    const ProductKernels kernels = product_kernels();
    for (int64_t row = tile.row, at = 0; row < end; at += tile.columns) {
      const int64_t rows = std::min(end - row, group_ - row % group_);
      const int64_t first = (row - tile.row) * tile.columns;
      kernels.dequantise(codes + first, rows, tile.columns, offsets_ ? offsets + at : nullptr,
                         scales + at, panel + first);
      row += rows;
    }
    return panel;
  }

  bool has_dots() const override { return has_dots_; }

  // Whole groups, or a part of one that divides it.
  int64_t dot_depth() const override {
    return group_ <= kMostDotDepth ? kMostDotDepth / group_ * group_
                                   : std::gcd(group_, kMostDotDepth);
  }

  Dots dots(const TileScratch& scratch, int64_t /*batch*/, const Tile& tile) const override {
    ColumnDots job{};
    job.depth = tile.rows;
    job.pitch = stride_of(weight_, 1);
    job.columns = scratch.task().data(weight_.slot) + weight_.offset + tile.column * job.pitch +
                  tile.row / (has_pairs_ ? 2 : 1);
    job.count = tile.columns;
    job.group = std::min(group_, tile.rows);
    job.scales = scales_by_column_.read<float>(
        scratch, {tile.column, tile.columns, tile.row / group_, tile.rows / job.group}, kScaleArea);
    return {job, product_kernels().dots_for(has_pairs_ ? ACL_INT4 : ACL_INT8), has_pairs_};
  }

 private:
  // Tiles start and end on even rows, unless the weight does not.
  const int8_t* read_codes(const TileScratch& scratch, const Tile& tile) const {
    auto* codes = scratch.area<int8_t>(kCodeArea);
    if (has_pairs_) {
      const Tile pairs{tile.row / 2, tile.rows / 2, tile.column, tile.columns};
      product_kernels().split_nibbles(codes_.read<int8_t>(scratch, pairs, kPanelArea), pairs.rows,
                                      pairs.columns, codes);
      return codes;
    }
    if (weight_.dtype == ACL_INT8) return codes_.read<int8_t>(scratch, tile, kCodeArea);
    const auto* bytes = reinterpret_cast<const uint8_t*>(scratch.task().data(weight_.slot));
    const int64_t row_stride = stride_of(weight_, 0);
    const int64_t stride = stride_of(weight_, 1);
    for (int64_t row = 0; row < tile.rows; ++row) {
      const int64_t first = weight_.offset + (tile.row + row) * row_stride + tile.column * stride;
      for (int64_t i = 0; i < tile.columns; ++i) {
        const int64_t place = first + i * stride;
        codes[row * tile.columns + i] =
            static_cast<int8_t>(((bytes[place >> 1] >> (place & 1) * 4 & 15) ^ 8) - 8);
      }
    }
    return codes;
  }

  Operand weight_;
  bool has_pairs_;
  int64_t group_;
  Rows codes_;
  Rows scales_;
  Rows scales_by_column_;
  std::optional<Rows> offsets_;
  bool has_dots_;
};

// With one group, it may also be [N] or one number.
Operand for_each_group(const Operand& given, const Operand& weight, int64_t groups) {
  Operand wanted = weight;
  wanted.dims[0] = groups;
  const bool may_spread =
      groups == 1 && given.rank <= 2 &&
      (given.count() == 1 || (given.rank == 1 && given.dims[0] == weight.dims[1]));
  if (!may_spread) require_shape(given, wanted.shape(), "a row for each group of weight");
  return broadcast_to(given, wanted);
}

}  // namespace

Work plan_weight_quant_batch_matmul_v2(const Operand& x, const Operand& weight,
                                       const Operand& antiquant_scale,
                                       const Operand* antiquant_offset, const Operand* bias,
                                       int antiquant_group_size, Output result) {
  require_rank(weight, 2, "[K, N]");
  if (x.rank < 2 || x.dims[x.rank - 1] != weight.dims[0]) {
    refuse("x has shape {}, but it must be [..., M, {}], as weight has shape {}",
           list_text(x.shape()), weight.dims[0], list_text(weight.shape()));
  }
  View expected = x;
  expected.dims[x.rank - 1] = weight.dims[1];
  const Operand& y = result.with_shape(expected.shape(), x.dtype, "that of the product");
  if (antiquant_group_size < 0) {
    refuse("antiquantGroupSize is {}, but must be at least 0", antiquant_group_size);
  }
  const int64_t depth = std::max<int64_t>(weight.dims[0], 1);
  const int64_t group =
      antiquant_group_size == 0 ? depth : std::min<int64_t>(antiquant_group_size, depth);
  const int64_t groups = antiquant_group_size == 0 ? 1 : ceil_div(weight.dims[0], group);
  const Operand scale = for_each_group(antiquant_scale, weight, groups);
  std::optional<Operand> offset;
  if (antiquant_offset != nullptr) offset = for_each_group(*antiquant_offset, weight, groups);

  const Rows out = Rows::along_last_axes(y, 1, ACL_FLOAT);
  Product product{ACL_FLOAT, out.rows().count(), Rows::along_last_axes(x, 1, ACL_FLOAT),
                  std::make_shared<QuantisedFactor>(weight, group, scale, offset), out};
  if (bias != nullptr) {
    const std::array<int64_t, 2> row{1, weight.dims[1]};
    require_shape(*bias, std::span(row).last(bias->rank == 2 ? 2 : 1),
                  "an entry for each column of weight");
    product.bias = Rows::along_last_axes(broadcast_to(*bias, y), 1, ACL_FLOAT);
  }
  return work_of(std::move(product));
}

}  // namespace foothill
