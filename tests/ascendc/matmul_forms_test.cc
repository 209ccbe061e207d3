// Matmul's settings, asynchronous tiles, partial sums, quantised results, batches and callbacks.
#include <bit>
#include <cmath>

#include "lib/matmul_intf.h"
#include "support/kernel_session.h"

namespace foothill::test {
namespace {

using namespace matmul;

constexpr int kRows = 20;
constexpr int kColumns = 48;
constexpr int kDepth = 22;

template <class T, LayoutMode kLayout = LayoutMode::NONE>
using Global = MatmulType<TPosition::GM, CubeFormat::ND, T, true, kLayout>;

int left_at(int row, int k, int batch = 0) { return (row * 3 + k + batch * 2) % 7 - 3; }
int right_at(int k, int column, int batch = 0) { return (k * 2 + column + batch) % 5 - column % 3; }

int dot_at(int row, int column, int left_batch = 0, int right_batch = 0) {
  int sum = 0;
  for (int k = 0; k < kDepth; ++k)
    sum += left_at(row, k, left_batch) * right_at(k, column, right_batch);
  return sum;
}

template <class Formula>
Numbers table(int rows, int columns, const Formula& formula) {
  return numbers(rows * columns, [&](int i) { return formula(i / columns, i % columns); });
}

Numbers left() {
  return table(kRows, kDepth, [](int row, int k) { return left_at(row, k); });
}
Numbers right() {
  return table(kDepth, kColumns, [](int k, int column) { return right_at(k, column); });
}
Numbers dots(int rows = kRows, int columns = kColumns, int top = 0, int first = 0) {
  return table(rows, columns, [&](int row, int c) { return dot_at(top + row, first + c); });
}

TCubeTiling tiles_of(int height, int width) {
  TCubeTiling tiling;
  tiling.M = tiling.singleCoreM = kRows;
  tiling.N = tiling.singleCoreN = kColumns;
  tiling.Ka = tiling.Kb = tiling.singleCoreK = kDepth;
  tiling.baseM = height;
  tiling.baseN = width;
  tiling.baseK = 16;
  return tiling;
}

// Runs use(product, locals) on one vector core, with A and B set.
template <class Product, class In = half, class Use>
void with_product(const TCubeTiling* tiling, const Use& use, const Numbers& a_values = left(),
                  const Numbers& b_values = right()) {
  const GlobalArray<In> a(a_values);
  const GlobalArray<In> b(b_values);
  on_cores(1, [&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
    Locals locals;
    Product product;
    REGIST_MATMUL_OBJ(&locals.pipe, GetSysWorkSpacePtr(), product, tiling);
    product.SetTensorA(a.tensor());
    product.SetTensorB(b.tensor());
    use(product, locals);
  });
}

static_assert(Align(33, 16) == 48 && Align<int16_t>(32, sizeof(float)) == 32);

using HalfProduct = Matmul<Global<half>, Global<half>, Global<float>>;

constexpr MatmulShapeParams kShape = {kRows, kColumns, kDepth, 16, 32, 16};
constexpr MatmulFuncParams kAcrossFirst = {.iterateOrder = IterateOrder::ORDER_N};
constexpr auto kStatic =
    GetMatmulApiTiling<Global<half>, Global<half>, Global<float>, Global<float>>(
        GetMMConfig<MatmulConfigMode::CONFIG_MDL>(kShape, kAcrossFirst));

TEST(MatmulForms, AStaticTilingGivesTheShapeTheTilesAndTheirOrder) {
  static_assert(kStatic.baseN == 32 && kStatic.cfg.doMultiDataLoad && !kStatic.cfg.doNorm);
  static_assert(CFG_IBSHARE_NORM.doIBShareNorm && GetBasicConfig(32, 64, 16).basicN == 64);
  static_assert(GetSpecialBasicConfig(1, 2, 3, 4, 5, 6, 7, 8).singleCoreK == 6);
  static_assert(GetSpecialMDLConfig(false, false, 2).doMTE2Preload == 2);
  Numbers second;
  using Product = Matmul<Global<half>, Global<half>, Global<float>, Global<float>, kStatic>;
  with_product<Product>(nullptr, [&](auto& product, Locals& locals) {
    const auto tile = locals.empty<float>(16 * 16);
    product.SetLocalWorkspace(locals.empty<uint8_t>(32));
    if (product.Iterate() && product.Iterate()) product.GetTensorC(tile, 0, true);
    second = values_of(tile);
  });
  EXPECT_EQ(second, dots(16, 16, 0, 32));
}

TEST(MatmulForms, OneAsynchronousIterateFeedsEveryGetTensorC) {
  const TCubeTiling tiling = tiles_of(32, 16);
  const GlobalArray<float> workspace(32 * kColumns);
  std::vector<Numbers> tiles;
  with_product<HalfProduct>(&tiling, [&](auto& product, Locals& locals) {
    const auto tile = locals.empty<float>(kRows * 16);
    product.SetWorkspace(workspace.tensor());
    product.template Iterate<false>();
    for (int i = 0; i < 3; ++i) {
      if (i == 1) {
        DataCopy(tile, product.template GetTensorC<false>(), kRows * 16);
      } else {
        product.template GetTensorC<false>(tile);
        product.WaitGetTensorC();
      }
      tiles.push_back(values_of(tile));
    }
  });
  EXPECT_EQ(tiles, std::vector({dots(kRows, 16), dots(kRows, 16, 0, 16), dots(kRows, 16, 0, 32)}));
}

TEST(MatmulForms, AnAsynchronousIterateMayAlsoLeadALoop) {
  const TCubeTiling tiling = tiles_of(16, 32);
  const GlobalArray<float> c(kRows * kColumns);
  with_product<HalfProduct>(&tiling, [&](auto& product, Locals& /*locals*/) {
    while (product.template Iterate<false>()) product.template GetTensorC<false>(c.tensor(), 1);
    product.IterateAll(c.tensor(), 1, false, false, true);  // A fake message adds nothing.
  });
  EXPECT_EQ(c.values(), dots());
}

TEST(MatmulForms, PartialSumsKeepWhatTheInputsHeldAtEachIterate) {
  const TCubeTiling tiling = tiles_of(32, 48);
  const GlobalArray<float> c(kRows * kColumns);
  Numbers copy;
  with_product<HalfProduct>(&tiling, [&](auto& product, Locals& locals) {
    const auto a = locals.of<half>(left());
    for (const bool adds : {false, true}) {
      product.SetTensorA(a);
      product.Iterate(adds);
      Muls(a, a, 2, a.GetSize());
    }
    const auto local = locals.empty<float>(kRows * kColumns);
    product.GetTensorC(c.tensor(), local);
    copy = values_of(local);
  });
  EXPECT_EQ(c.values(), table(kRows, kColumns, [](int r, int i) { return 3 * dot_at(r, i); }));
  EXPECT_EQ(copy, c.values());
}

TEST(MatmulForms, MatmulImplRunsOnTheCubeCoreAlone) {
  const GlobalArray<float> a(left());
  const GlobalArray<float> b(right());
  const GlobalArray<float> c(kRows * kColumns);
  on_cores(1, [&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    TPipe pipe;
    const TCubeTiling tiling = tiles_of(16, 16);
    MatmulImpl<Global<float>, Global<float>, Global<float>, Global<float>, CFG_MDL> product;
    product.SetSubBlockIdx(0);
    product.Init(&tiling, &pipe);
    product.SetTensorA(a.tensor());
    product.SetTensorB(b.tensor());
    product.template IterateAll<false>(c.tensor(), 1);
  });
  EXPECT_EQ(c.values(), dots());
}

uint64_t quantiser(float scale, int offset) {
  return std::bit_cast<uint32_t>(scale) | static_cast<uint64_t>(offset & 0x1FF) << 37;
}

TEST(MatmulForms, QuantisedResultsAreScaledShiftedAndSaturated) {
  const TCubeTiling tiling = tiles_of(16, 16);
  const GlobalArray<half> scaled(kRows * kColumns);
  with_product<Matmul<Global<int8_t>, Global<int8_t>, Global<half>, Global<int32_t>>, int8_t>(
      &tiling, [&](auto& product, Locals& /*locals*/) {
        product.SetQuantScalar(quantiser(0.25F, 0) | 0x1FFF);  // Those bits are not read.
        product.IterateAll(scaled.tensor());
      });
  EXPECT_EQ(scaled.values(),
            table(kRows, kColumns, [](int r, int c) { return dot_at(r, c) / 4.; }));

  const GlobalArray<uint64_t> words(kColumns);
  for (int c = 0; c < kColumns; ++c) words.data()[c] = quantiser(0.5F * c, 20 - c);
  const GlobalArray<int8_t> bytes(kRows * kColumns);
  with_product<Matmul<Global<half>, Global<half>, Global<int8_t>, Global<float>>>(
      &tiling, [&](auto& product, Locals& /*locals*/) {
        product.SetQuantVector(words.tensor());
        while (product.Iterate()) product.GetTensorC(bytes.tensor());
      });
  EXPECT_EQ(bytes.values(), table(kRows, kColumns, [](int r, int c) {
              return std::clamp(std::rint(dot_at(r, c) * 0.5 * c) + 20 - c, -128., 127.);
            }));

  // As in Fixpipe, a sum that is scaled beyond nine bits is held there before the offset.
  with_product<Matmul<Global<half>, Global<half>, Global<int8_t>, Global<float>>>(
      &tiling, [&](auto& product, Locals& /*locals*/) {
        product.SetQuantScalar(quantiser(512, -200));
        product.IterateAll(bytes.tensor());
      });
  EXPECT_EQ(bytes.values(),
            table(kRows, kColumns, [](int r, int c) { return dot_at(r, c) > 0 ? 55 : -128; }));
}

TEST(MatmulForms, FourBitFactorsLieTwoToAByte) {
  const auto packed = [](const Numbers& values) {
    return numbers(values.size() / 2, [&](int i) {
      return (static_cast<int>(values[2 * i]) & 15) | (static_cast<int>(values[2 * i + 1]) & 15)
                                                          << 4;
    });
  };
  const GlobalArray<uint8_t> a(packed(left()));
  const GlobalArray<uint8_t> b(packed(right()));
  const GlobalArray<int32_t> c(kRows * kColumns);
  on_cores(1, [&] {
    Matmul<Global<int4b_t>, Global<int4b_t>, Global<int32_t>> product;
    if (GetBlockIdx() > 0) return;
    const TCubeTiling tiling = tiles_of(16, 16);
    product.Init(&tiling);
    GlobalTensor<int4b_t> nibbles;
    nibbles.SetGlobalBuffer(reinterpret_cast<int4b_t*>(a.data()));
    product.SetTensorA(nibbles);
    nibbles.SetGlobalBuffer(reinterpret_cast<int4b_t*>(b.data()));
    product.SetTensorB(nibbles);
    product.IterateAll(c.tensor());
  });
  EXPECT_EQ(c.values(), dots());
}

constexpr MatmulConfig kSplitChannels =
    GetMMConfig<MatmulConfigMode::CONFIG_NORM>(MatmulFuncParams{.isEnableChannelSplit = true});

TEST(MatmulForms, SplitChannelsMakeStripsOfEight) {
  const TCubeTiling tiling = tiles_of(16, 16);
  const GlobalArray<float> c(32 * kColumns);
  using Nz = MatmulType<TPosition::GM, CubeFormat::NZ, float>;
  with_product<Matmul<Global<half>, Global<half>, Nz, Nz, kSplitChannels>>(
      &tiling, [&](auto& product, Locals& /*locals*/) { product.IterateAll(c.tensor()); });
  EXPECT_EQ(c.values(), numbers(32 * kColumns, [](int i) {
              return i / 8 % 32 < kRows ? dot_at(i / 8 % 32, i / 256 * 8 + i % 8) : 0;
            }));
}

// Of two batches B of `heads` matrices each. at(matrix, row, column) gives the values.
template <class Formula>
Numbers laid_out(LayoutMode layout, int heads, int rows, int columns, const Formula& at) {
  return numbers(2 * heads * rows * columns, [&](int i) {
    const int line = i / columns;
    if (layout == LayoutMode::SBNGD) return at(line % (2 * heads), line / (2 * heads), i % columns);
    if (layout != LayoutMode::BSNGD) return at(line / rows, line % rows, i % columns);
    return at(line / heads / rows * heads + line % heads, line / heads % rows, i % columns);
  });
}

// Three matrices of A share each of B, which is transposed.
template <LayoutMode kIn, LayoutMode kOut>
void check_batch() {
  TCubeTiling t = tiles_of(16, 16);
  t.ALayoutInfoB = t.BLayoutInfoB = t.CLayoutInfoB = 2;
  t.ALayoutInfoN = t.BLayoutInfoN = t.CLayoutInfoN = t.BLayoutInfoG = 1;
  t.ALayoutInfoG = t.CLayoutInfoG = 3;
  t.ALayoutInfoS = t.CLayoutInfoS1 = kRows;
  t.BLayoutInfoS = t.CLayoutInfoS2 = kColumns;
  t.ALayoutInfoD = t.BLayoutInfoD = kDepth;
  const GlobalArray<half> b(
      laid_out(kIn, 1, kColumns, kDepth, [](int i, int c, int k) { return right_at(k, c, i); }));
  const GlobalArray<float> bias(counting(6 * kColumns));
  const GlobalArray<float> c(6 * kRows * kColumns);
  with_product<Matmul<Global<half, kIn>, Global<half, kIn>, Global<float, kOut>>>(
      &t,
      [&](auto& product, Locals& /*locals*/) {
        product.SetTensorB(b.tensor(), true);
        product.SetBias(bias.tensor());
        product.template IterateBatch<false, true>(c.tensor(), 6, 2, false);
        product.WaitIterateBatch();
      },
      laid_out(kIn, 3, kRows, kDepth, [](int i, int row, int k) { return left_at(row, k, i); }));
  EXPECT_EQ(c.values(), laid_out(kOut, 3, kRows, kColumns, [](int i, int row, int column) {
              return dot_at(row, column, i, i / 3) + i * kColumns + column;
            }));
}

TEST(MatmulForms, BatchesInEachLayout) {
  check_batch<LayoutMode::NORMAL, LayoutMode::NORMAL>();
  check_batch<LayoutMode::BSNGD, LayoutMode::BNGS1S2>();
  check_batch<LayoutMode::SBNGD, LayoutMode::BSNGD>();
  check_batch<LayoutMode::BNGS1S2, LayoutMode::SBNGD>();
}

TEST(MatmulForms, ABatchOnTheCubeCoreTakesStrides) {
  constexpr int kStride = kRows * kDepth + 8;
  const GlobalArray<half> a(numbers(2 * kStride, [](int i) {
    return left_at(i % kStride / kDepth, i % kStride % kDepth, i / kStride);
  }));
  const GlobalArray<half> b(right());
  const GlobalArray<float> c(2 * kRows * kColumns);
  on_cores(1, [&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
    using Factor = Global<half, LayoutMode::NORMAL>;
    MatmulImpl<Factor, Factor, Global<float, LayoutMode::NORMAL>> product;
    const TCubeTiling tiling = tiles_of(16, 16);
    product.Init(&tiling);
    product.SetTensorA(a.tensor());
    product.SetTensorB(b.tensor());
    product.SetBatchNum(2, 1);
    product.IterateBatch(c.tensor(), false, 0, false, kStride);
  });
  EXPECT_EQ(c.values(), table(2 * kRows, kColumns, [](int row, int column) {
              return dot_at(row % kRows, column, row / kRows);
            }));
}

// Takes the strips of 16 columns in reverse. With one strip, NZ is row-major.
void copy_reversed(const LocalTensor<int8_t>& l1, const void* matrix, int row, int column, int rows,
                   int columns, uint64_t strips, uint64_t pitch) {
  GlobalTensor<half> b;
  b.SetGlobalBuffer(static_cast<const half*>(matrix));
  for (int r = 0; r < rows; ++r) {
    DataCopy(l1.ReinterpretCast<half>()[r * 16],
             b[(row * 16 + r) * pitch + (strips - 1 - column) * 16], columns);
  }
}

TEST(MatmulForms, ACallbackChoosesEachTileOfAnInput) {
  const TCubeTiling tiling = tiles_of(16, 16);
  const GlobalArray<float> c(kRows * kColumns);
  with_product<Matmul<Global<half>, Global<half>, Global<float>, Global<float>, CFG_NORM,
                      MatmulCallBackFunc<nullptr, nullptr, copy_reversed>>>(
      &tiling, [&](auto& product, Locals& /*locals*/) {
        product.SetUserDefInfo(3);
        product.SetSelfDefineData(kColumns);
        product.IterateAll(c.tensor());
      });
  EXPECT_EQ(c.values(), table(kRows, kColumns, [](int row, int column) {
              return dot_at(row, (2 - column / 16) * 16 + column % 16);
            }));
}

}  // namespace
}  // namespace foothill::test
