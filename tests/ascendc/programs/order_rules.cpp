// Pipes, flags, queues, and what cores do to each other.
#include "rule_case.h"

namespace {

CASE(vector_before_copy_in, 1) {
  const auto a = k.buffer(8);
  DataCopy(a, k.x, 8);
  flag_if<HardEvent::MTE2_V>(!faulty);
  PipeBarrier<PIPE_V>();
  // error pipe-hazard: pipe V reads bytes \[0, 32\) of src's buffer.*DataCopy at.*HardEvent::MTE2_V
  Abs(a, a, 8);
}

CASE(copy_out_before_vector, 1) {
  const auto a = k.buffer(8);
  flag_if<HardEvent::V_MTE3>(faulty);
  Duplicate(a, 1, 8);
  flag_if<HardEvent::V_MTE3>(!faulty);
  // error pipe-hazard: HardEvent::V_MTE3
  DataCopy(k.y, a, 8);
}

CASE(refill_while_copying_out, 1) {
  const auto a = k.buffer(8);
  for (int i = 0; i < 16; i += 8) {
    // error pipe-hazard: pipe MTE2 writes.*MTE3 may still be reading
    DataCopy(a, k.x[i], 8);
    flag_if<HardEvent::MTE2_MTE3>(true);
    DataCopy(k.y[i], a, 8);
    flag_if<HardEvent::MTE3_MTE2>(!faulty);
  }
}

CASE(flags_order_in_a_chain, 1) {
  const auto a = k.buffer(8);
  DataCopy(a, k.x, 8);
  flag_if<HardEvent::MTE2_V>(true);
  flag_if<HardEvent::V_MTE3>(!faulty);
  // error pipe-hazard: HardEvent::MTE2_MTE3
  DataCopy(k.y, a, 8);
}

CASE(queue_skipped, 1) {
  TQue<TPosition::VECIN, 1> queue;
  k.pipe.InitBuffer(queue, 1, 32);
  auto a = queue.AllocTensor<float>();
  DataCopy(a, k.x, 8);
  queue.EnQue(a);
  if (!faulty) a = queue.DeQue<float>();
  // error pipe-hazard: buffer 0 of the VECIN queue
  Abs(a, a, 8);
}

CASE(queue_in_the_wrong_position, 1) {
  TQue<TPosition::VECIN, 1> queue;
  k.pipe.InitBuffer(queue, 1, 32);
  const auto a = queue.AllocTensor<float>();
  DataCopy(a, k.x, 8);
  queue.EnQue(a);
  queue.DeQue<float>();
  flag_if<HardEvent::MTE2_MTE3>(!faulty);
  // warning pipe-hazard: a queue in this position
  DataCopy(k.y, a, 8);
}

// The waits that the compiler adds for the scalar unit order the other pipes too.
CASE(scalar_read_orders_what_follows, 1) {
  const auto a = k.buffer(8);
  DataCopy(a, k.x, 8);
  if (!faulty) a.SetValue(0, a.GetValue(1));
  // error pipe-hazard: HardEvent::MTE2_MTE3
  DataCopy(k.y, a, 8);
}

CASE(scalar_waits_do_not_reach_later_work, 1) {
  const auto a = k.buffer(8);
  DataCopy(a, k.x, 8);
  Adds(a, a, a.GetValue(0), 8);
  Abs(a, a, 8);
  if (!faulty) a.GetValue(0);
  // error pipe-hazard: pipe MTE2 writes.*HardEvent::V_MTE2
  DataCopy(a, k.x, 8);
}

CASE(global_memory_between_pipes, 1) {
  const auto a = k.buffer(8);
  DataCopy(k.y, k.zeros(8), 8);
  finish_pipes_if(!faulty);
  // error pipe-hazard: bytes \[0, 32\) of argument 2.*HardEvent::MTE3_MTE2
  DataCopy(a, k.y, 8);
}

LocalTensor<float> ones(Kernel& k, int count) {
  const auto a = k.buffer(count);
  Duplicate(a, 1, count);
  PipeBarrier<PIPE_ALL>();
  return a;
}

CASE(rows_copied_out_over_each_other, 1) {
  const auto a = ones(k, 8);
  a.SetValue(7, 0);
  for (int row = 0; row < 2; ++row) {
    // warning pipe-hazard: MTE3 writes bytes \[24, 32\) of argument 2.*PipeBarrier<PIPE_MTE3>
    DataCopy(k.y[row * 6], a, 8);
    if (!faulty) PipeBarrier<PIPE_MTE3>();
  }
}

CASE(overlap_with_the_same_values, 1) {
  const auto a = ones(k, 8);
  const auto b = faulty ? k.zeros(8) : a;
  DataCopy(k.y, a, 8);
  // warning pipe-hazard: copies on one pipe may finish in any order
  DataCopy(k.y[4], b, 8);
}

CASE(atomic_add_after_clearing, 1) {
  const auto a = ones(k, 8);
  DataCopy(k.y, a, 8);
  if (!faulty) PipeBarrier<PIPE_MTE3>();
  SetAtomicAdd<float>();
  // warning pipe-hazard: PipeBarrier<PIPE_MTE3>
  for (int i = 0; i < 3; ++i) DataCopy(k.y, a, 8);
  SetAtomicNone();
}

CASE(copies_in_over_each_other, 1) {
  DataCopy(k.y, ones(k, 8), 8);
  const auto a = k.zeros(16);
  DataCopy(a, k.x, 16);
  DataCopy(a, k.x, 16);
  if (!faulty) PipeBarrier<PIPE_MTE2>();
  // warning pipe-hazard: MTE2 writes bytes \[32, 64\) of dst's buffer.*PipeBarrier<PIPE_MTE2>
  DataCopy(a[8], k.y, 8);
}

CASE(queue_orders_its_copies, 1) {
  TQue<TPosition::VECOUT, 1> queue;
  k.pipe.InitBuffer(queue, faulty ? 2 : 1, 32);
  for (int i = 0; i < 2; ++i) {
    auto a = queue.AllocTensor<float>();
    Duplicate(a, i, 8);
    queue.EnQue(a);
    a = queue.DeQue<float>();
    // warning pipe-hazard: PipeBarrier<PIPE_MTE3>
    DataCopy(k.y, a, 8);
    queue.FreeTensor(a);
  }
}

CASE(wait_without_set, 1) {
  if (!faulty) set_flag(PIPE_V, PIPE_MTE3, EVENT_ID1);
  // error event-flag: no SetFlag comes before this V_MTE3 with id 1
  wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID1);
}

CASE(set_without_wait, 1) {
  // error event-flag: ends with no WaitFlag for this MTE2_V with id 0
  SetFlag<HardEvent::MTE2_V>(k.pipe.FetchEventID(HardEvent::MTE2_V));
  if (!faulty) WaitFlag<HardEvent::MTE2_V>(0);
}

CASE(event_id_reused, 1) {
  const TEventID first = k.pipe.AllocEventID<HardEvent::V_S>();
  const TEventID second = faulty ? first : k.pipe.AllocEventID<HardEvent::V_S>();
  SetFlag<HardEvent::V_S>(first);
  // warning event-flag: is still set, by SetFlag at
  SetFlag<HardEvent::V_S>(second);
  for (const TEventID id : {first, second}) WaitFlag<HardEvent::V_S>(id);
}

CASE(event_id_too_large, 1) {
  // error event-flag: the id is 8
  SetFlag<HardEvent::V_S>(faulty ? 8 : 5);
  WaitFlag<HardEvent::V_S>(faulty ? 8 : 5);
}

CASE(dequeue_from_empty, 1) {
  TQue<TPosition::VECOUT, 1> queue;
  k.pipe.InitBuffer(queue, 1, 32);
  if (!faulty) queue.EnQue(queue.AllocTensor<float>());
  // error queue-use: the queue is empty.*InitBuffer\(queue, 1, 32\)
  queue.DeQue<float>();
}

CASE(free_forgotten, 1) {
  TQue<TPosition::VECIN, 1> queue;
  k.pipe.InitBuffer(queue, 2, 32);
  for (int i = 0; i < 3; ++i) {
    // error queue-use: no free buffer.*held since AllocTensor at
    const auto a = queue.AllocTensor<float>();
    if (!faulty) queue.FreeTensor(a);
  }
}

CASE(queue_too_deep, 1) {
  TQue<TPosition::VECIN, 1> queue;
  k.pipe.InitBuffer(queue, 2, 32);
  // warning queue-use: 2 tensors in a queue of depth 1
  for (int i = 0; i < (faulty ? 2 : 1); ++i) queue.EnQue(queue.AllocTensor<float>());
}

CASE(use_after_free, 1) {
  TQue<TPosition::VECCALC, 1> queue;
  k.pipe.InitBuffer(queue, 1, 32);
  const auto a = queue.AllocTensor<float>();
  if (faulty) queue.FreeTensor(a);
  // warning queue-use: dst is used after FreeTensor at
  Duplicate(a, 0, 8);
}

CASE(too_many_live_buffers, 1) {
  TQue<TPosition::VECIN, 1> queue;
  k.pipe.InitBuffer(queue, 9, 32);
  // warning pipe-limit: 9 live buffers in VECIN queues
  for (int i = 0; i < (faulty ? 9 : 8); ++i) queue.AllocTensor<float>();
}

CASE(too_many_buffers, 1) {
  TBuf<> buffer;
  // warning pipe-limit: more than 64 buffers
  for (int i = 0; i < (faulty ? 65 : 64); ++i) k.pipe.InitBuffer(buffer, 32);
}

CASE(second_pipe, 1) {
  if (!faulty) k.pipe.Destroy();
  // warning pipe-limit: is still alive
  const TPipe second;
}

CASE(neighbours_in_one_line, 2) {
  // warning cache-line: bytes \[4, 8\) of argument 2, in a 64-byte cache line that vector core 0
  k.y.SetValue(GetBlockIdx() * (faulty ? 1 : 16), 1);
}

CASE(copy_into_a_stored_line, 1) {
  const auto a = k.zeros(8);
  k.y.SetValue(0, 1);
  // warning cache-line: with SetValue at
  DataCopy(k.y[faulty ? 8 : 16], a, 8);
}

CASE(store_not_flushed, 2) {
  if (GetBlockIdx() == 0) k.y.SetValue(0, 1);
  if (GetBlockIdx() == 0 && !faulty) flush(k.y);
  SyncAll();
  // warning cache-line: may still be in its cache
  k.y.GetValue(0);
}

CASE(tail_written_over_a_neighbour, 2) {
  // warning gm-race: vector core 1 writes bytes \[80, 96\) of argument 2, and vector core 0 writes
  DataCopy(k.y[GetBlockIdx() * (faulty ? 20 : 24)], k.zeros(24), 24);
}

template <int kWriter, int kCount>
void pass_between_cores(Kernel& k, bool uses_barrier) {
  if (GetBlockIdx() == kWriter) DataCopy(k.y, k.zeros(kCount), kCount);
  if (uses_barrier) SyncAll();
  // for read_of_an_earlier_core: warning gm-race: vector core 1 reads bytes \[0, 256\)
  // for small_read_of_an_earlier_core: warning gm-race: the other access is DataCopy at
  if (GetBlockIdx() != kWriter) DataCopy(k.buffer(kCount), k.y, kCount);
}
CASE(read_of_an_earlier_core, 2) { pass_between_cores<0, 64>(k, !faulty); }
CASE(small_read_of_an_earlier_core, 2) { pass_between_cores<0, 8>(k, !faulty); }

CASE(read_of_a_later_core, 2) {
  // warning gm-race: vector core 0 reads bytes \[0, 4\) of argument 2, and vector core 1 writes
  if (GetBlockIdx() == 0 && faulty) k.y.GetValue(0);
  if (GetBlockIdx() == 1) DataCopy(k.y, k.zeros(8), 8);
  SyncAll();
  k.y.GetValue(1);
}

CASE(two_passes_over_other_cores_results, 3) {
  DataCopy(k.y[GetBlockIdx() * 16], k.zeros(8), 8);
  if (!faulty) SyncAll();
  for (int row = 0; row < 24 && GetBlockIdx() == 2; ++row) {
    // warning gm-race: vector core 2 reads bytes \[0, 4\)
    k.y.SetValue(64 + row, k.y.GetValue(0) + k.y.GetValue(0));
  }
}

CASE(flag_set_before_its_data, 2) {
  const auto a = k.zeros(64);
  if (GetBlockIdx() == 0) {
    if (!faulty) DataCopy(k.y, a, 64);
    k.y.SetValue(128, 1);
    flush(k.y[128]);
    if (faulty) DataCopy(k.y, a, 64);
  } else {
    while (k.y.GetValue(128) == 0) flush(k.y[128]);
    // warning gm-race: vector core 1 reads bytes \[0, 256\)
    DataCopy(a, k.y, 64);
  }
}

CASE(flag_set_on_the_wrong_pipe, 2) {
  const auto a = k.zeros(64);
  if (GetBlockIdx() == 0) DataCopy(k.y, a, 64);
  flag_if<HardEvent::MTE3_V>(!faulty);
  // warning gm-race: pipe V sets this flag while pipe MTE3 may still be writing.*core 1 then reads
  CrossCoreSetFlag<0, PIPE_V>(0);
  CrossCoreWaitFlag(0);
  if (GetBlockIdx() == 1) DataCopy(a, k.y, 64);
}

CASE(flag_set_while_still_reading, 2) {
  const auto a = k.zeros(64);
  if (GetBlockIdx() == 0) DataCopy(a, k.y, 64);
  // warning gm-race: pipe MTE2 may still be reading.*set the flag on PIPE_MTE2
  faulty ? CrossCoreSetFlag<0, PIPE_MTE3>(0) : CrossCoreSetFlag<0, PIPE_MTE2>(0);
  CrossCoreWaitFlag(0);
  if (GetBlockIdx() == 1) DataCopy(k.y, a, 64);
}

// The answer to a flag shows that the pipe which set it has finished.
CASE(buffer_reused_before_the_answer, 2) {
  const auto a = k.zeros(64);
  DataCopy(k.y[64 * GetBlockIdx()], a, 64);
  CrossCoreSetFlag<0, PIPE_MTE3>(0);
  if (!faulty) CrossCoreWaitFlag(0);
  // error pipe-hazard: pipe MTE2 writes .* pipe MTE3 may still be reading
  DataCopy(a, k.x, 64);
  if (faulty) CrossCoreWaitFlag(0);
}

CASE(atomic_add_races_with_clearing, 2) {
  const auto a = k.zeros(8);
  if (GetBlockIdx() == 0) InitGlobalMemory(k.y, 8, 0);
  if (!faulty) SyncAll();
  SetAtomicAdd<float>();
  // warning gm-race: vector core 1 atomically updates.*InitGlobalMemory at
  DataCopy(k.y, a, 8);
  SetAtomicNone();
}

CASE(total_read_before_all_have_added, 2) {
  SetAtomicAdd<float>();
  DataCopy(k.y, k.zeros(64), 64);
  SetAtomicNone();
  PipeBarrier<PIPE_ALL>();
  if (!faulty) SyncAll();
  // warning gm-race: vector core 1 reads.*vector core 0 atomically updates
  if (GetBlockIdx() == 1) k.y.GetValue(0);
}

CASE(barrier_skipped, 6) {
  if (faulty && GetBlockIdx() >= 4) return;
  // error barrier: cores 4 to 5: returned from the kernel.*cores 0 to 3: waiting in SyncAll at
  SyncAll();
}

CASE(signal_never_set, 2) {
  GlobalTensor<int32_t> flags;
  flags.SetGlobalBuffer(reinterpret_cast<int32_t*>(k.y.GetPhyAddr()));
  const auto scratch = k.buffer<int32_t>(8);
  if (GetBlockIdx() == 1) IBSet(flags, scratch, 1, faulty ? 1 : 0);
  // error barrier: core 0: waiting in IBWait
  if (GetBlockIdx() == 0) IBWait(flags, scratch, 1, 0);
}

CASE(flag_never_set, 3) {
  if (GetBlockIdx() == 2 && !faulty) k.y.SetValue(0, 1);
  flush(k.y);
  // error endless-poll: cores 0 to 1: polling in GetValue
  while (GetBlockIdx() < 2 && k.y.GetValue(0) == 0) {
  }
}

CASE(poll_that_counts_its_turns, 1) {
  int turns = 0;
  // error endless-poll: no core has changed
  while (k.y.GetValue(0) == 0 && (faulty || turns < 1000)) k.y.SetValue(16, ++turns);
}

CASE(flag_copied_in_only_once, 1) {
  const auto flag = k.zeros(8);
  // error endless-poll: the same local memory
  for (int turns = 0; flag.GetValue(0) == 0 && (faulty || turns < 1000); ++turns)
    PipeBarrier<PIPE_ALL>();
}

CASE_ON(barrier_on_too_many_blocks, 41, 40) {
  // warning block-dim: waits for 41 cores, but Ascend910B3 runs only 40
  SyncAll();
}

}  // namespace
