// The rules for the 950's registers and threads. test_ascend950.py builds this for that chip.
#include "../rule_case.h"

using namespace Reg;

namespace {

// Stores the first `count` lanes in a new buffer.
LocalTensor<float> stored(Kernel& k, const RegTensor<float>& lanes, uint32_t count) {
  const auto out = k.zeros(64);
  StoreAlign(out.GetPhyAddr(), lanes, UpdateMask<float>(count));
  PipeBarrier<PIPE_ALL>();
  return out;
}

CASE(lanes_past_the_buffer, 1) {
  RegTensor<float> lanes;
  // error ub-bounds: src covers bytes \[0, 256\) of its buffer, which has 64
  LoadAlign(lanes, k.zeros(16).GetPhyAddr());
  Neg(lanes, lanes, CreateMask<float>());
  DataCopy(k.y, stored(k, lanes, faulty ? 17 : 16), 64);
}

CASE(store_past_the_buffer, 1) {
  RegTensor<float> lanes;
  uint32_t count = faulty ? 17 : 16;
  Duplicate(lanes, 1);
  // error ub-bounds: dst covers bytes \[0, 68\) of its buffer, which has 64
  StoreAlign(k.buffer(16).GetPhyAddr(), lanes, UpdateMask<float>(count));
}

CASE(load_off_a_block, 1) {
  RegTensor<float> lanes;
  // error ub-alignment: src starts at byte 16
  LoadAlign(lanes, k.zeros(128).GetPhyAddr() + (faulty ? 4 : 8));
}

CASE(load_before_the_copy_ends, 1) {
  const auto a = k.buffer(64);
  RegTensor<float> lanes;
  DataCopy(a, k.x, 64);
  flag_if<HardEvent::MTE2_V>(!faulty);
  // error pipe-hazard: pipe V reads .*MTE2_V
  LoadAlign(lanes, a.GetPhyAddr());
}

CASE(load_after_a_store, 1) {
  float* const a = k.zeros(64).GetPhyAddr();
  RegTensor<float> first;
  RegTensor<float> second;
  __VEC_SCOPE__ {
    Duplicate(first, 2);
    StoreAlign(a, first, CreateMask<float>());
    if (!faulty) LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
    LoadAlign(second, a);
  }
  // warning uninitialised-output: no LocalMemBar<VEC_STORE, VEC_LOAD> before the load at
  DataCopy(k.y, stored(k, second, 64), 64);
}

CASE(merging_into_a_new_register, 1) {
  RegTensor<float> lanes;
  Duplicate<float, MaskMergeMode::MERGING>(lanes, 1, CreateMask<float, MaskPattern::VL8>());
  // warning uninitialised-output: bytes \[32, 36\).*a register that nothing had written
  DataCopy(k.y, stored(k, lanes, faulty ? 9 : 8), 64);
}

CASE(mask_from_garbage, 1) {
  RegTensor<float> lanes;
  MaskReg positive;
  LoadAlign(lanes, k.buffer(64).GetPhyAddr());
  Compares<float, CMPMODE::GT>(positive, lanes, 0, CreateMask<float>());
  And(positive, positive, faulty ? CreateMask<float>() : CreateMask<float, MaskPattern::ALLF>(),
      CreateMask<float>());
  Duplicate(lanes, 1, positive);
  // warning uninitialised-output: bytes that nothing wrote
  DataCopy(k.y, stored(k, lanes, 64), 64);
}

CASE(unaligned_store_never_ended, 1) {
  float* to = k.zeros(64).GetPhyAddr();
  RegTensor<float> lanes;
  UnalignReg behind;
  Duplicate(lanes, 1);
  // warning bad-argument: the last 12 bytes are never stored
  StoreUnAlign(to, lanes, behind, 11);
  if (!faulty) StoreUnAlignPost(to, behind, 0);
}

CASE(unaligned_store_moved, 1) {
  float* to = k.zeros(64).GetPhyAddr();
  RegTensor<float> lanes;
  UnalignReg behind;
  Duplicate(lanes, 1);
  StoreUnAlign(to, lanes, behind, 3);
  if (faulty) to += 13;
  // warning bad-argument: the 12 bytes that it holds back are lost
  StoreUnAlign(to, lanes, behind, 3);
  StoreUnAlignPost(to, behind, 0);
}

CASE(unaligned_load_not_prepared, 1) {
  float* const from = k.zeros(128).GetPhyAddr() + 3;
  RegTensor<float> lanes;
  UnalignReg ahead;
  if (!faulty) LoadUnAlignPre(ahead, from);
  // warning bad-argument: the first 20 bytes .*LoadUnAlignPre
  LoadUnAlign(lanes, ahead, from);
}

CASE(interleaved_store_with_a_mask, 1) {
  float* const to = k.zeros(128).GetPhyAddr();
  RegTensor<float> lanes;
  uint32_t count = faulty ? 10 : 64;
  Duplicate(lanes, 1);
  // warning bad-argument: lane 10 is off
  StoreAlign<float, StoreDist::DIST_INTLV_B32>(to, lanes, lanes, UpdateMask<float>(count));
}

CASE(buffer_in_the_reserve, 1) {
  TBuf<> buffer;
  // warning ub-overflow: the rest, up to 262144, is thought to be kept
  k.pipe.InitBuffer(buffer, (faulty ? 256 : 248) << 10);
}

CASE(buffer_past_the_reserve, 1) {
  TBuf<> buffer;
  // error ub-overflow: the buffers take 263168
  k.pipe.InitBuffer(buffer, (faulty ? 257 : 248) << 10);
}

template <class Body>
__simt_vf__ void call_body(Body body, float* memory) {
  body(threadIdx.x, memory);
}

template <class Body>
FOOTHILL_INLINE void in_threads(int count, float* memory, Body body) {
  Simt::VF_CALL<call_body<Body>>(Simt::Dim3(count), body, memory);
}

CASE(two_barriers, 1) {
  in_threads(64, nullptr, [](int thread, float*) {
    // error barrier: thread 0 waits here, but thread 40 waits at ThreadBarrier
    if (thread < 40 || !faulty) Simt::ThreadBarrier();
    if (thread >= 40 && faulty) Simt::ThreadBarrier();
  });
}

CASE(barrier_after_a_return, 1) {
  in_threads(64, nullptr, [](int thread, float*) {
    if (faulty && thread == 50) return;
    // warning barrier: thread 50 has returned
    Simt::ThreadBarrier();
  });
}

CASE(warp_in_two_calls, 1) {
  in_threads(64, nullptr, [](int thread, float*) {
    // warning barrier: thread 0 makes this call while thread 8 of its warp is at WarpAnySync
    if (thread < (faulty ? 8 : 32)) Simt::WarpReduceAddSync(1);
    Simt::WarpAnySync(true);
  });
}

CASE(atomic_past_the_tensor, 1) {
  in_threads(kElements + (faulty ? 9 : 0), k.y.GetPhyAddr(), [](int thread, float* y) {
    // error gm-bounds: the element covers bytes \[1040, 1044\)
    Simt::AtomicAdd(y + (thread < kElements ? thread : 260), 1);
  });
}

CASE(lock_never_released, 1) {
  in_threads(2, k.y.GetPhyAddr(), [](int, float* lock) {
    // error endless-poll: keeps reading global memory
    while (Simt::AtomicCas(lock, 0, 1) != 0) continue;
    if (!faulty) Simt::AtomicExch(lock, 0);
  });
}

CASE(copy_before_the_threads_end, 1) {
  const auto a = k.buffer(64);
  in_threads(64, a.GetPhyAddr(), [](int thread, float* out) { out[thread] = 0; });
  flag_if<HardEvent::V_MTE3>(!faulty);
  // error pipe-hazard: pipe MTE3 reads .* for VF_CALL
  DataCopy(k.y, a, 64);
}

__simt_vf__ void do_nothing() {}
__simt_vf__ void copy_one(float* to, const float* from) { *to = *from; }

CASE(threads_before_the_copy_ends, 1) {
  const auto a = k.buffer(64);
  DataCopy(a, k.x, 64);
  flag_if<HardEvent::MTE2_V>(!faulty);
  // warning pipe-hazard: MTE2 may still be writing, for DataCopy
  Simt::VF_CALL<copy_one>(Simt::Dim3(1), k.y.GetPhyAddr(), a.GetPhyAddr());
}

CASE(too_many_threads, 1) {
  // error bad-argument: 64 x 33 x 1 threads
  Simt::VF_CALL<do_nothing>(Simt::Dim3{64, faulty ? 33 : 32});
}

CASE(warp_call_with_no_threads, 1) {
  // error bad-argument: only a thread may call this
  if (faulty) Simt::WarpActiveMask();
}

CASE(thread_crashes, 1) {
  in_threads(8, nullptr, [](int thread, volatile float* nowhere) {
    // error crash: thread 5 touches address
    if (faulty && thread == 5) *nowhere = 1;
  });
}

}  // namespace
