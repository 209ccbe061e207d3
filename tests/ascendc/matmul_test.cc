#include "lib/matmul_intf.h"
#include "support/kernel_session.h"

namespace foothill::test {
namespace {

using namespace matmul;

constexpr int kM = 20;
constexpr int kN = 24;
constexpr int kK = 19;

template <class T, bool kMayTranspose = false, CubeFormat kFormat = CubeFormat::ND>
using InGm = MatmulType<TPosition::GM, kFormat, T, kMayTranspose>;

int a_at(int row, int k) { return (row * 3 + k) % 7 - 3; }
int b_at(int k, int column) { return (k + column * 5) % 5 + column % 3 - 2; }

int product_at(int row, int column) {
  int sum = 0;
  for (int k = 0; k < kK; ++k) sum += a_at(row, k) * b_at(k, column);
  return sum;
}

template <class Formula>
Numbers matrix(int rows, int columns, const Formula& formula) {
  return numbers(rows * columns, [&](int i) { return formula(i / columns, i % columns); });
}

TCubeTiling whole_product() {
  TCubeTiling tiling;
  tiling.M = tiling.singleCoreM = kM;
  tiling.N = tiling.singleCoreN = kN;
  tiling.Ka = tiling.Kb = tiling.singleCoreK = kK;
  tiling.baseM = tiling.baseN = 16;
  return tiling;
}

template <class In, class Out>
void check_split_by_rows() {
  const GlobalArray<In> a(matrix(kM, kK, a_at));
  const GlobalArray<In> b(matrix(kK, kN, b_at));
  const GlobalArray<Out> c(kM * kN);
  on_cores(2, [&] {
    TPipe pipe;
    TCubeTiling tiling = whole_product();
    tiling.singleCoreM = 6;
    Matmul<InGm<In>, InGm<In>, InGm<Out>> product;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);
    const int64_t row = 6 * GetBlockIdx();  // Two blocks are four vector cores.
    product.SetTail(std::min<int64_t>(6, kM - row), -1, -1);
    product.SetTensorA(a.tensor()[row * kK]);
    product.SetTensorB(b.tensor());
    product.IterateAll(c.tensor()[row * kN]);
    product.End();
  });
  EXPECT_EQ(c.values(), matrix(kM, kN, product_at));
}

TEST(Matmul, EachCoreComputesItsRows) {
  check_split_by_rows<float, float>();
  check_split_by_rows<half, half>();
  check_split_by_rows<bfloat16_t, float>();
  check_split_by_rows<int8_t, int32_t>();
}

TEST(Matmul, TransposesBiasPitchAndAtomicAdd) {
  constexpr int kPitch = 30;
  const GlobalArray<half> a(matrix(kK, kM, [](int k, int row) { return a_at(row, k); }));
  const GlobalArray<half> b(matrix(kN, kK, [](int column, int k) { return b_at(k, column); }));
  const GlobalArray<float> bias(counting(kN));
  const GlobalArray<float> c(Numbers(kM * kPitch, 1000));
  on_cores(1, [&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
    TPipe pipe;
    Matmul<InGm<half, true>, InGm<half, true>, InGm<float>, InGm<float>, CFG_MDL> unused, product;
    const TCubeTiling tiling = whole_product();
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), unused, product);
    product.Init(&tiling);
    product.SetOrgShape(kM, kN, kK, kK, kPitch);
    product.SetTensorA(a.tensor(), true);
    product.SetTensorB(b.tensor(), true);
    product.SetBias(bias.tensor());
    product.template IterateAll<false>(c.tensor(), 1, false, true);
    product.WaitIterateAll();
    SyncAll<false>();  // The cube core has left to serve, and is not waited for.
  });
  EXPECT_EQ(c.values(), matrix(kM, kPitch, [](int row, int column) {
              return 1000 + (column < kN ? product_at(row, column) + column : 0);
            }));
}

TEST(Matmul, IterateGivesTilesDownTheRowsFirst) {
  // In NZ, columns come in strips of one block, and rows are padded to 16.
  const GlobalArray<half> b(
      numbers(2 * 32 * 16, [](int i) { return b_at(i / 16 % 32, i / 512 * 16 + i % 16); }));
  int count = 0;
  on_cores(1, [&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
    Locals locals;
    const TCubeTiling tiling = whole_product();
    Matmul<MatmulType<TPosition::VECOUT, CubeFormat::ND, half>, InGm<half, false, CubeFormat::NZ>,
           MatmulType<TPosition::VECIN, CubeFormat::ND, float>>
        product;
    REGIST_MATMUL_OBJ(&locals.pipe, GetSysWorkSpacePtr(), product, &tiling);
    product.SetTensorA(locals.of<half>(matrix(kM, kK, a_at)));
    product.SetTensorB(b.tensor());
    const auto tile = locals.empty<float>(16 * 16);
    for (; product.Iterate(); ++count) {
      product.GetTensorC(tile, 0, true);
      const int top = count % 2 * 16;
      const int left = count / 2 * 16;
      const Numbers expected =
          matrix(std::min(16, kM - top), std::min(16, kN - left),
                 [&](int row, int column) { return product_at(top + row, left + column); });
      EXPECT_EQ(values_of(tile, expected.size()), expected);
    }
  });
  EXPECT_EQ(count, 4);
}

TEST(Matmul, Hf32RoundsFloatInputs) {
  const GlobalArray<float> a(Numbers{1 + 0x1p-12});
  const GlobalArray<float> b(Numbers{1});
  const GlobalArray<float> c(3);
  on_cores(1, [&] {
    Matmul<InGm<float>, InGm<float>, InGm<float>> product;
    if (GetBlockIdx() > 0) return;
    const TCubeTiling tiling = whole_product();
    product.Init(&tiling);
    product.SetSingleShape(1, 1, 1);
    product.SetTensorA(a.tensor());
    product.SetTensorB(b.tensor());
    for (int mode = 0; mode < 3; ++mode) {
      product.SetHF32(mode > 0, mode - 1);
      product.IterateAll(c.tensor()[mode]);
    }
  });
  EXPECT_EQ(c.values(), (Numbers{1 + 0x1p-12, 1, 1 + 0x1p-11}));
}

}  // namespace
}  // namespace foothill::test
