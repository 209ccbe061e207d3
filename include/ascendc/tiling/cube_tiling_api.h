// Tiling for Matmul. It sets the fields that decide what is computed. Those that only tune a
// device's speed get plain values, which will differ from the vendor's.
#pragma once

#include <array>
#include <cstdint>

#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

#pragma GCC visibility push(default)
namespace matmul_tiling {

enum class TPosition {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  TSCM
};
enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class MatrixTraverse { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType { NORMAL, HF32 };
enum class DequantType { SCALAR, TENSOR };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };

// A chip, for code that has no PlatformAscendC at hand. The sizes are in bytes.
struct PlatformInfo {
  platform_ascendc::SocVersion socVersion = platform_ascendc::SocVersion::ASCEND910B;
  uint64_t l1Size = 0;
  uint64_t l0CSize = 0;
  uint64_t ubSize = 0;
  uint64_t l0ASize = 0;
  uint64_t l0BSize = 0;
};

struct MatmulConfigParams {
  int32_t mmConfigType = 1;
  bool enableL1CacheUB = false;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  MatrixTraverse traverse = MatrixTraverse::NOSET;
  bool enVecND2NZ = false;
};

// The bytes of each memory that a product takes.
struct SysTilingTempBufSize {
  int32_t ubSize = 0;
  int32_t l1Size = 0;
  int32_t l0cSize = 0;
};

// The numbers are ge::DataType's.
enum class DataType {
  DT_FLOAT = 0,
  DT_FLOAT16 = 1,
  DT_INT8 = 2,
  DT_INT32 = 3,
  DT_UINT8 = 4,
  DT_BF16 = 27,
  DT_BFLOAT16 = DT_BF16,
  DT_UNDEFINED = 28,
  DT_INT4 = 29,
};

// For one core, which computes the shape given to SetShape. The setters return 0.
class MatmulApiTiling {
 public:
  MatmulApiTiling() : MatmulApiTiling(*platform_ascendc::PlatformAscendCManager::GetInstance()) {}
  explicit MatmulApiTiling(const platform_ascendc::PlatformAscendC& platform);
  explicit MatmulApiTiling(const PlatformInfo& platform) : platform_(platform) {}

  // Where a matrix lies and how is the kernel's MatmulType's to say. Only its type limits a tile.
  int32_t SetAType(TPosition /*place*/, CubeFormat /*format*/, DataType dtype,
                   bool /*transposed*/ = false) {
    return set(a_type_, dtype);
  }
  int32_t SetBType(TPosition /*place*/, CubeFormat /*format*/, DataType dtype,
                   bool /*transposed*/ = false) {
    return set(b_type_, dtype);
  }
  int32_t SetCType(TPosition /*place*/, CubeFormat /*format*/, DataType /*dtype*/) { return 0; }
  int32_t SetBiasType(TPosition /*place*/, CubeFormat /*format*/, DataType /*dtype*/) { return 0; }

  int32_t SetOrgShape(int64_t m, int64_t n, int64_t k) { return SetOrgShape(m, n, k, k); }
  int32_t SetOrgShape(int64_t m, int64_t n, int64_t ka, int64_t kb) {
    whole_kb_ = kb;
    return set(whole_, {m, n, ka});
  }
  int32_t SetShape(int64_t m, int64_t n, int64_t k) { return set(shape_, {m, n, k}); }
  // A size of -1 is left to GetTiling.
  int32_t SetFixSplit(int64_t m = -1, int64_t n = -1, int64_t k = -1) {
    return set(fixed_, {m, n, k});
  }
  // Limits for the sizes that are left to GetTiling. -1 is none.
  int32_t SetSplitRange(int64_t max_m = -1, int64_t max_n = -1, int64_t max_k = -1,
                        int64_t min_m = -1, int64_t min_n = -1, int64_t min_k = -1) {
    return set(base_range_, {{min_m, min_n, min_k}, {max_m, max_n, max_k}});
  }
  int32_t SetBias(bool has_bias = false) { return set(has_bias_, has_bias); }
  int32_t EnableBias(bool has_bias = false) { return SetBias(has_bias); }
  int32_t SetTraverse(MatrixTraverse order) { return set(order_, order); }
  // Bytes that the product may use, or -1 for all that the chip has.
  int32_t SetBufferSpace(int64_t l1 = -1, int64_t l0c = -1, int64_t /*ub*/ = -1,
                         int64_t /*bias_table*/ = -1) {
    l1_bytes_ = l1;
    return set(l0c_bytes_, l0c);
  }

  void SetMatmulConfigParams(const MatmulConfigParams& params) {
    if (params.traverse != MatrixTraverse::NOSET) order_ = params.traverse;
  }
  void SetMatmulConfigParams(int32_t type = 1, bool cache_in_l1 = false,
                             ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                             MatrixTraverse order = MatrixTraverse::NOSET,
                             bool converts_on_vector_core = false) {
    SetMatmulConfigParams({type, cache_in_l1, schedule, order, converts_on_vector_core});
  }

  // On a device these only set room aside. The kernel's own calls decide the values.
  int32_t SetDequantType(DequantType /*type*/) { return 0; }
  int32_t SetMadType(MatrixMadType /*type*/) { return 0; }
  int32_t SetDoubleBuffer(bool /*a*/, bool /*b*/, bool /*c*/, bool /*bias*/, bool /*to_nz*/ = true,
                          bool /*to_nd*/ = true) {
    return 0;
  }

  // For IterateBatch: the sizes of each matrix's axes, and how many products one call makes.
  int32_t SetALayout(int64_t b, int64_t s, int64_t n, int64_t g, int64_t d) {
    return set(layouts_[0], {b, s, n, g, d});
  }
  int32_t SetBLayout(int64_t b, int64_t s, int64_t n, int64_t g, int64_t d) {
    return set(layouts_[1], {b, s, n, g, d});
  }
  int32_t SetCLayout(int64_t b, int64_t s1, int64_t n, int64_t g, int64_t s2) {
    return set(layouts_[2], {b, s1, n, g, s2});
  }
  int32_t SetBatchNum(int64_t count) { return set(batch_, count); }
  // All of those, for LayoutMode::NORMAL.
  int32_t SetBatchInfoForNormal(int64_t batch_a, int64_t batch_b, int64_t m, int64_t n, int64_t k) {
    SetBatchNum(batch_a > batch_b ? batch_a : batch_b);
    SetALayout(batch_a, m, 1, 1, k);
    SetBLayout(batch_b, n, 1, 1, k);
    return SetCLayout(batch_, m, 1, 1, n);
  }

  // 0, or -1 with the reason logged as an error.
  int64_t GetTiling(optiling::TCubeTiling& tiling);

  // What GetTiling chose.
  int32_t GetBaseM() const { return chosen_.baseM; }
  int32_t GetBaseN() const { return chosen_.baseN; }
  int32_t GetBaseK() const { return chosen_.baseK; }

 protected:
  struct Sizes {
    int64_t m = -1;
    int64_t n = -1;
    int64_t k = -1;
  };
  struct Range {
    Sizes least;
    Sizes most;
  };

  template <class T>
  static int32_t set(T& field, const T& value) {
    field = value;
    return 0;
  }

  int64_t cores_ = 1;
  Sizes single_;
  Range single_range_;
  Sizes single_multiple_;
  Sizes grid_;  // How many cores share each axis.
  optiling::TCubeTiling chosen_;

 private:
  void split_between_cores(const Sizes& shape);
  void choose_base_tile();
  void describe_batch();

  PlatformInfo platform_;
  DataType a_type_ = DataType::DT_FLOAT16;
  DataType b_type_ = DataType::DT_FLOAT16;
  Sizes whole_;
  int64_t whole_kb_ = -1;
  Sizes shape_;
  Sizes fixed_;
  Range base_range_;
  std::array<int64_t, 5> layouts_[3] = {};
  int64_t batch_ = 0;
  bool has_bias_ = false;
  MatrixTraverse order_ = MatrixTraverse::NOSET;
  int64_t l1_bytes_ = -1;
  int64_t l0c_bytes_ = -1;
};

// Cuts the shape given to SetShape along M and N, for up to SetDim cores.
class MultiCoreMatmulTiling : public MatmulApiTiling {
 public:
  using MatmulApiTiling::MatmulApiTiling;

  int32_t SetDim(int64_t cores) { return set(cores_, cores); }
  // Fixes a core's part. A size of -1 is left to GetTiling.
  int32_t SetSingleShape(int64_t m = -1, int64_t n = -1, int64_t k = -1) {
    return set(single_, {m, n, k});
  }
  // Limits for the sizes that are left to GetTiling, and what they must be multiples of.
  int32_t SetSingleRange(int64_t max_m = -1, int64_t max_n = -1, int64_t max_k = -1,
                         int64_t min_m = -1, int64_t min_n = -1, int64_t min_k = -1) {
    return set(single_range_, {{min_m, min_n, min_k}, {max_m, max_n, max_k}});
  }
  int32_t SetAlignSplit(int64_t m = -1, int64_t n = -1, int64_t k = -1) {
    return set(single_multiple_, {m, n, k});
  }
  // These allow K to be cut, but GetTiling never chooses to.
  void SetSplitK(bool /*allowed*/) {}
  void EnableMultiCoreSplitK(bool /*allowed*/) {}

  // What GetTiling chose.
  int32_t GetCoreNum(int32_t& cores, int32_t& along_m, int32_t& along_n) const {
    along_m = grid_.m;
    along_n = grid_.n;
    return set(cores, chosen_.usedCoreNum);
  }
  int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
    m = chosen_.singleCoreM;
    n = chosen_.singleCoreN;
    return set(k, chosen_.singleCoreK);
  }
};

// One core computes the whole batch.
class BatchMatmulTiling : public MatmulApiTiling {
 public:
  using MatmulApiTiling::MatmulApiTiling;

  int32_t GetCoreNum(int32_t& cores, int32_t& along_m, int32_t& along_n, int32_t& batches_along_m,
                     int32_t& batches_along_n) const {
    along_m = along_n = batches_along_m = batches_along_n = 1;
    return set(cores, chosen_.usedCoreNum);
  }
};

using MatmulApiTilingBase = MatmulApiTiling;

#define FOOTHILL_BUFFER_SIZES(Name)                                                    \
  inline int32_t Name(const optiling::TCubeTiling& tiling, SysTilingTempBufSize& to) { \
    to = {tiling.shareUbSize, tiling.shareL1Size, tiling.shareL0CSize};                \
    return 0;                                                                          \
  }
FOOTHILL_BUFFER_SIZES(MatmulGetTmpBufSize)
FOOTHILL_BUFFER_SIZES(MatmulGetTmpBufSizeV2)
FOOTHILL_BUFFER_SIZES(MultiCoreMatmulGetTmpBufSize)
FOOTHILL_BUFFER_SIZES(MultiCoreMatmulGetTmpBufSizeV2)
FOOTHILL_BUFFER_SIZES(BatchMatmulGetTmpBufSize)
FOOTHILL_BUFFER_SIZES(BatchMatmulGetTmpBufSizeV2)
#undef FOOTHILL_BUFFER_SIZES

}  // namespace matmul_tiling
#pragma GCC visibility pop
