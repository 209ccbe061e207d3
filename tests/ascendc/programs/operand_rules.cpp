// Alignment, bounds, limits and types.
#include "rule_case.h"

namespace {

CASE(unaligned_vector, 1) {
  const auto a = k.zeros(64);
  // error ub-alignment: Abs: dst starts at byte 12 of its buffer.*VECCALC TBuf \(256 bytes\)
  Abs(a[faulty ? 3 : 8], a[32], 8);
}

CASE(unaligned_copy, 1) {
  // error ub-alignment: dst starts at byte 4
  DataCopy(k.buffer(64)[faulty ? 1 : 8], k.x[1], 8);
}

CASE(unaligned_gather, 1) {
  const auto a = k.zeros(8);
  // error ub-alignment: come to 2, but
  Gather(k.buffer(8), a, k.zeros<uint32_t>(8), faulty ? 2 : 4, 8);
}

CASE(copy_of_part_of_a_block, 1) {
  // warning copy-size: is 13, or 52 bytes.*the last 20 bytes
  DataCopy(k.buffer(16), k.x, faulty ? 13 : 16);
}

CASE(buffers_overflow, 1) {
  TQue<TPosition::VECIN, 2> queue;
  k.pipe.InitBuffer(queue, 2, 96 * 1024 - 32);
  TBuf<> mask;
  // error ub-overflow: take 196640, but the Unified Buffer of Ascend910B3 has 196608.*98272 bytes
  k.pipe.InitBuffer(mask, faulty ? 65 : 64);
}

CASE(buffer_far_too_large, 1) {
  TBuf<TPosition::A1> buffer;
  // error ub-overflow: L1 of Ascend910B3 has 524288
  k.pipe.InitBuffer(buffer, faulty ? 1 << 30 : 1 << 19);
}

CASE(vector_overrun, 1) {
  const auto a = k.zeros(64);
  k.zeros(64);
  // error ub-bounds: dst covers bytes \[0, 260\) of its buffer, which has 256
  Duplicate(a, 1, faulty ? 65 : 64);
}

template <bool kIsQueued>
void use_two_buffers_as_one(Kernel& k) {
  TQue<TPosition::VECCALC, 2> queue;
  k.pipe.InitBuffer(queue, 2, 32);
  const auto first = queue.AllocTensor<float>();
  const auto second = queue.AllocTensor<float>();
  if (kIsQueued) queue.EnQue(second);
  // for overrun_into_a_held_buffer: warning ub-bounds: further buffers of its queue
  // for overrun_into_a_queued_buffer: error ub-bounds: dst covers bytes \[0, 64\)
  Adds(first, first, 1, faulty ? 16 : 8);
}
CASE(overrun_into_a_held_buffer, 1) { use_two_buffers_as_one<false>(k); }
CASE(overrun_into_a_queued_buffer, 1) { use_two_buffers_as_one<true>(k); }

CASE(source_read_to_a_whole_repeat, 1) {
  const auto forty = k.zeros(40);
  const auto next = k.zeros(64);
  // error ub-bounds: src0 covers bytes \[0, 256\) of its buffer, which has 160.*bytes \[160, 192\)
  Add(next, forty, next, 64);
  Abs(next, next, 64);
  PipeBarrier<PIPE_ALL>();
  DataCopy(k.y, next, faulty ? 48 : 40);
}

CASE(other_garbage_before_an_overrun, 1) {
  const auto sixteen = k.zeros(16);
  const auto partly_set = k.buffer(64);
  const auto sums = k.buffer(64);
  Duplicate(partly_set, 1, faulty ? 13 : 16);
  Add(sums, sixteen, partly_set, 64);
  PipeBarrier<PIPE_ALL>();
  // warning uninitialised-output: bytes \[52, 64\) of argument 2.*bytes that nothing wrote
  DataCopy(k.y, sums, 16);
}

CASE(strided_source_past_its_buffer, 1) {
  const auto a = k.zeros(72);
  const auto sums = k.buffer(8);
  // error ub-bounds: src covers bytes \[0, 544\).*bytes \[8, 12\) of argument 2, through
  // DataCopyPad
  WholeReduceSum(sums, a, 8, 3, 1, 1, 8);
  PipeBarrier<PIPE_ALL>();
  DataCopyPad(k.y, sums, DataCopyExtParams{1, faulty ? 12U : 8U, 0, 0, 0});
}

CASE(copy_out_past_its_buffer, 1) {
  // error ub-bounds: DataCopy: src covers bytes \[0, 64\)
  DataCopy(k.y, k.zeros(8), faulty ? 16 : 8);
}

CASE(lanes_past_a_buffer_read_as_scalars, 1) {
  const auto a = k.zeros<int32_t>(8);
  const auto b = k.buffer<int32_t>(16);
  // warning ub-bounds: GetValue at .* reads what it finds outside
  Adds(b, a, 1, 16);
  b.GetValue(faulty ? 8 : 7);
}

CASE(source_past_the_unified_buffer, 1) {
  const auto result = k.buffer(64);
  k.buffer((192 * 1024 - 256 - (faulty ? 32 : 256)) / 4);
  // error ub-bounds: src covers bytes \[0, 256\) of its buffer, which has 32
  Abs(result, k.zeros(8), 64);
}

CASE(stride_overrun, 1) {
  // error ub-bounds: covers bytes \[288, 544\)
  Duplicate(k.buffer(128), 1, 64, 2, 1, faulty ? 9 : 8);
}

CASE(padded_rows_overrun, 1) {
  // error ub-bounds: covers bytes \[64, 96\)
  DataCopyPad(k.buffer(faulty ? 12 : 32), k.x, {4, 12, 0, 0, 0}, {});
}

CASE(wild_local_index, 1) {
  // error ub-bounds: GetValue: the element covers bytes \[-4000000
  k.zeros(8).GetValue(faulty ? -1000000 : 7);
}

CASE(gather_overrun, 1) {
  const auto a = k.zeros(8);
  // error ub-bounds: come to byte 32, but src has 32
  Gather(k.buffer(8), a, k.zeros<uint32_t>(8), faulty ? 32 : 28, 8);
}

CASE(gather_with_unwritten_offsets, 1) {
  const auto offsets = faulty ? k.buffer<uint32_t>(8) : k.zeros<uint32_t>(8);
  // error ub-bounds: the offset of element 0 is uninitialised
  Gather(k.buffer(8), k.zeros(8), offsets, 0, 8);
}

CASE(tensor_without_buffer, 1) {
  const LocalTensor<float> a = faulty ? LocalTensor<float>() : k.buffer(8);
  // error ub-bounds: dst has no buffer
  Duplicate(a, 0, 8);
}

CASE(global_overrun, 4) {
  // error gm-bounds: dst covers bytes \[960, 1280\) of argument 2, which has 1008.*vector core 3
  DataCopy(k.y[GetBlockIdx() * 80], k.zeros(80), GetBlockIdx() < 3 || faulty ? 80 : 8);
}

CASE(global_read_that_reaches_an_output, 1) {
  const auto a = k.buffer(16);
  // error gm-bounds: src covers bytes \[-32, 32\) of argument 1.*bytes \[0, 32\) of argument 2
  DataCopy(a, k.x[faulty ? -8 : 0], 16);
  PipeBarrier<PIPE_ALL>();
  DataCopy(k.y, a, 16);
}

CASE(global_read_that_is_dropped, 1) {
  const auto a = k.buffer(512);
  // warning gm-bounds: covers bytes \[0, 2048\) of argument 1.*reaches no output
  DataCopy(a, k.x, faulty ? 512 : 248);
  PipeBarrier<PIPE_ALL>();
  DataCopy(k.y, a, 8);
}

CASE(global_scalar_past_the_end, 1) {
  // error gm-bounds: GetValue: the element covers bytes \[1024, 1028\).*through SetValue
  const float value = k.x.GetValue(faulty ? 256 : 251);
  k.y.SetValue(0, value + 1);
}

CASE(global_base_far_past_the_end, 1) {
  GlobalTensor<float> far;
  far.SetGlobalBuffer(k.y.GetPhyAddr(faulty ? int64_t{1} << 40 : 8));
  // error gm-bounds: in none of the kernel's arguments
  far.SetValue(0, 1);
}

CASE(global_base_past_the_end, 1) {
  GlobalTensor<float> next;
  next.SetGlobalBuffer(k.x.GetPhyAddr(faulty ? 512 : 8));
  // error gm-bounds: covers bytes \[2048, 2052\) of argument 1
  next.SetValue(0, 1);
}

CASE(global_tensor_not_set, 1) {
  const GlobalTensor<float> source = faulty ? GlobalTensor<float>() : k.x;
  // error gm-bounds: src is null
  DataCopy(k.buffer(8), source[8], 8);
}

CASE(global_overrun_in_last_block, 1) {
  // warning gm-tail: covers bytes \[0, 1024\) of argument 1, which has 1008
  DataCopy(k.buffer(256), k.x, faulty ? 256 : 248);
}

CASE(one_report_for_a_ragged_length, 1) {
  const int count = faulty ? 16 : 8;
  const auto a = k.buffer(16);
  DataCopy(a, k.x[240], count);
  PipeBarrier<PIPE_ALL>();
  // warning gm-tail: of argument 2.*the same goes for DataCopy at operand_rules.cpp
  DataCopy(k.y[240], a, count);
}

CASE(short_compare, 1) {
  const auto a = k.zeros(64);
  // warning compare-size: is 40, or 160 bytes
  Compare(k.buffer<uint8_t>(32), a, a, CMPMODE::GT, faulty ? 40 : 64);
}

CASE(select_without_reserve, 1) {
  const auto bits = k.zeros<uint8_t>(32);
  const auto a = k.zeros((184 * 1024 - (faulty ? 0 : 32)) / 4);
  // warning select-reserve: take 188448 of the Unified Buffer's 196608 bytes
  Select(a, bits, a, a, SELMODE::VSEL_TENSOR_TENSOR_MODE, 64);
}

CASE(too_many_repeats, 1) {
  // warning repeat-limit: repeat is 256
  Duplicate(k.buffer(64), 0, 64, faulty ? 256 : 255, 1, 0);
}

CASE(repeat_stride_too_wide, 1) {
  // warning repeat-limit: repeat stride is 256
  Duplicate(k.buffer(4096), 0, 64, 2, 1, faulty ? 256 : 255);
}

CASE(mask_too_wide, 1) {
  // error mask-limit: mask is 128, but a repeat of this type has 64 lanes
  Duplicate(k.buffer(128), 0, faulty ? 128 : 64, 1, 1, 8);
}

CASE(too_many_bursts, 1) {
  GlobalTensor<uint8_t> bytes;
  bytes.SetGlobalBuffer(k.workspace);
  // error copy-limit: blockCount is 4096
  DataCopy(k.buffer<uint8_t>(4096 * 32), bytes, {faulty ? 4096 : 4095, 1, 0, 0});
}

CASE(burst_too_long, 1) {
  GlobalTensor<uint8_t> bytes;
  bytes.SetGlobalBuffer(k.workspace);
  // error copy-limit: blockLen is 65536, but in DataCopyParams
  DataCopyPad(k.buffer<uint8_t>(65536), bytes, {1, faulty ? 65536 : 65535, 0, 0}, {});
}

template <class T>
void add_in(Kernel& k) {
  const auto a = k.zeros<T>(16);
  // for bfloat16_arithmetic: error unsupported-type: dst is bfloat16_t, but on Ascend910B3 it must
  Add(a, a, a, 16);
}
CASE(bfloat16_arithmetic, 1) { (faulty ? add_in<bfloat16_t> : add_in<half>)(k); }

template <class T>
void and_in(Kernel& k) {
  const auto a = k.zeros<T>(64);
  // for and_of_words: error unsupported-type: dst is int32_t
  And(a, a, a, 32);
}
CASE(and_of_words, 1) { (faulty ? and_in<int32_t> : and_in<uint8_t>)(k); }

CASE(ordering_of_int32, 1) {
  const auto a = k.zeros<int32_t>(64);
  // error unsupported-type: in a mode other than EQ, is int32_t
  Compare(k.buffer<uint8_t>(32), a, a, faulty ? CMPMODE::LT : CMPMODE::EQ, 64);
}

template <class T>
void cast_to(Kernel& k) {
  // for no_such_cast: error unsupported-type: no cast from float to int8_t
  Cast(k.buffer<T>(32), k.zeros(32), RoundMode::CAST_RINT, 32);
}
CASE(no_such_cast, 1) { (faulty ? cast_to<int8_t> : cast_to<int16_t>)(k); }

CASE(cast_without_a_mode, 1) {
  const RoundMode mode = faulty ? RoundMode::CAST_NONE : RoundMode::CAST_RINT;
  // warning unsupported-type: the mode is CAST_NONE, but from float to bfloat16_t
  Cast(k.buffer<bfloat16_t>(16), k.zeros(16), mode, 16);
}

CASE(cast_without_a_scale, 1) {
  if (!faulty) SetDeqScale(1);
  // error unsupported-type: needs SetDeqScale
  Cast(k.buffer<half>(16), k.zeros<int32_t>(16), RoundMode::CAST_NONE, 16);
}

}  // namespace
