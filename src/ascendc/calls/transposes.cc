// Transpose and TransDataTo5HD. Each moves the shadow with the value.
#include "ascendc/language/transposes.h"

#include <vector>

#include "ascendc/calls/lanes.h"

namespace AscendC::foothill_rows {

// Between NCHW and NHWC it takes more types.
FOOTHILL_ROW(Transpose, PIPE_V, unconfirmed({kInt16, kUint16, kHalf, kBfloat16}));
FOOTHILL_ROW(TransDataTo5HD, PIPE_V,
             unconfirmed({kInt8, kUint8, kInt16, kUint16, kInt32, kUint32, kHalf, kBfloat16,
                          kFloat}));

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;
using AscendC::TransDataTo5HDParams;
using AscendC::TransposeType;

namespace {

constexpr int kSide = 16;

struct Images {
  int64_t count;
  int64_t rows;
  int64_t columns;
};

Images images_in(Core& core, Element element, const AscendC::TransposeParamsExt& params) {
  if (params.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) {
    core.require_type("src", element);
    if ((params.hSize != 0 && params.hSize != kSide) ||
        (params.wSize != 0 && params.wSize != kSide))
      core.stop(Check::kBadArgument,
                [] { return "with TRANSPOSE_ND2ND_B16, hSize and wSize must be 16"; });
    return {1, kSide, kSide};
  }
  const bool channels_first = params.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
  if (!channels_first && params.transposeType != TransposeType::TRANSPOSE_NHWC2NCHW) {
    core.stop(Check::kBadArgument, [] {
      return "transposeType must be TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC or "
             "TRANSPOSE_NHWC2NCHW";
    });
  }
  core.require_type("src", element, rows::kTransDataTo5HD.types.allowed, false);
  int64_t elements = 1;
  for (const int64_t size : {params.nSize, params.cSize, params.hSize, params.wSize}) {
    core.require_size("a size of the images", size);
    elements *= std::max<int64_t>(size, 1);
    if (elements > kSpaceBytes)
      core.stop(Check::kUbBounds, [] { return "the images are larger than the Unified Buffer"; });
  }
  const int64_t pixels = params.hSize * params.wSize;
  return {params.nSize, channels_first ? params.cSize : pixels,
          channels_first ? pixels : params.cSize};
}

// Element i of source block j goes to place 16 i + j of the destination's blocks. Of a one-byte
// type, only half of each block takes part.
void run_block_transposes(Core& core, Element element, const Local* dst, const Local* src,
                          const TransDataTo5HDParams& params) {
  core.require_type("the type", element);
  if (element.bits < 8 || element.bits > 32)
    core.stop(Check::kUnsupportedType, [] { return "the type must have one, two or four bytes"; });
  check_repeat(core, params.repeatTimes);
  core.require_size("dstRepStride", params.dstRepStride);
  core.require_size("srcRepStride", params.srcRepStride);
  if (core.skips_vector_work()) return;
  const int64_t size = bytes_in(element, 1);
  const int64_t each = std::min<int64_t>(kSide, kBlockBytes / size);
  const auto reach = [&](const char* name, const Local& block, int64_t blocks, bool high, Use use) {
    vector_access(core, name, block, 0, use);
    return core.memory.access(name, block, blocks * kBlockBytes + (high && size == 1 ? kSide : 0),
                              each * size, core.pipe(), use);
  };
  for (int64_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
    // A lone repeat starts one stride in.
    const int64_t steps = params.repeatTimes == 1 ? 1 : repeat;
    Value values[kSide * kSide];
    for (int j = 0; j < kSide; ++j) {
      const int64_t from = reach("a block of src", src[j], steps * params.srcRepStride,
                                 params.srcHighHalf, Use::kRead);
      for (int64_t i = 0; i < each; ++i)
        values[i * kSide + j] = core.memory.value_at(from + i * size, size);
    }
    for (int j = 0; j < kSide; ++j) {
      const int64_t to = reach("a block of dst", dst[j], steps * params.dstRepStride,
                               params.dstHighHalf, Use::kWrite);
      for (int64_t i = 0; i < each; ++i)
        core.memory.set_value(to + i * size, size, values[j * each + i]);
    }
  }
}

void read_block_list(Core& core, const char* name, const Local& list, Local* blocks) {
  constexpr int64_t kBytes = sizeof(uint64_t);
  const int64_t address = vector_access(core, name, list, kSide * kBytes, Use::kRead);
  for (int i = 0; i < kSide; ++i) {
    const Value entry = core.memory.value_at(address + i * kBytes, kBytes);
    if (entry.is_garbage)
      core.stop(Check::kUbBounds,
                [&] { return text("address {} of {} is uninitialised", i, name); });
    blocks[i] = core.memory.locate(TPosition::VECCALC, entry.bits);
  }
}

}  // namespace

void transpose_images(Callee callee, const Local& dst, const Operand& src,
                      const AscendC::TransposeParamsExt& params) {
  Core& core = enter(callee);
  const Images images = images_in(core, src.element, params);
  const int64_t area = images.rows * images.columns;
  const int64_t size = bytes_in(src.element, 1);
  const int64_t bytes = images.count * area * size;
  if (core.skips_vector_work() || bytes == 0) return;
  const int64_t from = vector_access(core, "src", src.tensor, bytes, Use::kRead);
  const int64_t to = vector_access(core, "dst", dst, bytes, Use::kWrite);
  if (from != to) core.forbid_overlap(bytes, "src", bytes, from - to);
  std::vector<Value> values(area);
  for (int64_t start = 0; start < bytes; start += area * size) {
    for (int64_t i = 0; i < area; ++i)
      values[i % images.columns * images.rows + i / images.columns] =
          core.memory.value_at(from + start + i * size, size);
    for (int64_t i = 0; i < area; ++i)
      core.memory.set_value(to + start + i * size, size, values[i]);
  }
}

void transpose_blocks(Element element, const BlockList& dst, const BlockList& src,
                      const TransDataTo5HDParams& params) {
  run_block_transposes(enter(rows::kTransDataTo5HD), element, dst.blocks, src.blocks, params);
}

void transpose_listed_blocks(Element element, const Local& dst, const Local& src,
                             const TransDataTo5HDParams& params) {
  Core& core = enter(rows::kTransDataTo5HD);
  if (core.skips_vector_work()) return;
  Local to[kSide];
  Local from[kSide];
  read_block_list(core, "dst", dst, to);
  read_block_list(core, "src", src, from);
  run_block_transposes(core, element, to, from, params);
}

}  // namespace foothill::kernel
