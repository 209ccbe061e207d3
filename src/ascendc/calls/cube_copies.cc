// Copies between row-major and NZ matrices, copies to the cube's two tables, and fills.
#include "ascendc/calls/cube_copies.h"

#include "ascendc/calls/cube_operand.h"
#include "base/arithmetic.h"

namespace foothill::kernel::cube {

using namespace ascendc;

namespace {

constexpr Row kNdToNzIn = {"an ND to NZ copy from global memory", PIPE_MTE2};
constexpr Row kNdToNzFromUb = {"an ND to NZ copy from the Unified Buffer", PIPE_MTE3};
constexpr Row kNzToNd = {"an NZ to ND copy", PIPE_MTE3};
constexpr Row kToBiasTable = {"a copy to the bias table", PIPE_MTE1};
constexpr Row kToFixpipeBuffer = {"a copy to the fixpipe buffer", PIPE_FIX};
constexpr Row kFillL1 = {"a fill of L1", PIPE_MTE2};
constexpr Row kFillL0 = {"a fill of L0", PIPE_MTE1};

constexpr int64_t kMostMatrices = 4095;

constexpr int64_t unit_of_table(Space table) { return table == Space::kBias ? 64 : 128; }

void widen_bias(const Staged& from, int64_t count, Staged& to) {
  for (int64_t i = 0; i < count; ++i) {
    const auto value = decoded<float>(kElementOf<half>, lane_at(from.data(0), i, 16));
    set_lane(to.data(0), i, 32, encoded(kElementOf<float>, value));
    if (from.is_garbage(i, 16)) to.spoil_lane(i, 32, from.origin_of(i, 16));
  }
}

}  // namespace

void copy_nd_to_nz(const char* call, const Place& to, const Place& from,
                   const AscendC::Nd2NzParams& params) {
  Core& core = enter({from.is_global ? kNdToNzIn : kNdToNzFromUb, call});
  const CubeOperand dst(core, "dst", to);
  const CubeOperand src(core, "src", from);
  const bool uses_ub = dst.is_in(Space::kUb) || src.is_in(Space::kUb);
  if (uses_ub ? core.skips_vector_work() : skips_l1_copy(core)) return;
  src.require_in({Space::kUb}, true);
  dst.require_in(from.is_global ? EnumSet{Space::kUb, Space::kL1} : EnumSet{Space::kL1});
  const Element element = to.element;
  const int64_t rows = params.nValue;
  require_field(core, "ndNum", params.ndNum, kMostMatrices);
  require_field(core, "nValue", rows);
  require_field(core, "dValue", params.dValue);
  const int64_t row_bytes = bytes_in(element, params.dValue);
  const int64_t strips = ceil_div(row_bytes, kBlockBytes);
  require_stride(core, "srcNdMatrixStride", params.srcNdMatrixStride, params.ndNum);
  require_stride(core, "srcDValue", params.srcDValue, rows);
  require_stride(core, "dstNzC0Stride", params.dstNzC0Stride, strips);
  require_stride(core, "dstNzNStride", params.dstNzNStride, rows);
  require_stride(core, "dstNzMatrixStride", params.dstNzMatrixStride, params.ndNum);

  const int64_t pitch = strips * kBlockBytes;
  for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
    Staged& in = stage(core, core.cube.in, rows * pitch);
    src.read(bytes_in(element, matrix * params.srcNdMatrixStride),
             {rows, row_bytes, bytes_in(element, params.srcDValue), pitch}, in);
    for (int64_t strip = 0; strip < strips; ++strip) {
      Staged& out = stage(core, core.cube.out, rows * kBlockBytes);
      for (int64_t row = 0; row < rows; ++row)
        out.write(row * kBlockBytes, kBlockBytes,
                  in.read(row * pitch + strip * kBlockBytes, kBlockBytes));
      dst.write(bytes_in(element, matrix * params.dstNzMatrixStride) +
                    strip * params.dstNzC0Stride * kBlockBytes,
                {rows, kBlockBytes, params.dstNzNStride * kBlockBytes}, out);
    }
  }
}

void copy_nz_to_nd(const Place& to, const Place& from, const AscendC::Nz2NdParamsFull& params) {
  Core& core = enter({kNzToNd, "DataCopy"});
  if (core.skips_vector_work()) return;
  const CubeOperand dst(core, "dst", to);
  const CubeOperand src(core, "src", from);
  src.require_in({Space::kUb});
  src.require_type(kTwoAndFourByteTypes);
  const Element element = to.element;
  const int64_t rows = params.nValue;
  require_field(core, "ndNum", params.ndNum, kMostMatrices);
  require_field(core, "nValue", rows);
  require_field(core, "dValue", params.dValue);
  require_multiple(core, "dValue", params.dValue, kFractalLines);
  const int64_t strips = params.dValue / kFractalLines;
  require_stride(core, "srcNdMatrixStride", params.srcNdMatrixStride, params.ndNum);
  require_stride(core, "srcNStride", params.srcNStride, strips);
  require_stride(core, "dstDStride", params.dstDStride, rows);
  require_stride(core, "dstNdMatrixStride", params.dstNdMatrixStride, params.ndNum);

  const int64_t line = bytes_in(element, kFractalLines);
  for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
    Staged& in = stage(core, core.cube.in, rows * strips * line);
    for (int64_t strip = 0; strip < strips; ++strip) {
      src.read(
          (matrix * params.srcNdMatrixStride * kFractalLines + strip * params.srcNStride) * line,
          {rows, line, line, strips * line}, in, strip * line);
    }
    dst.write(bytes_in(element, matrix * params.dstNdMatrixStride),
              {rows, strips * line, bytes_in(element, params.dstDStride)}, in);
  }
}

void copy_to_table(const char* call, const Place& to, const Place& from, const Bursts& bursts) {
  fill_table(enter(call), to, from, bursts);
}

void fill(const char* call, const Place& to, const Bursts& bursts, uint64_t value_bits) {
  Core& core = enter(call);
  const CubeOperand dst(core, "dst", to);
  core.row = dst.is_in(Space::kL1) ? &kFillL1 : &kFillL0;
  if (skips_cube_work(core)) return;
  dst.require_in({Space::kL1, Space::kL0A, Space::kL0B});
  core.require_type("dst", to.element);
  require_field(core, "repeatTimes", bursts.count, INT16_MAX);
  require_field(core, "blockNum", bursts.length, INT16_MAX);
  require_stride(core, "dstGap", bursts.destination_gap, bursts.count, INT16_MAX);
  const int64_t unit = dst.is_in(Space::kL1) ? kBlockBytes : kFractalBytes;
  const int64_t bytes = bursts.length * unit;
  Staged& out = stage(core, core.cube.out, bytes);
  out.fill(0, bytes, to.element, core.scalar(to.element, value_bits));
  dst.write(0, {bursts.count, bytes, bytes + bursts.destination_gap * unit, 0}, out);
}

void fill_table(Core& core, const Place& to, const Place& from, const Bursts& bursts) {
  const CubeOperand dst(core, "dst", to);
  const CubeOperand src(core, "src", from);
  const bool widens = from.element.bits != to.element.bits;
  const Space table = dst.is_in(Space::kFixpipe) && !widens ? Space::kFixpipe : Space::kBias;
  core.row = table == Space::kBias ? &kToBiasTable : &kToFixpipeBuffer;
  if (skips_cube_work(core)) return;
  dst.require_in({table});
  src.require_in({Space::kL1});
  require_field(core, "blockCount", bursts.count, kMostMatrices);
  require_field(core, "blockLen", bursts.length);
  require_stride(core, "srcStride", bursts.source_gap, bursts.count);
  require_stride(core, "dstStride", bursts.destination_gap, bursts.count);

  const int64_t unit = unit_of_table(table);
  const int64_t bytes = bursts.length * unit;
  Staged& in = stage(core, core.cube.in, bursts.count * bytes);
  src.read(0, {bursts.count, bytes, bytes + bursts.source_gap * kBlockBytes}, in);
  const int64_t stored = widens ? 2 * bytes : bytes;
  if (widens)
    widen_bias(in, bursts.count * bytes / 2, stage(core, core.cube.out, bursts.count * stored));
  dst.write(0, {bursts.count, stored, stored + bursts.destination_gap * unit},
            widens ? core.cube.out : in);
}

bool takes_copy(Core& core, const Place& to, const Place& from, const Bursts* bursts,
                int64_t bytes) {
  const CubeOperand dst(core, "dst", to);
  const CubeOperand src(core, "src", from);
  for (const Space table : {Space::kBias, Space::kFixpipe}) {
    if (!dst.is_in(table)) continue;
    fill_table(
        core, to, from,
        bursts != nullptr ? *bursts : Bursts{1, ceil_div(bytes, unit_of_table(table)), 0, 0});
    return true;
  }
  const auto is_plain = [](const Place& place, const CubeOperand& side) {
    return place.is_global || side.is_in(Space::kUb) || side.is_in(Space::kL1);
  };
  if (!is_plain(to, dst) || !is_plain(from, src)) {
    core.error(Check::kBadArgument, [] {
      return "a plain copy cannot reach L0: LoadData fills L0A and L0B, and Fixpipe empties L0C";
    });
    return false;
  }
  return !dst.is_in(Space::kUb) && !src.is_in(Space::kUb) && skips_l1_copy(core);
}

}  // namespace foothill::kernel::cube
