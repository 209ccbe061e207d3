// The product with a weight of 8-bit or 4-bit codes, which is decoded a panel at a time.
#include <algorithm>

#include "base/arithmetic.h"
#include "kernels/products.h"
#include "loops/elementwise/broadcast.h"
#include "loops/matrix/batches.h"
#include "loops/matrix/product.h"
#include "ops/matrix/plans.h"
#include "ops/matrix/quantised_rows.h"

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
        scales_(Rows::along_last_axes(scale, 1, ACL_FLOAT)) {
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
  std::optional<Rows> offsets_;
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

Rows float_rows(const Operand& operand) { return Rows::along_last_axes(operand, 1, ACL_FLOAT); }

std::optional<Rows> float_rows(const std::optional<Operand>& operand) {
  return operand ? std::optional(float_rows(*operand)) : std::nullopt;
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

  std::optional<Operand> added;
  if (bias != nullptr) {
    const std::array<int64_t, 2> row{1, weight.dims[1]};
    require_shape(*bias, std::span(row).last(bias->rank == 2 ? 2 : 1),
                  "an entry for each column of weight");
    added = broadcast_to(*bias, y);
  }

  const auto by_panels = [=] {
    const Rows out = float_rows(y);
    return work_of(Product{ACL_FLOAT, out.rows().count(), float_rows(x),
                           std::make_shared<QuantisedFactor>(weight, group, scale, offset), out,
                           float_rows(added)});
  };
  const Rows out = float_rows(y);
  if (offset || !has_packed_columns(weight) ||
      !suits_quantised_rows(out.rows().count(), weight, group)) {
    return by_panels();
  }
  return work_of(QuantisedRows{float_rows(x), weight, group, scale, float_rows(added), out},
                 by_panels);
}

}  // namespace foothill
