#include <algorithm>

#include "ascendc/host/call_scope.h"
#include "base/arithmetic.h"
#include "base/dtype.h"
#include "tiling/tiling_api.h"

namespace matmul_tiling {
namespace {

using foothill::ceil_div;
using foothill::refuse;
using foothill::round_up;
using platform_ascendc::CoreMemType;

constexpr int64_t kFractal = 16;  // The cube unit works on squares of this side.
constexpr int64_t kUsualBase = 128;
constexpr int64_t kAccumulatorBytes = 4;

int64_t checked_size(int64_t size, const char* name) {
  if (size < 1 || size > INT32_MAX - kFractal) {
    refuse("{} is {}, but must be positive and fit 32 bits", name, size);
  }
  return size;
}

int64_t first_given(int64_t size, int64_t otherwise) { return size != -1 ? size : otherwise; }

int64_t bits_of(DataType dtype, const char* matrix) {
  const int bits = foothill::bits_of(static_cast<aclDataType>(dtype));
  if (bits == 0) refuse("the type of {} is {}", matrix, static_cast<int>(dtype));
  return bits;
}

// The nearest multiple that lies between the limits, of which -1 is none. 0 if there is none.
int64_t held_between(int64_t size, int64_t multiple, int64_t least, int64_t most) {
  size = round_up(std::max(size, least), multiple);
  if (most != -1 && size > most) size = most / multiple * multiple;
  return size >= least ? std::max<int64_t>(size, 0) : 0;
}

}  // namespace

MatmulApiTiling::MatmulApiTiling(const platform_ascendc::PlatformAscendC& platform) {
  platform_.socVersion = platform.GetSocVersion();
  platform.GetCoreMemSize(CoreMemType::L1, platform_.l1Size);
  platform.GetCoreMemSize(CoreMemType::L0_A, platform_.l0ASize);
  platform.GetCoreMemSize(CoreMemType::L0_B, platform_.l0BSize);
  platform.GetCoreMemSize(CoreMemType::L0_C, platform_.l0CSize);
  platform.GetCoreMemSize(CoreMemType::UB, platform_.ubSize);
}

int64_t MatmulApiTiling::GetTiling(optiling::TCubeTiling& tiling) {
  try {
    chosen_ = {};
    const Sizes shape = {checked_size(first_given(shape_.m, whole_.m), "M"),
                         checked_size(first_given(shape_.n, whole_.n), "N"),
                         checked_size(first_given(shape_.k, whole_.k), "K")};
    chosen_.M = checked_size(first_given(whole_.m, shape.m), "the whole M");
    chosen_.N = checked_size(first_given(whole_.n, shape.n), "the whole N");
    chosen_.Ka = checked_size(first_given(whole_.k, shape.k), "the whole K of A");
    chosen_.Kb = checked_size(first_given(whole_kb_, shape.k), "the whole K of B");
    split_between_cores(shape);
    choose_base_tile();
    describe_batch();
  } catch (const foothill::Error& error) {
    foothill::detail::CallScope::add_error(ACLNN_ERR_INNER_TILING_ERROR,
                                           foothill::text("GetTiling: {}", error.what()));
    return -1;
  }
  chosen_.isBias = has_bias_ ? 1 : 0;
  chosen_.iterateOrder = order_ == MatrixTraverse::FIRSTN ? 1 : 0;
  chosen_.depthA1 = chosen_.depthB1 = 1;
  chosen_.stepM = chosen_.stepN = chosen_.stepKa = chosen_.stepKb = 1;
  chosen_.dbL0A = chosen_.dbL0B = chosen_.dbL0C = 1;
  tiling = chosen_;
  return 0;
}

// Takes the grid of cores that gives each the least work, and of those the squarest parts.
void MatmulApiTiling::split_between_cores(const Sizes& shape) {
  if (cores_ < 1 || cores_ > UINT16_MAX) refuse("SetDim is given {}", cores_);
  const auto part = [&](int64_t Sizes::*axis, int64_t pieces) {
    if (single_.*axis != -1) return checked_size(single_.*axis, "a size given to SetSingleShape");
    const int64_t multiple =
        single_multiple_.*axis != -1
            ? checked_size(single_multiple_.*axis, "a size given to SetAlignSplit")
            : (fixed_.*axis > 0 ? fixed_.*axis : kFractal);
    const int64_t most = single_range_.most.*axis;
    const int64_t size = held_between(ceil_div(shape.*axis, pieces), multiple,
                                      single_range_.least.*axis, most >= shape.*axis ? -1 : most);
    if (size == 0) refuse("no multiple of {} is in the range given to SetSingleRange", multiple);
    return std::min(shape.*axis, size);
  };
  std::pair<int64_t, int64_t> least(INT64_MAX, 0);
  for (int64_t rows = 1; rows <= cores_; ++rows) {
    const int64_t m = part(&Sizes::m, rows);
    const int64_t n = part(&Sizes::n, cores_ / rows);
    const int64_t used = ceil_div(shape.m, m) * ceil_div(shape.n, n);
    if (used > cores_ || std::pair(m * n, m + n) >= least) continue;
    least = {m * n, m + n};
    chosen_.singleCoreM = m;
    chosen_.singleCoreN = n;
    chosen_.usedCoreNum = used;
    grid_ = {ceil_div(shape.m, m), ceil_div(shape.n, n), 1};
  }
  if (chosen_.usedCoreNum == 0) {
    refuse(
        "parts of the size given to SetSingleShape or SetSingleRange need more than SetDim's {} "
        "cores",
        cores_);
  }
  if (part(&Sizes::k, 1) < shape.k) refuse("Foothill does not split K between cores");
  chosen_.singleCoreK = shape.k;
}

void MatmulApiTiling::choose_base_tile() {
  const auto room = [](uint64_t bytes, int64_t limit) {
    return limit >= 0 ? std::min<int64_t>(limit, bytes) : static_cast<int64_t>(bytes);
  };
  const int64_t a_bits = bits_of(a_type_, "A");
  const int64_t b_bits = bits_of(b_type_, "B");
  const auto fits = [&](const Sizes& tile) {
    const int64_t a_bytes = tile.m * tile.k * a_bits / 8;
    const int64_t b_bytes = tile.n * tile.k * b_bits / 8;
    return a_bytes <= room(platform_.l0ASize, -1) && b_bytes <= room(platform_.l0BSize, -1) &&
           a_bytes + b_bytes <= room(platform_.l1Size, l1_bytes_) &&
           tile.m * tile.n * kAccumulatorBytes <= room(platform_.l0CSize, l0c_bytes_);
  };
  const auto start = [&](int64_t Sizes::*axis, int64_t size) {
    const int64_t fixed = fixed_.*axis;
    if (fixed == -1) {
      size = held_between(std::min(kUsualBase, size), kFractal,
                          std::min<int64_t>(base_range_.least.*axis, UINT16_MAX),
                          base_range_.most.*axis);
      if (size == 0) refuse("no multiple of {} is in the range given to SetSplitRange", kFractal);
      return size;
    }
    if (fixed < 1 || fixed > UINT16_MAX) refuse("SetFixSplit is given {}", fixed);
    return round_up(fixed, kFractal);
  };

  Sizes tile = {start(&Sizes::m, chosen_.singleCoreM), start(&Sizes::n, chosen_.singleCoreN),
                start(&Sizes::k, chosen_.singleCoreK)};
  while (!fits(tile)) {
    int64_t* longest = nullptr;
    for (int64_t Sizes::*axis : {&Sizes::k, &Sizes::n, &Sizes::m}) {
      const bool can_shrink = fixed_.*axis == -1 &&
                              tile.*axis - kFractal >= std::max(kFractal, base_range_.least.*axis);
      if (can_shrink && (longest == nullptr || tile.*axis > *longest)) longest = &(tile.*axis);
    }
    if (longest == nullptr) {
      refuse("a base tile with M {}, N {} and K {} does not fit the cube's buffers", tile.m, tile.n,
             tile.k);
    }
    *longest -= kFractal;
  }
  chosen_.baseM = first_given(fixed_.m, tile.m);
  chosen_.baseN = first_given(fixed_.n, tile.n);
  chosen_.baseK = first_given(fixed_.k, tile.k);
  chosen_.shareL1Size = (tile.m * a_bits + tile.n * b_bits) * tile.k / 8;
  chosen_.shareL0CSize = tile.m * tile.n * kAccumulatorBytes;
}

void MatmulApiTiling::describe_batch() {
  using Tiling = optiling::TCubeTiling;
  constexpr int32_t Tiling::*kFields[3][5] = {
      {&Tiling::ALayoutInfoB, &Tiling::ALayoutInfoS, &Tiling::ALayoutInfoN, &Tiling::ALayoutInfoG,
       &Tiling::ALayoutInfoD},
      {&Tiling::BLayoutInfoB, &Tiling::BLayoutInfoS, &Tiling::BLayoutInfoN, &Tiling::BLayoutInfoG,
       &Tiling::BLayoutInfoD},
      {&Tiling::CLayoutInfoB, &Tiling::CLayoutInfoS1, &Tiling::CLayoutInfoN, &Tiling::CLayoutInfoG,
       &Tiling::CLayoutInfoS2}};
  for (int matrix = 0; matrix < 3; ++matrix) {
    if (layouts_[matrix] == std::array<int64_t, 5>{}) continue;
    for (int axis = 0; axis < 5; ++axis)
      chosen_.*kFields[matrix][axis] = checked_size(layouts_[matrix][axis], "a size of a layout");
  }
  if (batch_ != 0) chosen_.BatchNum = checked_size(batch_, "the count given to SetBatchNum");
  chosen_.batchM = chosen_.batchN = chosen_.singleBatchM = chosen_.singleBatchN = 1;
}

}  // namespace matmul_tiling
