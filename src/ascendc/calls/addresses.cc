// Raw pointers into a core's memory, tensors that authors place by address, and what tensors carry.
#include "ascendc/language/addresses.h"

#include <algorithm>

#include "ascendc/core/cluster.h"

namespace foothill::kernel {

using namespace ascendc;

namespace {

bool is_same_shape(const AscendC::ShapeInfo& a, const AscendC::ShapeInfo& b) {
  return a.shapeDim == b.shapeDim && a.originalShapeDim == b.originalShapeDim &&
         a.dataFormat == b.dataFormat && std::ranges::equal(a.shape, b.shape) &&
         std::ranges::equal(a.originalShape, b.originalShape);
}

}  // namespace

Local local_at(TPosition position, const void* pointer) {
  return enter("LocalTensor").memory.locate(position, reinterpret_cast<uintptr_t>(pointer));
}

void* local_address(const Local& tensor, int64_t offset) {
  LocalMemory& memory = enter("GetPhyAddr").memory;
  memory.require_inside("the tensor", tensor, offset, 0);
  memory.expose(tensor);
  return memory.data(tensor.address + offset);
}

uint64_t unified_buffer_pointer(int64_t offset) {
  LocalMemory& memory = enter("get_imm").memory;
  memory.expose(memory.locate(TPosition::VECCALC, 0));
  return reinterpret_cast<uintptr_t>(memory.data(0)) + offset;
}

void watch_local_memory(const AscendC::CheckLocalMemoryIAParam& rule) {
  constexpr int64_t kRanges = 4;
  constexpr uint32_t kBlocks = kSpaceBytes / kBlockBytes;
  Core& core = enter("CheckLocalMemoryIA");
  // Authors divide a pointer by 32 to get a block, and may keep only 32 bits of that.
  const auto block_at = [&](uint64_t number) -> int64_t {
    const uint64_t first = reinterpret_cast<uintptr_t>(core.memory.data(0)) / kBlockBytes;
    return number < kBlocks ? number : static_cast<uint32_t>(number - first);
  };
  const int64_t first = block_at(rule.startAddr);
  const int64_t last = block_at(rule.endAddr);
  if (rule.enableBit < 0 || rule.enableBit >= kRanges ||
      (rule.isEnable && (first > last || last >= kBlocks))) {
    core.stop(Check::kBadArgument, [] {
      return "enableBit must be from 0 to 3, and startAddr and endAddr blocks of the Unified "
             "Buffer in that order";
    });
  }
  std::vector<WatchedRange>& watched = core.registers.watched;
  std::erase_if(watched,
                [&](const WatchedRange& range) { return range.rule.enableBit == rule.enableBit; });
  if (rule.isEnable)
    watched.push_back({rule, first * kBlockBytes, (last + 1) * kBlockBytes, core.call.site});
}

AscendC::TBuffAddr address_of(const Local& tensor) {
  LocalMemory& memory = enter("LocalTensor").memory;
  const int64_t start = static_cast<int>(memory.space_of(tensor)) * kSpaceBytes;
  return {tensor.bytes,
          static_cast<uint64_t>(tensor.address) - start,
          static_cast<uint8_t>(memory.position_of(tensor)),
          {start, 0, tensor.buffer, tensor.lease}};
}

int32_t& user_tag_of(const char* call, const Local& tensor) {
  Core& core = enter(call);
  if (Buffer* buffer = core.memory.buffer_of(tensor)) return buffer->user_tag;
  core.stop(Check::kBadArgument,
            [] { return "a tag is kept with a buffer, so the tensor must be from a TPipe's"; });
}

int32_t keep_shape(ShapeToKeep given) {
  const AscendC::ShapeInfo& shape = given.shape;
  std::vector<AscendC::ShapeInfo>& shapes = enter("SetShapeInfo").registers.shapes;
  const auto found = std::ranges::find_if(
      shapes, [&](const AscendC::ShapeInfo& kept) { return is_same_shape(kept, shape); });
  const auto number = static_cast<int32_t>(found - shapes.begin());
  if (found == shapes.end()) shapes.push_back(shape);
  return number + 1;
}

AscendC::ShapeInfo kept_shape(int32_t number) {
  const std::vector<AscendC::ShapeInfo>& shapes = enter("GetShapeInfo").registers.shapes;
  return number > 0 && number <= std::ssize(shapes) ? shapes[number - 1] : AscendC::ShapeInfo();
}

}  // namespace foothill::kernel
