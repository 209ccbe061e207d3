// Memory that a kernel lays out itself, raw pointers, merging and assertions.
#define ASCENDC_CPU_DEBUG 1

#include "rule_case.h"

namespace {

CASE(placed_past_the_memory, 1) {
  const LocalTensor<float> a(TPosition::VECIN, TOTAL_UB_SIZE - (faulty ? 32 : 64), 16);
  // error ub-bounds: \[196576, 196640\).*placed by address, at byte 196576 of the Unified Buffer
  DataCopy(a, k.x, 16);
}

CASE(placed_tensors_share_bytes, 1) {
  DataCopy(LocalTensor<float>(TPosition::VECIN, 0, 16), k.x, 16);
  // error pipe-hazard: pipe V writes bytes \[32, 64\)
  Duplicate(LocalTensor<float>(TPosition::VECOUT, faulty ? 32 : 64, 8), 1, 8);
}

CASE(allocator_overflows, 1) {
  LocalMemAllocator<Hardware::UB> allocator;
  allocator.Alloc<uint8_t>(TOTAL_UB_SIZE - 32);
  // error ub-overflow: with these 36 bytes the tensors take 196612
  allocator.Alloc<float>(faulty ? 9 : 8);
}

CASE(pool_overflows, 1) {
  TBufPool<TPosition::VECCALC> pool;
  TQue<TPosition::VECIN, 1> queue;
  k.pipe.InitBufPool(pool, 128);
  // error ub-overflow: the pool's buffers take 192, but it has 128, from .*InitBufPool
  pool.InitBuffer(queue, 2, faulty ? 65 : 64);
}

CASE(pointer_is_held_to_its_buffer, 1) {
  float* const a = k.buffer(16).GetPhyAddr();
  k.buffer(16);
  // error ub-bounds: copy_gm_to_ubuf: dst covers bytes \[32, 96\) of its buffer, which has 64
  copy_gm_to_ubuf(a + (faulty ? 8 : 0), k.x.GetPhyAddr(), 0, 1, 2, 0, 0);
}

CASE(built_in_copies_are_not_ordered, 1) {
  auto* const a = reinterpret_cast<float*>(get_imm(64));
  copy_gm_to_ubuf(a, k.x.GetPhyAddr(), 0, 1, 1, 0, 0);
  flag_if<HardEvent::MTE2_MTE3>(!faulty);
  // error pipe-hazard: pipe MTE3 reads.*for copy_gm_to_ubuf
  copy_ubuf_to_gm(k.y.GetPhyAddr(), a, 0, 1, 1, 0, 0);
}

CASE(pointer_leaves_a_lane_unwritten, 1) {
  const auto a = k.buffer(8);
  float* const lanes = a.GetPhyAddr();
  for (int i = 0; i < (faulty ? 7 : 8); ++i) lanes[i] = i;
  PipeBarrier<PIPE_ALL>();
  // warning uninitialised-output: bytes \[28, 32\)
  DataCopy(k.y, a, 8);
}

CASE(enhanced_copy_with_relu, 1) {
  const auto a = k.buffer(8);
  DataCopyEnhancedParams enhanced;
  enhanced.isRelu = faulty;
  // error bad-argument: isRelu of DataCopyEnhancedParams is set
  DataCopy(a, k.x, {1, 1, 0, 0}, enhanced);
}

CASE(slice_ends_inside_a_piece, 1) {
  const auto a = k.buffer(16);
  const SliceInfo to = {0, 15, 0, 1, 16};
  const SliceInfo from = {0, faulty ? 15 : 17, 2, 1, 64};
  // error bad-argument: axis 0 of src's slices, endIndex must be the end of a piece
  DataCopy(a, k.x, &to, &from, 1);
}

CASE(merge_over_its_own_run, 1) {
  const auto a = k.zeros(64);
  const uint16_t lengths[4] = {4, 4, 0, 0};
  // warning operand-overlap: dst meets src2
  MrgSort<float>(a[faulty ? 8 : 16], {a, a[8], a, a}, {lengths, false, 0b11, 1});
}

CASE(dcci_of_another_line, 2) {
  if (GetBlockIdx() == 0) k.y.SetValue(0, 1);
  dcci(k.y.GetPhyAddr(faulty ? 16 : 0), SINGLE_CACHE_LINE, CACHELINE_OUT);
  SyncAll();
  // warning cache-line: may still be in its cache
  k.y.GetValue(0);
}

CASE(dcci_with_no_such_extent, 1) {
  // error bad-argument: dcci: the extent is 2
  dcci(nullptr, faulty ? 2 : 1);
}

CASE(write_to_a_watched_block, 1) {
  const auto a = k.zeros(32);
  CheckLocalMemoryIAParam rule;
  rule.startAddr = 1;
  rule.endAddr = reinterpret_cast<uint64_t>(a[16].GetPhyAddr()) / 32;
  rule.isVectorWrite = rule.isEnable = true;
  CheckLocalMemoryIA(rule);
  // error assertion: writes dst at bytes \[64, 96\) of the Unified Buffer, which CheckLocalMemoryIA
  Abs(a[faulty ? 16 : 24], a[8], 8);
}

CASE(assertion_with_statements, 1) {
  // error assertion: this assertion fails: !faulty
  ASCENDC_ASSERT(!faulty, { KERNEL_LOG(KERNEL_ERROR, "%d blocks", 1); });
}

CASE(assertion_with_a_message, 1) {
  // error assertion: fails: !faulty.*3 rows of 1.5
  assert(!faulty, "%d rows of %.1f\n", 3, half(1.5));
}

}  // namespace
