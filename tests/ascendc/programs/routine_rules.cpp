// The rules of the routines with a tiling struct, and of Matmul's settings and forms.
#include "rule_case.h"

namespace {

constexpr SoftMaxShapeInfo kTwoRows = {2, 16, 2, 16};
constexpr SoftmaxConfig kUnchecked = {false};
constexpr SoftMaxTiling kNoTiling;

void store(Kernel& k, const LocalTensor<float>& tensor, int count) {
  PipeBarrier<PIPE_ALL>();
  // for softmax_padding_in_output: warning uninitialised-output: the padding of a routine's rows
  // for softmax_scratch_in_output: warning uninitialised-output: left in its scratch tensor
  DataCopy(k.y, tensor, count);
}

RmsNormTiling one_row(uint32_t columns) {
  RmsNormTiling tiling;
  tiling.bLength = tiling.sLength = 1;
  tiling.hLength = tiling.originalHLength = columns;
  return tiling;
}

template <LayoutMode kLayout = LayoutMode::NONE>
using Floats = MatmulType<TPosition::GM, CubeFormat::ND, float, false, kLayout>;

// Of 4 by 4 matrices.
template <class Product>
Product small_product(Kernel& k) {
  TCubeTiling tiling;
  tiling.M = tiling.N = tiling.Ka = tiling.Kb = 4;
  tiling.singleCoreM = tiling.singleCoreN = tiling.singleCoreK = 4;
  tiling.baseM = tiling.baseN = 16;
  Product product;
  product.Init(&tiling);
  product.SetTensorA(k.x);
  product.SetTensorB(k.x);
  return product;
}

constexpr MatmulConfig without_bias() {
  MatmulConfig config = CFG_NORM;
  config.enableSetBias = false;
  return config;
}
constexpr MatmulConfig kWithoutBias = without_bias();

}  // namespace

CASE(softmax_padding_in_output, 1) {
  const auto x = k.zeros(16);
  SoftMax(x, x, kNoTiling, {1, 16, 1, 8});
  store(k, x, faulty ? 16 : 8);
}

CASE(softmax_scratch_in_output, 1) {
  const auto x = k.zeros(32);
  const auto tmp = k.zeros(8);
  SoftMax(x, x, tmp.ReinterpretCast<uint8_t>(), kNoTiling, kTwoRows);
  store(k, faulty ? tmp : x, 8);
}

CASE(softmax_with_one_sum_for_each_row, 1) {
  const auto x = k.zeros(32);
  const auto sum = k.buffer(faulty ? 2 : 16);
  // error ub-bounds: sum covers bytes \[0, 64\) of its buffer, which has 32
  SoftMax(x, sum, k.buffer(16), x, kNoTiling, kTwoRows);
}

CASE(softmax_before_its_input_arrives, 1) {
  const auto x = k.buffer(32);
  DataCopy(x, k.x, 32);
  flag_if<HardEvent::MTE2_V>(!faulty);
  // error pipe-hazard: SoftMax: pipe V reads bytes \[0, 128\)
  SoftMax(x, x, kNoTiling, kTwoRows);
}

CASE(softmax_with_another_shapes_tiling, 1) {
  const auto x = k.zeros(32);
  const SoftMaxTiling tiling = SoftMaxFlashV2TilingFunc({faulty ? 4U : 2U, 16}, 4, 4, 1024);
  // warning bad-argument: the tiling is for 4 by 16, but src is 2 by 16
  SoftMax<float, false, false, kUnchecked>(x, x, tiling, kTwoRows);
}

CASE(softmax_with_less_scratch_than_planned, 1) {
  const auto x = k.zeros(32);
  const auto tmp = k.buffer<uint8_t>(faulty ? 512 : 1024);
  // warning ub-bounds: tmp has 512 bytes, but the tiling was told
  SoftMax(x, x, tmp, SoftMaxFlashV2TilingFunc(kTwoRows, 4, 4, 1024));
}

CASE(softmax_of_ragged_rows, 1) {
  const auto x = k.zeros(32);
  // warning ub-alignment: a row takes 52 bytes
  SoftMax(x, x, kNoTiling, {2, faulty ? 13U : 16U, 2, 13});
}

CASE(softmax_that_is_no_basic_block, 1) {
  const auto x = k.zeros(8 * 64);
  // warning bad-argument: src is 8 by 32, but isBasicBlock
  SoftMax<float, false, true>(x, x, kNoTiling, {8, faulty ? 32U : 64U, 8, 32});
}

CASE(norm_with_an_empty_tiling, 1) {
  const auto x = k.zeros(16);
  // error bad-argument: the tiling has no shape
  RmsNorm(x, x, x, 1, faulty ? RmsNormTiling() : one_row(16));
}

CASE(norm_with_another_types_tiling, 1) {
  const auto x = k.zeros(16);
  RmsNormTiling tiling = one_row(16);
  tiling.typeSize = faulty ? 2 : 4;
  // warning bad-argument: made for elements of 2 bytes, but src is float
  RmsNorm(x, x, x, 1, tiling);
}

CASE(top_k_with_another_ks_tiling, 1) {
  TopkTiling tiling;
  tiling.outter = 1;
  tiling.inner = 32;
  tiling.k = faulty ? 4 : 8;
  const auto x = k.zeros(32);
  // warning bad-argument: k 4 and mode 0, but the call has 1, 32, 8 and 0
  TopK(k.buffer(8), k.buffer<int32_t>(8), x, {}, {}, 8, tiling, {1, 32, 32});
}

CASE(unpad_on_the_left, 1) {
  UnPadTiling tiling;
  tiling.srcHeight = 2;
  tiling.srcWidth = 16;
  // error bad-argument: leftPad is 1, but Foothill supports only 0
  UnPad(k.buffer(32), k.zeros(32), {faulty ? 1 : 0, 3}, tiling);
}

CASE(product_with_a_bias_that_is_switched_off, 1) {
  auto product = small_product<Matmul<Floats<>, Floats<>, Floats<>, Floats<>, kWithoutBias>>(k);
  // warning bad-argument: enableSetBias switches this call off
  if (faulty && GetBlockIdx() == 0) product.SetBias(k.x);
}

CASE(product_past_its_last_tile, 1) {
  auto product = small_product<Matmul<Floats<>, Floats<>, Floats<>>>(k);
  if (GetBlockIdx() > 0) return;
  product.Iterate<false>();
  // error bad-argument: all those of the asynchronous Iterate have been taken
  for (int i = 0; i < (faulty ? 2 : 1); ++i) product.GetTensorC<false>(k.y);
}

CASE(partial_sum_with_nothing_to_add_to, 1) {
  auto product = small_product<Matmul<Floats<>, Floats<>, Floats<>>>(k);
  // error bad-argument: enPartialSum needs an earlier Iterate
  product.Iterate(faulty);
}

CASE(batches_that_do_not_divide, 1) {
  using Batch = Floats<LayoutMode::NORMAL>;
  auto product = small_product<Matmul<Batch, Batch, Batch>>(k);
  // error bad-argument: batchA is 3 and batchB 2
  if (GetBlockIdx() == 0) product.IterateBatch(k.y, faulty ? 3 : 4, 2, false);
}

CASE(cube_product_in_a_vector_kernel, 1) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  auto product = small_product<MatmulImpl<Floats<>, Floats<>, Floats<>>>(k);
  // warning bad-argument: a MatmulImpl does nothing on a vector core
  if (faulty) product.IterateAll(k.y);
}
