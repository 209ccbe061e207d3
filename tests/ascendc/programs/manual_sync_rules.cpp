// Kernels that are built with --cce-auto-sync=off, in a program whose others are not.
#define FOOTHILL_AUTO_SYNC_OFF

#include "rule_case.h"

namespace {

// The Kernel was set up by code that is built as usual.
LocalTensor<float> start(Kernel& k, int count) {
  k.x.SetGlobalBuffer(k.x.GetPhyAddr());
  return k.zeros(count);
}

CASE(scalar_before_copy_in, 1) {
  const auto a = start(k, 8);
  DataCopy(a, k.x, 8);
  flag_if<HardEvent::MTE2_S>(!faulty);
  // error pipe-hazard: --cce-auto-sync=off.*HardEvent::MTE2_S
  a.GetValue(0);
}

CASE(copy_out_before_scalar, 1) {
  const auto a = start(k, 8);
  a.SetValue(0, 1);
  flag_if<HardEvent::S_MTE3>(!faulty);
  // error pipe-hazard: HardEvent::S_MTE3
  DataCopy(k.y, a, 8);
}

CASE(scalar_before_vector, 1) {
  const auto a = start(k, 8);
  ReduceSum(a, a, a, 8);
  flag_if<HardEvent::V_S>(!faulty);
  PipeBarrier<PIPE_V>();
  // warning scalar-wait: HardEvent::V_S
  a.GetValue(0);
}

CASE(vector_before_vector, 1) {
  const auto a = start(k, 64);
  const auto b = k.buffer(64);
  Adds(b, a, 1, 64);
  if (!faulty) PipeBarrier<PIPE_V>();
  // warning pipe-hazard: pipe V reads bytes \[0, 256\) of src's.*Adds at.*PipeBarrier<PIPE_V>
  Exp(a, b, 64);
}

CASE(vector_before_itself, 1) {
  const auto a = start(k, 128);
  const auto b = k.zeros(64);
  for (int i = 0; i < 2; ++i) {
    // warning pipe-hazard: PipeBarrier<PIPE_V>
    Axpy(a[faulty ? 0 : i * 64], b, 2.0F, 64);
  }
}

}  // namespace
