// The cube's memories, pipes and calls.
#include "rule_case.h"

namespace {

template <TPosition position, class T = float>
LocalTensor<T> cube_buffer(Kernel& k, int bytes = 1024) {
  TBuf<position> made;
  k.pipe.InitBuffer(made, bytes);
  return made.template Get<T>();
}

// The buffers of a 16 by 16 product of depth 8, on a cube core. The inputs are zeros.
struct Product {
  explicit Product(Kernel& k) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
    l1 = cube_buffer<TPosition::A1>(k);
    a = cube_buffer<TPosition::A2>(k);
    b = cube_buffer<TPosition::B2>(k);
    c = cube_buffer<TPosition::CO1>(k, 2048);
    InitConstValue(l1, {1, 32, 0, 0});
    InitConstValue(a, {1, 1, 0, 0});
    InitConstValue(b, {1, 1, 0, 0});
    PipeBarrier<PIPE_ALL>();
    Mmad(c, a, b, sizes);
    PipeBarrier<PIPE_ALL>();
  }

  LocalTensor<float> l1, a, b, c;
  LoadData2DParams fractal = {0, 1, 1, 0, 0, false, 0};
  MmadParams sizes = {16, 16, 8, 0, false, true};
  FixpipeParamsV220 rows = {16, 8, 16, 16, false};
};

CASE(load_before_copy_to_l1, 1) {
  const Product p(k);
  DataCopy(p.l1, k.x, Nd2NzParams(1, 16, 8, 0, 8, 16, 1, 0));
  flag_if<HardEvent::MTE2_MTE1>(!faulty);
  // error pipe-hazard: pipe MTE1 reads.*HardEvent::MTE2_MTE1
  LoadData(p.a, p.l1, p.fractal);
}

CASE(refill_l1_while_loading, 1) {
  const Product p(k);
  LoadData(p.a, p.l1, p.fractal);
  flag_if<HardEvent::MTE1_MTE2>(!faulty);
  // error pipe-hazard: HardEvent::MTE1_MTE2
  DataCopy(p.l1, k.x, 8);
}

CASE(multiply_before_load, 1) {
  const Product p(k);
  LoadData(p.b, p.l1, p.fractal);
  flag_if<HardEvent::MTE1_M>(!faulty);
  // error pipe-hazard: pipe M reads bytes \[0, 512\) of b's buffer.*HardEvent::MTE1_M
  Mmad(p.c, p.a, p.b, p.sizes);
}

CASE(reload_while_multiplying, 1) {
  const Product p(k);
  Mmad(p.c, p.a, p.b, p.sizes);
  flag_if<HardEvent::M_MTE1>(!faulty);
  // error pipe-hazard: HardEvent::M_MTE1
  LoadData(p.a, p.l1, p.fractal);
}

CASE(store_before_product, 1) {
  const Product p(k);
  Mmad(p.c, p.a, p.b, p.sizes);
  flag_if<HardEvent::M_FIX>(!faulty);
  // error pipe-hazard: HardEvent::M_FIX
  Fixpipe(k.y, p.c, p.rows);
}

CASE(multiply_while_storing, 1) {
  const Product p(k);
  Fixpipe(k.y, p.c, p.rows);
  flag_if<HardEvent::FIX_M>(!faulty);
  // error pipe-hazard: HardEvent::FIX_M
  Mmad(p.c, p.a, p.b, p.sizes);
}

CASE(load_before_store_to_l1, 1) {
  const Product p(k);
  Fixpipe<float, float, CFG_NZ>(p.l1, p.c, p.rows);
  flag_if<HardEvent::FIX_MTE1>(!faulty);
  // error pipe-hazard: HardEvent::FIX_MTE1
  LoadData(p.a, p.l1, p.fractal);
}

CASE(read_back_before_store, 1) {
  const Product p(k);
  Fixpipe(k.y, p.c, p.rows);
  if (!faulty) DataSyncBarrier<MemDsbT::DDR>();
  // error pipe-hazard: HardEvent::FIX_MTE2
  DataCopy(p.l1, k.y, 8);
}

CASE(l0c_queue_is_skipped, 1) {
  Product p(k);
  TQue<TPosition::CO1, 1> queue;
  k.pipe.InitBuffer(queue, 1, 1024);
  auto c = queue.AllocTensor<float>();
  Mmad(c, p.a, p.b, p.sizes);
  if (!faulty) {
    queue.EnQue(c);
    c = queue.DeQue<float>();
  }
  // error pipe-hazard: buffer 0 of the CO1 queue
  Fixpipe(k.y, c, p.rows);
}

CASE(unit_flag_is_not_passed_on, 1) {
  Product p(k);
  p.sizes.unitFlag = faulty ? 2 : 3;
  p.rows.unitFlag = 3;
  for (int i = 0; i < 2; ++i) {
    Mmad(p.c, p.a, p.b, p.sizes);
    // warning event-flag: no Mmad with unitFlag 3 has finished src
    Fixpipe(k.y[i * 8], p.c, FixpipeParamsV220(8, 1, 16, 8, false, NoQuant, 0, 1, 0, 0, 3));
  }
}

CASE(unit_flag_is_not_given_back, 1) {
  Product p(k);
  p.sizes.unitFlag = 3;
  p.rows.unitFlag = faulty ? 2 : 3;
  Mmad(p.c, p.a, p.b, p.sizes);
  Fixpipe(k.y, p.c, p.rows);
  // warning event-flag: no Fixpipe with unitFlag 3 has taken
  Mmad(p.c, p.a, p.b, p.sizes);
}

CASE(operands_swapped, 1) {
  const Product p(k);
  // error bad-argument: a is in L0B, but must be in L0A
  Mmad(p.c, faulty ? p.b : p.a, p.b, p.sizes);
}

CASE(plain_copy_to_l0, 1) {
  const Product p(k);
  // error bad-argument: a plain copy cannot reach L0
  DataCopy(faulty ? p.a : p.l1, k.x, 128);
}

CASE(fractal_is_misaligned, 1) {
  const Product p(k);
  // error ub-alignment: dst starts at byte 256 .* multiple of 512
  LoadData(p.a[faulty ? 64 : 128], p.l1, p.fractal);
}

CASE(ragged_product_needs_whole_fractals, 1) {
  const Product p(k);
  const auto c = cube_buffer<TPosition::CO1>(k, faulty ? 10 * 10 * 4 : 1024);
  cube_buffer<TPosition::CO1>(k);
  // error ub-bounds: c covers bytes \[0, 1024\) of its buffer, which has 416
  Mmad(c, p.a, p.b, {10, 10, 8, 0, false, true});
}

CASE(product_runs_past_the_last_buffer, 1) {
  const Product p(k);
  // warning ub-bounds: c covers bytes \[0, 3072\).*no buffer follows
  Mmad(p.c, p.a, cube_buffer<TPosition::B2>(k, 1536), {16, faulty ? 48 : 32, 8, 0, false, true});
}

CASE(stored_rows_lie_past_the_buffer, 1) {
  Product p(k);
  Mmad(p.c[256], p.a, p.b, p.sizes);
  PipeBarrier<PIPE_ALL>();
  // error ub-bounds: src covers bytes \[1600, 2112\)
  Fixpipe(k.y, p.c[faulty ? 400 : 384], p.rows);
}

CASE(l0_overflows, 1) {
  const Product p(k);
  TBuf<TPosition::B2> more;
  // error ub-overflow: L0B of Ascend910B3 has 65536
  k.pipe.InitBuffer(more, faulty ? 65536 : 64512);
}

CASE(l1_overflows, 1) {
  const Product p(k);
  TBuf<TPosition::C1> more;
  // error ub-overflow: L1 of Ascend910B3
  k.pipe.InitBuffer(more, faulty ? 512 << 10 : 510 << 10);
}

CASE(offset_beyond_l0, 1) {
  const Product p(k);
  auto* last = reinterpret_cast<float*>(65536 - 512);
  // error ub-bounds: dst covers bytes \[65024, 66048\).*L0A
  load_cbuf_to_ca(last, p.l1.GetPhyAddr(), 0, faulty ? 2 : 1, 1, 0, 0, false);
}

CASE(too_many_fractals, 1) {
  Product p(k);
  p.fractal.repeatTimes = faulty ? 256 : 2;
  // error copy-limit: repeatTimes is 256, but must be from 0 to 255
  LoadData(p.a, p.l1, p.fractal);
}

CASE(transposing_floats, 1) {
  Product p(k);
  p.fractal.ifTranspose = true;
  if (!faulty)
    return LoadData(p.a.ReinterpretCast<half>(), p.l1.ReinterpretCast<half>(), p.fractal);
  // error unsupported-type: ifTranspose needs 2-byte elements in L1, but src is float
  LoadData(p.a, p.l1, p.fractal);
}

CASE(sums_of_the_wrong_type, 1) {
  const Product p(k);
  const auto a = p.a.ReinterpretCast<int8_t>();
  const auto b = p.b.ReinterpretCast<int8_t>();
  if (!faulty) return Mmad(p.c.ReinterpretCast<int32_t>(), a, b, p.sizes);
  // error unsupported-type: c is float, but must be int32_t
  Mmad(p.c, a, b, p.sizes);
}

CASE(narrowing_without_a_mode, 1) {
  Product p(k);
  p.rows.quantPre = faulty ? NoQuant : F322F16;
  // error unsupported-type: converts float to half, but quantPre is NoQuant
  Fixpipe(p.l1.ReinterpretCast<half>(), p.c, p.rows);
}

CASE(bias_is_dropped, 1) {
  Product p(k);
  p.sizes.cmatrixInitVal = faulty;
  // warning bad-argument: the bias is thought not to be added
  Mmad(p.c[256], p.a, p.b, p.c, p.sizes);
}

CASE(row_major_without_its_setting, 1) {
  const Product p(k);
  if (!faulty) SetFixpipeNz2ndFlag(1, 0, 0);
  // warning bad-argument: need SetFixpipeNz2ndFlag
  DataCopy(k.y, p.c, DataCopyCO12DstParams(16, 8, 16, 16, NoQuant, 0, false, true));
}

CASE(cube_call_without_a_cube_core, 1) {
  KERNEL_TASK_TYPE_DEFAULT(faulty ? KERNEL_TYPE_AIV_ONLY : KERNEL_TYPE_MIX_AIC_1_2);
  // error bad-argument: the kernel runs on no cube core
  InitConstValue(cube_buffer<TPosition::A1>(k), {1, 1, 0, 0});
}

CASE(l0c_to_the_unified_buffer, 1) {
  const Product p(k);
  DataCopyEnhancedParams matrices;
  matrices.blockMode = BlockMode::BLOCK_MODE_MATRIX;
  if (!faulty) return Fixpipe(k.y, p.c, p.rows);
  // error unsupported-type: L0C and the Unified Buffer are in different cores
  DataCopy(cube_buffer<TPosition::CO2>(k), p.c, {1, 1, 0, 0}, matrices);
}

// Rows 8 and up of A are never written.
CASE(padding_reaches_the_result, 1) {
  Product p(k);
  TBuf<TPosition::A1> ragged;
  k.pipe.InitBuffer(ragged, 512);
  DataCopy(ragged.Get<float>(), k.x, Nd2NzParams(1, 8, 5, 0, 5, 16, 1, 0));
  PipeBarrier<PIPE_ALL>();
  LoadData(p.a, ragged.Get<float>(), p.fractal);
  PipeBarrier<PIPE_ALL>();
  Mmad(p.c, p.a, p.b, p.sizes);
  PipeBarrier<PIPE_ALL>();
  p.rows.mSize = faulty ? 9 : 8;
  // warning uninitialised-output: bytes \[512, 576\).*InitBuffer\(ragged, 512\)
  Fixpipe(k.y, p.c, p.rows);
}

// A is never written, and B is zeros.
CASE(only_an_integer_zero_cancels_garbage, 1) {
  const Product p(k);
  const auto a = cube_buffer<TPosition::A2>(k);
  if (faulty) {
    Mmad(p.c, a, p.b, p.sizes);
  } else {
    Mmad(p.c.ReinterpretCast<int32_t>(), a.ReinterpretCast<int8_t>(), p.b.ReinterpretCast<int8_t>(),
         p.sizes);
  }
  PipeBarrier<PIPE_ALL>();
  // warning uninitialised-output: bytes \[0, 512\)
  Fixpipe(k.y, p.c, p.rows);
}

CASE(integer_garbage_in_a_term, 1) {
  const Product p(k);
  const auto a = cube_buffer<TPosition::A2>(k);
  InitConstValue(p.b, {1, 2, 0, 0.1F});
  InitConstValue(a, {1, 1, 0, 0.1F});
  PipeBarrier<PIPE_ALL>();
  Mmad(p.c.ReinterpretCast<int32_t>(), a.ReinterpretCast<int8_t>(), p.b.ReinterpretCast<int8_t>(),
       {16, 16, faulty ? 33 : 32, 0, false, true});
  PipeBarrier<PIPE_ALL>();
  // warning uninitialised-output: bytes \[0, 512\)
  Fixpipe(k.y, p.c, p.rows);
}

CASE(malformed_flag_word, 1) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
  if (g_coreType == AIC) return wait_flag_dev(5);
  // error event-flag: the word is 0x520
  ffts_cross_core_sync(PIPE_MTE3, faulty ? 0x520 : 0x521);
}

}  // namespace
