// Fixpipe and the copies out of L0C, which convert each sum on its way.
#include <algorithm>

#include "ascendc/calls/copies.h"
#include "ascendc/calls/cube_copies.h"
#include "ascendc/calls/cube_operand.h"
#include "ascendc/calls/quantisation.h"
#include "base/arithmetic.h"

namespace foothill::kernel::cube {

using namespace ascendc;
using AscendC::FixpipeParamsV220;

namespace {

constexpr Row kFixpipe = {"Fixpipe", PIPE_FIX};
constexpr Row kMatrixCopy = {"a copy between L0C and the Unified Buffer", PIPE_V};

constexpr int64_t kMostColumns = 4095;

enum class Scaling { kNone, kOnce, kByColumn };

struct QuantMode {
  QuantMode_t mode;
  const char* name;
  TypeSet from;
  TypeSet to;  // Empty: the same type.
  Scaling scaling;
};

constexpr TypeSet kEightBitTypes = {Type::kInt8, Type::kUint8};
constexpr QuantMode kQuantModes[] = {
    {NoQuant, "NoQuant", {Type::kInt32, Type::kUint32, Type::kFloat}, {}, Scaling::kNone},
    {F322F16, "F322F16", {Type::kFloat}, {Type::kHalf}, Scaling::kNone},
    {F322BF16, "F322BF16", {Type::kFloat}, {Type::kBfloat16}, Scaling::kNone},
    {DEQF16, "DEQF16", {Type::kInt32}, {Type::kHalf}, Scaling::kOnce},
    {VDEQF16, "VDEQF16", {Type::kInt32}, {Type::kHalf}, Scaling::kByColumn},
    {REQ8, "REQ8", {Type::kInt32}, kEightBitTypes, Scaling::kOnce},
    {VREQ8, "VREQ8", {Type::kInt32}, kEightBitTypes, Scaling::kByColumn},
    {QF322B8_PRE, "QF322B8_PRE", {Type::kFloat}, kEightBitTypes, Scaling::kOnce},
    {VQF322B8_PRE, "VQF322B8_PRE", {Type::kFloat}, kEightBitTypes, Scaling::kByColumn},
};

const QuantMode& mode_for(Core& core, QuantMode_t wanted) {
  for (const QuantMode& mode : kQuantModes) {
    if (mode.mode == wanted) return mode;
  }
  core.stop(Check::kBadArgument, [&] {
    return text("quantPre is {}, which is no QuantMode_t", static_cast<int>(wanted));
  });
}

// What happens to a line of sums.
struct SumConversion {
  Element from;
  Element to;
  bool rectifies;
  Scaling scaling = Scaling::kNone;
  const Staged* scales = nullptr;  // One word, or one for each column.

  float scaled(float sum, QuantisationWord word) const {
    const float value = sum * word.cube_scale();
    return to.bits == 8 ? static_cast<float>(word.to_byte(value, word.is_signed())) : value;
  }

  // `count` sums, up to 16, of which the first is in `column`.
  void run(const Staged& in, int64_t in_lane, Staged& out, int64_t out_lane, int64_t count,
           int64_t column) const {
    const std::byte* source = in.data(bytes_in(from, in_lane));
    std::byte* target = out.data(bytes_in(to, out_lane));
    const auto scale_of = [&](int64_t i) { return scaling == Scaling::kByColumn ? column + i : 0; };
    const auto through = [&](auto* values) {
      decode(from, source, count, values);
      for (int64_t i = 0; i < count; ++i) {
        if (rectifies && values[i] < 0) values[i] = 0;
        if (scaling != Scaling::kNone)
          values[i] = scaled(values[i], {lane_at(scales->data(0), scale_of(i), 64)});
      }
      encode(to, values, count, target);
    };
    float reals[kFractalLines];
    int64_t integers[kFractalLines];
    is_real(from.type) || scaling != Scaling::kNone ? through(reals) : through(integers);

    const bool has_spoilt_scales = scaling != Scaling::kNone && scales->has_garbage();
    for (int64_t i = 0; i < count && (in.has_garbage() || has_spoilt_scales); ++i) {
      if (in.is_garbage(in_lane + i, from.bits)) {
        out.spoil_lane(out_lane + i, to.bits, in.origin_of(in_lane + i, from.bits));
      } else if (has_spoilt_scales && scales->is_garbage(scale_of(i), 64)) {
        out.spoil_lane(out_lane + i, to.bits, scales->origin_of(scale_of(i), 64));
      }
    }
  }
};

SumConversion checked_conversion(Core& core, const Place& to, const Place& from,
                                 const Place* scales, const FixpipeParamsV220& params) {
  const QuantMode& mode = mode_for(core, params.quantPre);
  const bool fits =
      mode.from.contains(from.element.type) &&
      (mode.to.empty() ? to.element.type == from.element.type : mode.to.contains(to.element.type));
  if (!fits) {
    core.stop(Check::kUnsupportedType, [&] {
      return text("this converts {} to {}, but quantPre is {}, which takes {} to {}",
                  name_of(from.element.type), name_of(to.element.type), mode.name,
                  names_of(mode.from), mode.to.empty() ? "the same type" : names_of(mode.to));
    });
  }
  if ((mode.scaling == Scaling::kByColumn) != (scales != nullptr)) {
    core.stop(Check::kBadArgument, [&] {
      return text("quantPre is {}, which {} tensor of scales", mode.name,
                  scales == nullptr ? "needs a" : "takes no");
    });
  }
  const int64_t words = scales != nullptr ? params.nSize : 1;
  Staged& staged = stage(core, core.cube.other, round_up(words, 2 * kFractalLines) * 8);
  if (scales != nullptr) {
    CubeOperand(core, "the scales", *scales).read(0, {words, 8}, staged);
  } else {
    set_lane(staged.data(0), 0, 64, params.deqScalar);
  }
  const bool is_signed = words > 0 && QuantisationWord{lane_at(staged.data(0), 0, 64)}.is_signed();
  if (words > 0 && to.element.bits == 8 && is_signed != (to.element.type == Type::kInt8)) {
    core.warn(Check::kBadArgument, [&] {
      return text("dst is {}, but bit 46 of the scale is thought to make the results {}",
                  name_of(to.element.type), is_signed ? "signed" : "unsigned");
    });
  }
  return {from.element, to.element, params.reluEn, mode.scaling, &staged};
}

void check_store(Core& core, const Place& to, const Place& from, const FixpipeParamsV220& params,
                 bool is_row_major) {
  CubeOperand(core, "src", from).require_in({Space::kL0C});
  CubeOperand(core, "dst", to).require_in({Space::kL1}, true);
  if (!has_split_cores(core)) {
    core.warn(Check::kUnsupportedType, [&] {
      return text("{} is thought not to have this call", core.cluster.launch.chip->name);
    });
  }
  require_field(core, "nSize", params.nSize, kMostColumns);
  require_field(core, "mSize", params.mSize);
  require_field(core, "ndNum", params.ndNum);
  require_stride(core, "srcStride", params.srcStride, ceil_div(params.nSize, kFractalLines));
  require_stride(core, "dstStride", params.dstStride, params.mSize, UINT32_MAX);
  require_stride(core, "srcNdStride", params.srcNdStride, params.ndNum);
  require_stride(core, "dstNdStride", params.dstNdStride, params.ndNum);
  if (params.isChannelSplit && (is_row_major || to.element.type != Type::kFloat))
    core.stop(Check::kBadArgument,
              [] { return "only a float result in NZ can have its channels split"; });
  if (!is_row_major)
    require_multiple(core, "nSize", params.nSize, params.isChannelSplit ? 8 : kFractalLines);
  if (!is_row_major && params.ndNum > 1)
    core.stop(Check::kBadArgument,
              [] { return "only a row-major result can have an ndNum above 1"; });
  if (to.is_global) check_atomic_type(core, to.element);
}

void give_unit_flags(Core& core, int64_t begin, int64_t end, int64_t unit_flag) {
  IntervalMap<bool>& finished = core.cube.finished;
  if (!finished.is_uniform(begin, end)) {
    core.warn(Check::kEventFlag, [] {
      return "no Mmad with unitFlag 3 has finished src, so a device is thought to wait for ever";
    });
  }
  core.pipes.wait(PIPE_FIX, core.pipes.signal(PIPE_M));
  if (unit_flag == kUnitFlagPassesOn) finished.erase(begin, round_up(end, kSumFractalBytes));
}

void store_sums(Core& core, const Place& to, const Place& from, const Place* scales,
                const FixpipeParamsV220& params, bool is_row_major) {
  check_store(core, to, from, params, is_row_major);
  const SumConversion conversion = checked_conversion(core, to, from, scales, params);
  const bool is_flagged = uses_unit_flag(core, params.unitFlag);
  const int64_t rows = params.mSize;
  const int64_t columns = params.nSize;
  if (rows == 0 || columns == 0) return;
  const CubeOperand dst(core, "dst", to);
  const CubeOperand src(core, "src", from);
  const int64_t strips = ceil_div(columns, kFractalLines);
  const Runs source = {strips, rows * kSumLineBytes, params.srcStride * kSumLineBytes};
  // The result is in strips of this many columns. In NZ, their lines are at least a block.
  const int64_t strip_width = is_row_major ? columns
                              : params.isChannelSplit
                                  ? 8
                                  : std::max(kFractalLines, lanes_in_block(to.element));

  for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
    const int64_t offset = matrix * params.srcNdStride * kSumFractalBytes;
    for (int64_t strip = 0; is_flagged && strip < strips; ++strip) {
      const int64_t begin = from.local.address + offset + strip * source.stride;
      give_unit_flags(core, begin, begin + source.bytes, params.unitFlag);
    }
    Staged& in = stage(core, core.cube.in, strips * source.bytes);
    src.read(offset, source, in);
    for (int64_t first = 0; first < columns; first += strip_width) {
      const int64_t width = std::min(strip_width, columns - first);
      const int64_t line = bytes_in(to.element, width);
      Staged& out = stage(core, core.cube.out, rows * line);
      for (int64_t row = 0; row < rows; ++row) {
        for (int64_t done = 0; done < width; done += kFractalLines) {
          const int64_t column = first + done;
          conversion.run(in, lane_in_l0c(row, column, rows), out, row * width + done,
                         std::min(kFractalLines, width - done), column);
        }
      }
      if (is_row_major) {
        dst.write(bytes_in(to.element, matrix * params.dstNdStride),
                  {rows, line, bytes_in(to.element, params.dstStride)}, out);
      } else {
        dst.write(first / strip_width * params.dstStride * kBlockBytes, {rows, line}, out);
      }
    }
  }
}

}  // namespace

void store(const Place& to, const Place& from, const Place* scales, const FixpipeParamsV220& params,
           bool is_row_major) {
  Core& core = enter(kFixpipe);
  if (skips_cube_work(core)) return;
  if (scales != nullptr) CubeOperand(core, "the scales", *scales).require_in({Space::kL1});
  store_sums(core, to, from, scales, params, is_row_major);
}

void store_bursts(const Place& to, const Place& from, const Place* scales,
                  const FixpipeBursts& params) {
  Core& core = enter(kFixpipe);
  if (skips_cube_work(core)) return;
  if (scales != nullptr) CubeOperand(core, "the scales", *scales).require_in({Space::kL1});
  require_field(core, "cburstNum", params.cburstNum, kMostColumns);
  require_field(core, "burstLen", params.burstLen);
  require_field(core, "srcStride", params.srcStride);
  core.require_size("dstStride", params.dstStride);
  require_multiple(core, "burstLen", params.burstLen, kSumLineBytes / kBlockBytes);
  const AscendC::Nz2NdParams& nd = params.nz2ndParams;
  const int64_t rows = params.burstLen * kBlockBytes / kSumLineBytes;
  const int64_t all_columns = params.cburstNum * kFractalLines;
  if (nd.nz2ndEn) require_field(core, "originalNSize", nd.originalNSize, all_columns);
  // Here the strides are gaps, except for the distance between rows.
  const int64_t strip_blocks = rows * std::max<int64_t>(1, to.element.bits / 16);
  store_sums(core, to, from, scales,
             {nd.nz2ndEn ? nd.originalNSize : all_columns, rows,
              round_up(rows, kFractalLines) + params.srcStride * kFractalLines,
              params.dstStride + (nd.nz2ndEn ? 0 : strip_blocks), params.reluEn,
              params.quantParams.quantPre, params.quantParams.deqScalar, nd.ndNum, nd.srcNdStride,
              nd.dstNdStride, params.unitFlag},
             nd.nz2ndEn);
}

void store_with_settings(const char* call, const Place& to, const Place& from,
                         const AscendC::DataCopyCO12DstParams& params) {
  Core& core = enter({kFixpipe, call});
  if (skips_cube_work(core)) return;
  const CubeState& state = core.cube;
  require_zero(core, "sid", params.sid);
  require_field(core, "reluPre", params.reluPre, 1);
  if (params.nz2ndEn && !state.batch) {
    core.warn(Check::kBadArgument, [] {
      return "a row-major result is thought to need SetFixpipeNz2ndFlag or set_nd_para before it";
    });
  }
  const CubeState::Batch batch =
      params.nz2ndEn && state.batch ? *state.batch : CubeState::Batch{1, 0, 0};
  const Scaling scaling = mode_for(core, params.quantPre).scaling;
  FixpipeParamsV220 whole(
      params.nSize, params.mSize, params.srcStride, params.dstStride, params.reluPre,
      params.quantPre,
      scaling == Scaling::kOnce ? setting_from(core, "SetFixpipePreQuantFlag", state.scale) : 0,
      batch.count, batch.source_stride, batch.destination_stride, params.unitFlag);
  whole.isChannelSplit = params.channelSplit;
  if (scaling != Scaling::kByColumn)
    return store_sums(core, to, from, nullptr, whole, params.nz2ndEn);
  const Place scales = {
      kElementOf<uint64_t>, false, setting_from(core, "SetFixPipeConfig", state.column_scales), {}};
  store_sums(core, to, from, &scales, whole, params.nz2ndEn);
}

void set_batch(const char* call, int64_t count, int64_t source_stride, int64_t destination_stride) {
  enter(call).cube.batch = {count, source_stride, destination_stride};
}

void set_scale(const char* call, uint64_t scale) { enter(call).cube.scale = scale; }

void set_column_scales(const Place& scales) {
  Core& core = enter("SetFixPipeConfig");
  CubeOperand(core, "the scales", scales).require_in({Space::kFixpipe});
  core.cube.column_scales = scales.local;
}

void copy_matrices(Core& core, const Place& to, const Place& from, const Bursts& bursts,
                   bool rectifies) {
  core.row = &kMatrixCopy;
  const CubeOperand dst(core, "dst", to);
  const CubeOperand src(core, "src", from);
  if (!dst.is_in(Space::kL0C) && !src.is_in(Space::kL0C))
    core.stop(Check::kBadArgument,
              [] { return "blockMode is BLOCK_MODE_MATRIX, but neither end is in L0C"; });
  if (has_split_cores(core)) {
    core.stop(Check::kUnsupportedType, [&] {
      return text(
          "on {}, L0C and the Unified Buffer are in different cores: Fixpipe copies to global "
          "memory",
          core.cluster.launch.chip->name);
    });
  }
  src.require_in({Space::kUb, Space::kL0C});
  const bool leaves_l0c = src.is_in(Space::kL0C);
  dst.require_in({leaves_l0c ? Space::kUb : Space::kL0C});
  (leaves_l0c ? src : dst).require_type({Type::kInt32, Type::kUint32, Type::kFloat});
  const Type sum = (leaves_l0c ? from : to).element.type;
  (leaves_l0c ? dst : src).require_type(sum == Type::kFloat ? kRealTypes : TypeSet{sum});
  require_field(core, "blockCount", bursts.count, kMostColumns);
  require_field(core, "blockLen", bursts.length);
  require_stride(core, "srcStride", bursts.source_gap, bursts.count);
  require_stride(core, "dstStride", bursts.destination_gap, bursts.count);

  const int64_t burst_lanes = bursts.length * kFractalLines * kFractalLines;
  const auto runs = [&](Element element, int64_t gap, bool is_l0c) {
    const int64_t bytes = bytes_in(element, burst_lanes);
    return Runs{bursts.count, bytes, bytes + gap * (is_l0c ? kSumFractalBytes : kBlockBytes)};
  };
  const int64_t lanes = bursts.count * burst_lanes;
  Staged& in = stage(core, core.cube.in, bytes_in(from.element, lanes));
  Staged& out = stage(core, core.cube.out, bytes_in(to.element, lanes));
  src.read(0, runs(from.element, bursts.source_gap, leaves_l0c), in);
  const SumConversion conversion = {from.element, to.element, rectifies};
  for (int64_t lane = 0; lane < lanes; lane += kFractalLines)
    conversion.run(in, lane, out, lane, kFractalLines, 0);
  dst.write(0, runs(to.element, bursts.destination_gap, !leaves_l0c), out);
}

}  // namespace foothill::kernel::cube
