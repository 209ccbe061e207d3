// Tiling for Matmul. It sets the fields that decide what is computed. Those that only tune a
// device's speed get plain values, which will differ from the vendor's.
#pragma once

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
  explicit MatmulApiTiling(const platform_ascendc::PlatformAscendC& platform)
      : platform_(platform) {}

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
  int32_t SetBias(bool has_bias = false) { return set(has_bias_, has_bias); }
  int32_t EnableBias(bool has_bias = false) { return SetBias(has_bias); }
  int32_t SetTraverse(MatrixTraverse order) { return set(order_, order); }
  // Bytes that the product may use, or -1 for all that the chip has.
  int32_t SetBufferSpace(int64_t l1 = -1, int64_t l0c = -1, int64_t /*ub*/ = -1,
                         int64_t /*bias_table*/ = -1) {
    l1_bytes_ = l1;
    return set(l0c_bytes_, l0c);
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

  template <class T>
  static int32_t set(T& field, const T& value) {
    field = value;
    return 0;
  }

  int64_t cores_ = 1;
  Sizes single_;
  optiling::TCubeTiling chosen_;

 private:
  void split_between_cores(const Sizes& shape);
  void choose_base_tile();

  platform_ascendc::PlatformAscendC platform_;
  DataType a_type_ = DataType::DT_FLOAT16;
  DataType b_type_ = DataType::DT_FLOAT16;
  Sizes whole_;
  int64_t whole_kb_ = -1;
  Sizes shape_;
  Sizes fixed_;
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
  int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
    m = chosen_.singleCoreM;
    n = chosen_.singleCoreN;
    return set(k, chosen_.singleCoreK);
  }
};

}  // namespace matmul_tiling
#pragma GCC visibility pop
