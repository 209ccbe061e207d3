// The scratch sizes are estimates. Nothing here computes in the scratch, and a device's are not
// known.
#include <algorithm>

#include "ascendc/host/call_scope.h"
#include "tiling/tiling_api.h"

void foothill::detail::save_routine_tiling(const char* name, const void* data, size_t bytes,
                                           void* to, size_t capacity) {
  save_tiling(name, data, bytes, to, capacity);
}

namespace AscendC {
namespace {

using foothill::refuse;
using platform_ascendc::PlatformAscendC;

constexpr int64_t kMostRoutineElements = int64_t{1} << 28;
// How many copies of a row each kind of routine is taken to keep.
constexpr int kOneCopy = 1;
constexpr int kNormCopies = 3;
constexpr int kSortCopies = 4;
constexpr uint32_t kPlainTranspose = 7;

// `body` may refuse, and then every result is cleared.
template <class Body, class... Results>
bool filled(const char* call, const Body& body, Results&... results) {
  ((results = {}), ...);
  try {
    body();
    return true;
  } catch (const foothill::Error& error) {
    ((results = {}), ...);
    foothill::detail::CallScope::add_error(ACLNN_ERR_INNER_TILING_ERROR,
                                           foothill::text("{}: {}", call, error.what()));
    return false;
  }
}

// A routine's input as a matrix, whose columns are its last axis.
struct RoutineInput {
  RoutineInput(const std::vector<int64_t>& sizes, uint32_t its_type_size, int copies)
      : type_size(its_type_size) {
    if (type_size == 0 || type_size > 8) refuse("the size of an element is {}", type_size);
    if (sizes.empty()) refuse("the shape has no axes");
    int64_t count = 1;
    for (const int64_t size : sizes) {
      if (size < 1 || size > kMostRoutineElements / count) {
        refuse("a size of the shape is {}, but they must be positive, with a product of at most {}",
               size, kMostRoutineElements);
      }
      count *= size;
    }
    columns = sizes.back();
    rows = count / columns;
    const uint64_t row_bytes = foothill::detail::scratch_for_row(columns, copies);
    least = std::min<uint64_t>(row_bytes, INT32_MAX);
    most = std::min<uint64_t>(row_bytes * rows, INT32_MAX);
  }

  template <class Tiling>
  void plan(uint32_t workspace_bytes, Tiling& result) const {
    result.typeSize = type_size;
    result.tmpBytes = std::min(most, workspace_bytes);
  }

  uint32_t type_size;
  uint32_t rows;
  uint32_t columns;
  uint32_t least;
  uint32_t most;
};

bool scratch_range(const char* call, const std::vector<int64_t>& sizes, uint32_t type_size,
                   int copies, uint32_t& most, uint32_t& least) {
  const auto body = [&] {
    const RoutineInput input(sizes, type_size, copies);
    most = input.most;
    least = input.least;
  };
  return filled(call, body, most, least);
}

struct ScratchRange {
  ScratchRange(const char* call, const ge::Shape& shape, uint32_t type_size) {
    scratch_range(call, shape.GetDims(), type_size, kOneCopy, most, least);
  }

  uint32_t most;
  uint32_t least;
};

void require_axes(const ge::Shape& shape, size_t count, const char* names) {
  if (shape.GetDimNum() != count)
    refuse("the shape has {} axes, but must be {}", shape.GetDimNum(), names);
}

// How many elements of each row count.
uint32_t counted_columns(const ge::Shape& original, const RoutineInput& input) {
  const int64_t columns = original.GetDim(original.GetDimNum() - 1);
  if (columns < 1 || columns > input.columns) {
    refuse("the last axis is {} without its padding, but must be from 1 to the {} with it", columns,
           input.columns);
  }
  return columns;
}

template <class Tiling>
void tile_softmax(const char* call, const ge::Shape& shape, uint32_t type_size,
                  uint32_t reduced_size, uint32_t workspace_bytes, Tiling& result) {
  const auto body = [&] {
    const RoutineInput input(shape.GetDims(), type_size, kOneCopy);
    result = foothill::detail::softmax_tiling<Tiling>(input.rows, input.columns, type_size,
                                                      reduced_size, workspace_bytes);
  };
  filled(call, body, result);
}

// Without the fourth axis that LayerNorm's shapes may have.
ge::Shape stored_shape(const ge::Shape& shape) {
  return shape.GetDimNum() == 4 ? ge::Shape({shape.GetDim(0), shape.GetDim(1), shape.GetDim(2)})
                                : shape;
}

template <class Tiling>
bool tile_norm(const char* call, const ge::Shape& shape, const ge::Shape& original,
               uint32_t workspace_bytes, uint32_t type_size, Tiling& result) {
  const auto body = [&] {
    const RoutineInput input(shape.GetDims(), type_size, kNormCopies);
    result.bLength = shape.GetDimNum() > 2 ? shape.GetDim(0) : 1;
    result.sLength = input.rows / result.bLength;
    result.hLength = input.columns;
    result.originalHLength = counted_columns(original, input);
    input.plan(workspace_bytes, result);
  };
  return filled(call, body, result);
}

// BatchNorm works down the first axis, on eight places at a time.
RoutineInput batch_input(const ge::Shape& shape, uint32_t type_size) {
  require_axes(shape, 3, "{B, S, H}");
  const RoutineInput whole(shape.GetDims(), type_size, kNormCopies);
  return {{(shape.GetShapeSize() / shape.GetDim(0) + 7) / 8, shape.GetDim(0) * 8},
          whole.type_size,
          kNormCopies};
}

RoutineInput group_input(const ge::Shape& shape, uint32_t type_size, uint32_t groups) {
  require_axes(shape, 4, "{N, C, H, W}");
  const RoutineInput whole(shape.GetDims(), type_size, kNormCopies);
  if (groups == 0 || shape.GetDim(1) % groups != 0)
    refuse("there are {} groups, which must divide the {} channels", groups, shape.GetDim(1));
  const int64_t sets = shape.GetDim(0) * groups;
  return {{sets, shape.GetShapeSize() / sets}, whole.type_size, kNormCopies};
}

}  // namespace

uint32_t GetSoftMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool) {
  return ScratchRange(__func__, shape, typeSize).least;
}

uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& shape, uint32_t typeSize, bool) {
  return ScratchRange(__func__, shape, typeSize).most;
}

void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t workspaceBytes,
                       tiling::SoftMaxTiling& result) {
  tile_softmax(__func__, shape, typeSize, typeSize, workspaceBytes, result);
}

void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t workspaceBytes,
                          tiling::LogSoftMaxTiling& result) {
  tile_softmax(__func__, shape, typeSize, typeSize, workspaceBytes, result);
}

void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t maxSumTypeSize,
                              uint32_t workspaceBytes, tiling::SoftMaxTiling& result, bool, bool,
                              bool) {
  tile_softmax(__func__, shape, typeSize, maxSumTypeSize, workspaceBytes, result);
}

void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, uint32_t& most,
                               uint32_t& least) {
  scratch_range(__func__, stored_shape(shape).GetDims(), typeSize, kNormCopies, most, least);
}

void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t workspaceBytes, uint32_t typeSize,
                              bool, tiling::LayerNormTiling& result) {
  tile_norm(__func__, stored_shape(shape), shape, workspaceBytes, typeSize, result);
}

void GetLayerNormGradNDTilingInfo(const ge::Shape& shape, uint32_t workspaceBytes,
                                  uint32_t typeSize, bool, tiling::LayerNormGradTiling& result) {
  tile_norm(__func__, stored_shape(shape), shape, workspaceBytes, typeSize, result);
}

void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& shape, uint32_t workspaceBytes,
                                      uint32_t typeSize, bool,
                                      tiling::LayerNormGradBetaTiling& result) {
  tile_norm(__func__, stored_shape(shape), shape, workspaceBytes, typeSize, result);
}

void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, bool, bool,
                               uint32_t& most, uint32_t& least) {
  scratch_range(__func__, shape.GetDims(), typeSize, kNormCopies, most, least);
}

void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t workspaceBytes, uint32_t typeSize,
                              bool, bool, tiling::LayerNormSeparateTiling& result) {
  const auto body = [&] {
    const RoutineInput input(shape.GetDims(), typeSize, kNormCopies);
    result.aLength = input.rows;
    result.rLength = input.columns;
    input.plan(workspaceBytes, result);
  };
  filled(__func__, body, result);
}

void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t /*gammaTypeSize*/,
                               uint32_t typeSize, bool, bool, bool, uint32_t& most,
                               uint32_t& least) {
  scratch_range(__func__, shape.GetDims(), typeSize, kNormCopies, most, least);
}

bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most,
                             uint32_t& least, bool) {
  return scratch_range(__func__, shape.GetDims(), typeSize, kNormCopies, most, least);
}

bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& original,
                          uint32_t workspaceBytes, uint32_t typeSize, tiling::RmsNormTiling& result,
                          bool) {
  return tile_norm(__func__, shape, original, workspaceBytes, typeSize, result);
}

bool GetDeepNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, bool, uint32_t& most,
                              uint32_t& least) {
  return scratch_range(__func__, shape.GetDims(), typeSize, kNormCopies, most, least);
}

bool GetDeepNormTilingInfo(const ge::Shape& shape, const ge::Shape& original,
                           uint32_t workspaceBytes, uint32_t typeSize, bool, bool,
                           tiling::DeepNormTiling& result) {
  return tile_norm(__func__, shape, original, workspaceBytes, typeSize, result);
}

bool GetBatchNormMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& /*original*/,
                               uint32_t typeSize, bool, uint32_t& most, uint32_t& least, bool) {
  const auto body = [&] {
    const RoutineInput input = batch_input(shape, typeSize);
    most = input.most;
    least = input.least;
  };
  return filled(__func__, body, most, least);
}

bool GetBatchNormNDTilingInfo(const ge::Shape& shape, const ge::Shape& original,
                              uint32_t workspaceBytes, uint32_t typeSize, bool,
                              tiling::BatchNormTiling& result, bool) {
  const auto body = [&] {
    batch_input(shape, typeSize).plan(workspaceBytes, result);
    if (original.GetDim(0) < 1 || original.GetDim(0) > shape.GetDim(0))
      refuse("the original B is {}, but must be from 1 to {}", original.GetDim(0), shape.GetDim(0));
    result.originalBLength = original.GetDim(0);
    result.meanVarSize = shape.GetDim(1) * shape.GetDim(2);
  };
  return filled(__func__, body, result);
}

void GetGroupNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, uint32_t groups,
                               uint32_t& most, uint32_t& least) {
  const auto body = [&] {
    const RoutineInput input = group_input(shape, typeSize, groups);
    most = input.most;
    least = input.least;
  };
  filled(__func__, body, most, least);
}

void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t workspaceBytes, uint32_t typeSize,
                              bool, uint32_t groups, tiling::GroupNormTiling& result) {
  const auto body = [&] {
    group_input(shape, typeSize, groups).plan(workspaceBytes, result);
    result.n = shape.GetDim(0);
    result.c = shape.GetDim(1);
    result.hw = shape.GetDim(2) * shape.GetDim(3);
    result.g = groups;
  };
  filled(__func__, body, result);
}

bool GetTopKMaxMinTmpSize(const PlatformAscendC& /*platform*/, int32_t inner, int32_t outter, bool,
                          bool, TopKMode /*mode*/, bool, uint32_t typeSize, uint32_t& most,
                          uint32_t& least) {
  return scratch_range(__func__, {outter, inner}, typeSize, kSortCopies, most, least);
}

bool TopKTilingFunc(const PlatformAscendC& /*platform*/, int32_t inner, int32_t outter, int32_t k,
                    uint32_t typeSize, bool, TopKMode mode, bool, tiling::TopkTiling& result) {
  const auto body = [&] {
    // It is not told the scratch's size, so it plans to use none of it.
    RoutineInput({outter, inner}, typeSize, kSortCopies).plan(0, result);
    if (k < 1 || k > inner) refuse("k is {}, but must be from 1 to inner, which is {}", k, inner);
    result.outter = outter;
    result.inner = inner;
    result.k = k;
    result.mode = static_cast<uint32_t>(mode);
  };
  return filled(__func__, body, result);
}

void GetPadMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most,
                         uint32_t& least) {
  scratch_range(__func__, shape.GetDims(), typeSize, kOneCopy, most, least);
}

void PadTilingFunc(const ge::Shape& shape, const ge::Shape& original, uint32_t workspaceBytes,
                   uint32_t typeSize, tiling::PadTiling& result) {
  const auto body = [&] {
    require_axes(shape, 2, "{height, width}");
    const RoutineInput input(shape.GetDims(), typeSize, kOneCopy);
    result.srcHeight = input.rows;
    result.srcWidth = input.columns;
    result.srcOriWidth = counted_columns(original, input);
    input.plan(workspaceBytes, result);
  };
  filled(__func__, body, result);
}

void GetUnPadMaxMinTmpSize(const PlatformAscendC& /*platform*/, const ge::Shape& shape,
                           uint32_t typeSize, uint32_t& most, uint32_t& least) {
  scratch_range(__func__, shape.GetDims(), typeSize, kOneCopy, most, least);
}

void UnPadTilingFunc(const ge::Shape& shape, uint32_t workspaceBytes, uint32_t typeSize,
                     tiling::UnPadTiling& result) {
  const auto body = [&] {
    require_axes(shape, 2, "{height, width}");
    const RoutineInput input(shape.GetDims(), typeSize, kOneCopy);
    result.srcHeight = input.rows;
    result.srcWidth = input.columns;
    input.plan(workspaceBytes, result);
  };
  filled(__func__, body, result);
}

void GetConfusionTransposeMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize,
                                        uint32_t /*type*/, uint32_t& most, uint32_t& least) {
  scratch_range(__func__, shape.GetDims(), typeSize, kOneCopy, most, least);
}

void GetConfusionTransposeTilingInfo(const ge::Shape& shape, uint32_t workspaceBytes,
                                     uint32_t typeSize, uint32_t type,
                                     tiling::ConfusionTransposeTiling& result) {
  const auto body = [&] {
    if (type < 1 || type > kPlainTranspose)
      refuse("the TransposeType is {}, but must be from 1 to {}", type, kPlainTranspose);
    const bool is_plain = type == kPlainTranspose;
    require_axes(shape, is_plain ? 2 : 4, is_plain ? "{H, W}" : "{B, N, S, H / N}");
    const RoutineInput input(shape.GetDims(), typeSize, kOneCopy);
    result.transposeType = type;
    result.batches = is_plain ? 1 : shape.GetDim(0);
    result.heads = is_plain ? 1 : shape.GetDim(1);
    result.rows = shape.GetDim(is_plain ? 0 : 2);
    result.columns = input.columns;
    input.plan(workspaceBytes, result);
  };
  filled(__func__, body, result);
}

void GetSelectWithBytesMaskMaxMinTmpSize(const ge::Shape& /*src0*/, const ge::Shape& /*src1*/,
                                         uint32_t /*typeSize*/, const ge::Shape& mask,
                                         uint32_t maskTypeSize, bool, uint32_t& most,
                                         uint32_t& least) {
  scratch_range(__func__, mask.GetDims(), maskTypeSize, kOneCopy, most, least);
}

uint32_t GetSelectWithBytesMaskMinTmpSize(const ge::Shape& /*src0*/, const ge::Shape& /*src1*/,
                                          uint32_t /*typeSize*/, const ge::Shape& mask,
                                          uint32_t maskTypeSize, bool) {
  return ScratchRange(__func__, mask, maskTypeSize).least;
}

uint32_t GetSelectWithBytesMaskMaxTmpSize(const ge::Shape& /*src0*/, const ge::Shape& /*src1*/,
                                          uint32_t /*typeSize*/, const ge::Shape& mask,
                                          uint32_t maskTypeSize, bool) {
  return ScratchRange(__func__, mask, maskTypeSize).most;
}

}  // namespace AscendC
