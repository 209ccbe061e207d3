// The rules of the approximate calls, the registers, the routines and the vector built-ins.
#include "rule_case.h"

CASE(approximate_root, 1) {
  const auto a = k.zeros(64);
  Adds(a, a, 2, 64);
  if (faulty) {
    // warning approximation: Rsqrt: .* relative error of up to 0.003
    Rsqrt(a, a, 64);
  } else {
    Sqrt(a, a, 64);
  }
}

// Zeros give infinities, which are exact.
CASE(approximate_reciprocal, 1) {
  const auto a = k.zeros<half>(128);
  Adds(a[64], a[64], 3, 64);
  // warning approximation: Reciprocal: .*divide with Div
  Reciprocal(a, a, faulty ? 65 : 64);
}

CASE(and_of_bytes_past_the_buffer, 1) {
  const auto a = k.zeros<uint8_t>(64);
  // warning ub-bounds: count 16-bit lanes, which would take 128 bytes of dst's 64
  And(a, a, a, faulty ? 64 : 32);
}

CASE(operator_on_unaligned_tensor, 1) {
  const auto a = k.zeros(64);
  // error ub-alignment: operator-: src1 starts at byte 4
  k.buffer(8) = a - a[faulty ? 1 : 8];
}

CASE(built_in_on_unaligned_pointer, 1) {
  float* a = k.zeros(256).GetPhyAddr();
  // error ub-alignment: vadd: src1 starts at byte 260
  vadd(a, a, a + (faulty ? 65 : 64), 1, 1, 1, 1, 8, 8, 8);
}

CASE(built_in_before_its_copy, 1) {
  const auto a = k.buffer(64);
  float* pointer = a.GetPhyAddr();
  DataCopy(a, k.x, 64);
  flag_if<HardEvent::MTE2_V>(!faulty);
  // error pipe-hazard: vexp: .*HardEvent::MTE2_V
  vexp(pointer, pointer, 1, 1, 1, 8, 8);
}

CASE(select_with_no_mask, 1) {
  const auto a = k.zeros(64);
  if (!faulty) Compare(a, a, CMPMODE::EQ, 64, {});
  // error bad-argument: this needs SetCmpMask, or a Compare with no dst, before it
  Select<float, SELMODE::VSEL_CMPMASK_SPR>(a, a, a, 1, {});
}

CASE(accumulator_with_no_sum, 1) {
  const auto a = k.zeros(64);
  if (!faulty) ReduceSum(a, a, a, 64);
  // error bad-argument: GetAccVal: this needs ReduceSum before it
  GetAccVal<float>();
}

CASE(running_sum_of_ragged_rows, 1) {
  const auto a = k.zeros(64);
  // warning bad-argument: inner is 7, or 28 bytes
  CumSum<float>(a, k.buffer(8), a, {2, faulty ? 7 : 8});
}

CASE(scales_that_do_not_divide, 1) {
  const auto a = k.zeros<half>(64);
  // error bad-argument: src has 64 elements, which is no multiple of 48
  AscendQuant(k.buffer<int8_t>(64), a, a, 0, faulty ? 48 : 32, 64);
}

CASE(gather_of_a_split_block, 1) {
  const auto offsets = k.zeros<int32_t>(8);
  Adds(offsets, offsets, faulty ? 16 : 32, 1);
  const auto places = offsets.ReinterpretCast<uint32_t>();
  // error ub-alignment: offset 0 names byte 16 of src
  Gatherb(k.buffer<uint32_t>(64), k.zeros<uint32_t>(64), places, 1, {});
}
