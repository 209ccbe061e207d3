// Garbage, overlap, set-up and crashes.
#include "rule_case.h"

namespace {

CASE(tail_never_computed, 1) {
  const auto a = k.zeros(16);
  const auto b = k.buffer(16);
  Adds(b, a, 1, faulty ? 12 : 16);
  Muls(b, b, 2, 16);
  PipeBarrier<PIPE_ALL>();
  // warning uninitialised-output: bytes \[48, 64\) of argument 2.*bytes that nothing wrote
  DataCopy(k.y, b, 16);
}

CASE(garbage_times_zero, 1) {
  const auto a = k.buffer(8);
  const auto integers = a.ReinterpretCast<int32_t>();
  faulty ? Muls(a, a, 0, 8) : Muls(integers, integers, 0, 8);
  PipeBarrier<PIPE_ALL>();
  // warning uninitialised-output: bytes \[0, 32\)
  DataCopy(k.y, a, 8);
}

CASE(padding_summed, 1) {
  const auto a = k.buffer(8);
  DataCopyPad(a, k.x, {1, 12, 0, 0, 0}, {!faulty, 0, faulty ? 0 : 5, 0});
  PipeBarrier<PIPE_ALL>();
  ReduceSum(a, a, a, 8);
  PipeBarrier<PIPE_ALL>();
  // warning uninitialised-output: the padding after a burst
  k.y.SetValue(0, a.GetValue(0) / 2 + 1);
}

// The comparison's last byte has both real bits and garbage.
CASE(garbage_chosen_by_select, 1) {
  const auto a = k.buffer(64);
  const auto bits = k.buffer<uint8_t>(32);
  Duplicate(a, 1, 3);
  CompareScalar(bits, a, 0, CMPMODE::GT, 64);
  Select(a, bits, a, 0, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
  PipeBarrier<PIPE_ALL>();
  // warning uninitialised-output: bytes \[12, 16\)
  DataCopyPad(k.y, a, {1, faulty ? 16 : 12, 0, 0, 0});
}

CASE(garbage_through_the_workspace, 1) {
  GlobalTensor<float> scratch;
  scratch.SetGlobalBuffer(reinterpret_cast<float*>(GetUserWorkspace(k.workspace)));
  const auto a = k.buffer(8);
  const auto b = k.buffer(8);
  Duplicate(a, 1, 1);
  PipeBarrier<PIPE_ALL>();
  DataCopy(scratch, a, 8);
  PipeBarrier<PIPE_ALL>();
  DataCopy(b, scratch, 8);
  PipeBarrier<PIPE_ALL>();
  // warning uninitialised-output: bytes \[4, 8\) of argument 2
  DataCopyPad(k.y, b, {1, faulty ? 8 : 4, 0, 0, 0});
}

CASE(atomic_mode_left_on, 1) {
  // warning atomic-left-on: SetAtomicAdd: the kernel ends in this mode
  SetAtomicAdd<float>();
  if (!faulty) SetAtomicNone();
}

CASE(operands_partly_overlap, 1) {
  const auto a = k.zeros(128);
  // warning operand-overlap: src1 takes 256 from 32 bytes after
  Add(a, a, a[faulty ? 8 : 64], 64);
}

CASE(masked_operands_partly_overlap, 1) {
  const auto a = k.zeros(256);
  // warning operand-overlap: src takes 128 from 32 bytes before
  Adds(a[faulty ? 8 : 32], a, 1, 32, 4, {1, 1, 8, 8});
}

CASE(local_copy_overlaps, 1) {
  const auto a = k.zeros(128);
  // warning operand-overlap: DataCopy: dst takes 256 bytes
  DataCopy(a[faulty ? 8 : 64], a, 64);
}

CASE(work_too_small, 1) {
  // warning ub-bounds: work has 32 bytes, but is thought to need 256
  ReduceSum(k.buffer(8), k.zeros(4096), k.buffer(faulty ? 8 : 64), 4096);
}

CASE(source_used_as_work, 1) {
  const auto a = k.zeros(128);
  ReduceSum(k.buffer(8), a, faulty ? a : k.buffer(8), 128);
  PipeBarrier<PIPE_ALL>();
  // warning uninitialised-output: what a reduction left in its work tensor
  DataCopy(k.y, a, 128);
}

CASE(freed_while_queued, 1) {
  TQue<TPosition::VECIN, 1> queue;
  k.pipe.InitBuffer(queue, 1, 32);
  const auto a = queue.AllocTensor<float>();
  if (faulty) queue.EnQue(a);
  // warning queue-use: is still in the queue
  queue.FreeTensor(a);
}

CASE(workspace_without_the_system_part, 1) {
  GlobalTensor<uint8_t> scratch;
  scratch.SetGlobalBuffer(GetUserWorkspace(k.workspace + (faulty ? kSystemBytes : 0)));
  // warning workspace-size: a workspace of 1024 bytes
  scratch.SetValue(0, 1);
}

CASE(tiling_key_not_handled, 1) {
  // warning tiling-key: the tiling key is 0
  if (TILING_KEY_IS(faulty ? 1 : 0)) k.zeros(8);
}

CASE(negative_count, 1) {
  // error bad-argument: the count is -8
  Duplicate(k.buffer(8), 0, faulty ? -8 : 0);
}

using Matrix = MatmulType<TPosition::GM, CubeFormat::ND, float>;

// Of 8 by 8 matrices, on the first vector core.
void square(Kernel& k, int side, int columns) {
  TCubeTiling tiling;
  tiling.M = tiling.N = tiling.Ka = tiling.Kb = tiling.singleCoreM = tiling.singleCoreK = side;
  tiling.singleCoreN = columns;
  Matmul<Matrix, Matrix, Matrix> product;
  product.Init(&tiling);
  product.SetTensorA(k.x);
  product.SetTensorB(k.x);
  // for product_with_empty_tiling: error bad-argument: the tiling was all zeros
  // for product_wider_than_its_rows: warning bad-argument: 9 columns, but the rows of C lie only 8
  // for product_before_its_input_is_written: warning pipe-hazard: HardEvent::MTE3_S
  if (GetBlockIdx() == 0) product.IterateAll(k.y);
}
CASE(product_with_empty_tiling, 1) { square(k, faulty ? 0 : 8, faulty ? 0 : 8); }
CASE(product_wider_than_its_rows, 1) { square(k, 8, faulty ? 9 : 8); }

CASE(product_before_its_input_is_written, 1) {
  if (GetBlockIdx() == 0) DataCopy(k.x, k.zeros(64), 64);
  flag_if<HardEvent::MTE3_MTE2>(!faulty);
  square(k, 8, 8);
}

CASE(atomic_of_another_type, 1) {
  faulty ? SetAtomicAdd<half>() : SetAtomicAdd<float>();
  // warning bad-argument: this copies float, but SetAtomicAdd at .* combines it as half
  DataCopy(k.y, k.zeros(8), 8);
  SetAtomicNone();
}

CASE(assertion_fails, 1) {
  // error assertion: !faulty
  ASSERT(!faulty);
}

CASE(wild_pointer, 1) {
  float* volatile pointer = faulty ? reinterpret_cast<float*>(64) : k.y.GetPhyAddr();
  // error crash: touches address 0x40
  *pointer = 1;
}

#ifdef __x86_64__
CASE(division_by_zero, 1) {
  const volatile int64_t divisor = faulty ? 0 : 1;
  // error crash: divides an integer by zero
  k.y.SetValue(0, GetBlockNum() / divisor);
}
#endif

// for stack_overflow: error crash: overflows its stack
[[gnu::noinline]] int descend(int n) { return n == 0 ? 0 : descend(n - 1) ^ n; }
CASE(stack_overflow, 1) { k.y.SetValue(0, descend(faulty ? 1 << 30 : 100)); }

}  // namespace
