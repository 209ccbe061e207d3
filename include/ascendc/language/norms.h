// Normalisation over rows, batches and groups, and the gradients of the first.
#pragma once

#include "ascendc/language/tiled_routines.h"

namespace foothill::kernel {

// Those that a routine lacks are left empty.
struct NormTensors {
  Operand dst, src, gamma;
  Operand beta = {};
  Operand mean = {}, variance = {};
  Operand rstd = {};  // 1 / sqrt(variance + epsilon)
  Operand residual = {};
};

struct NormSettings {
  Operand epsilon;
  Scratch scratch;
  Operand alpha = {};  // What src is multiplied by, before the residual is added.
};

enum class RowNorm : uint8_t { kCentred, kUncentred, kByGivenMoments };

#pragma GCC visibility push(default)
void normalise_rows(Callee callee, RowNorm how, const NormTensors& tensors, const PaddedRows& shape,
                    const NormSettings& settings);
void normalise_batch(const NormTensors& tensors, int64_t batch, int64_t places,
                     const NormSettings& settings);
void normalise_groups(const NormTensors& tensors, int64_t batch, int64_t channels, int64_t places,
                      int64_t groups, const NormSettings& settings);
// tensors.dst gets the gradient of src, and `normalised` src before gamma and beta.
void norm_gradient(const NormTensors& tensors, const Operand& gradient, const Operand& normalised,
                   const PaddedRows& shape, const NormSettings& settings);
void norm_parameter_gradients(const Operand& of_gamma, const Operand& of_beta,
                              const Operand& normalised, const Operand& gradient,
                              const PaddedRows& shape, const Scratch& scratch);
// Reports rows that are longer, or more, than the tiling was made for.
void check_norm_tiling(int64_t rows, int64_t columns, int64_t tiled_rows, int64_t tiled_columns);
#pragma GCC visibility pop

template <class Tiling>
FOOTHILL_INLINE PaddedRows rows_of(const Tiling& tiling) {
  return {int64_t{tiling.bLength} * static_cast<int32_t>(tiling.sLength), tiling.hLength,
          tiling.originalHLength};
}

// The low half of NormConfigBits. The high half is the number of rows, or -1.
enum NormFlag : uint8_t { kNoBeta = 1, kNoGamma = 2, kOnlyOutput = 4, kDownColumns = 8 };

constexpr bool has_flag(NormConfigBits config, NormFlag flag) {
  return (static_cast<uint64_t>(config) & flag) != 0;
}

constexpr int64_t rows_in(NormConfigBits config, int64_t otherwise) {
  const auto fixed = static_cast<int32_t>(static_cast<uint64_t>(config) >> 32);
  return fixed != -1 ? fixed : otherwise;
}

template <class Config>
constexpr NormConfigBits norm_config_bits(const Config& config, int32_t fixed_rows, bool is_down) {
  return NormConfigBits{uint64_t{static_cast<uint32_t>(fixed_rows)} << 32 |
                        (config.isNoBeta ? kNoBeta : 0) | (config.isNoGamma ? kNoGamma : 0) |
                        (config.isOnlyOutput ? kOnlyOutput : 0) | (is_down ? kDownColumns : 0)};
}

template <class T>
FOOTHILL_INLINE Operand operand_unless(NormConfigBits config, NormFlag flag,
                                       const AscendC::LocalTensor<T>& tensor) {
  return has_flag(config, flag) ? Operand() : operand(tensor);
}

}  // namespace foothill::kernel

namespace AscendC {

// Rows, the elements of each that count, and their pitch.
struct LayerNormPara {
  uint32_t aLength = 0;
  uint32_t rLength = 0;
  uint32_t rLengthWithPadding = 0;
};
using NormalizePara = LayerNormPara;

struct LayerNormConfig {
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;

  constexpr operator fhk::NormConfigBits() const { return fhk::norm_config_bits(*this, -1, false); }
};
inline constexpr LayerNormConfig LNCFG_NORM = {};

struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  int32_t aLength = -1;  // Unless -1, it replaces the call's.
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;

  constexpr operator fhk::NormConfigBits() const {
    return fhk::norm_config_bits(*this, aLength, reducePattern != ReducePattern::AR);
  }
};
inline constexpr NormalizeConfig NLCFG_NORM = {};

FOOTHILL_DECLARE_ROW(LayerNorm)
FOOTHILL_DECLARE_ROW(RmsNorm)
FOOTHILL_DECLARE_ROW(DeepNorm)
FOOTHILL_DECLARE_ROW(Normalize)

#define FOOTHILL_PARAMETERS                                                               \
  (const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance, \
   const LocalTensor<T>& src, const LocalTensor<T>& gamma, const LocalTensor<T>& beta)
#define FOOTHILL_TENSORS                                                         \
  fhk::operand(dst), fhk::operand(src), fhk::operand(gamma), fhk::operand(beta), \
      fhk::operand(mean), fhk::operand(variance)
#define FOOTHILL_SETTINGS epsilon.operand(), scratch.planned_by(tiling)

FOOTHILL_TILED_ROUTINE((class T, bool isReuseSource = false), LayerNorm, FOOTHILL_PARAMETERS,
                       (fhk::Scalar<T> epsilon, const LayerNormTiling& tiling),
                       fhk::normalise_rows(fhk::rows::kLayerNorm, fhk::RowNorm::kCentred,
                                           {FOOTHILL_TENSORS}, fhk::rows_of(tiling),
                                           {FOOTHILL_SETTINGS}))

FOOTHILL_TILED_ROUTINE(
    (class U, class T, bool isReuseSource = false, fhk::NormConfigBits config = LNCFG_NORM),
    LayerNorm,
    (const LocalTensor<T>& dst, const LocalTensor<float>& mean, const LocalTensor<float>& rstd,
     const LocalTensor<T>& src, const LocalTensor<U>& gamma, const LocalTensor<U>& beta,
     fhk::Scalar<float> epsilon),
    (const LayerNormPara& shape, const LayerNormSeparateTiling& tiling),
    fhk::check_norm_tiling(shape.aLength, shape.rLength, tiling.aLength, tiling.rLength);
    fhk::normalise_rows(fhk::rows::kLayerNorm, fhk::RowNorm::kCentred,
                        {fhk::operand(dst),
                         fhk::operand(src),
                         fhk::operand_unless(config, fhk::kNoGamma, gamma),
                         fhk::operand_unless(config, fhk::kNoBeta, beta),
                         fhk::operand_unless(config, fhk::kOnlyOutput, mean),
                         {},
                         fhk::operand_unless(config, fhk::kOnlyOutput, rstd)},
                        {shape.aLength, shape.rLengthWithPadding, shape.rLength},
                        {FOOTHILL_SETTINGS}))

FOOTHILL_TILED_ROUTINE(
    (class U, class T, bool isReuseSource = false, fhk::NormConfigBits config = NLCFG_NORM),
    Normalize,
    (const LocalTensor<T>& dst, const LocalTensor<float>& rstd, const LocalTensor<float>& mean,
     const LocalTensor<float>& variance, const LocalTensor<T>& src, const LocalTensor<U>& gamma,
     const LocalTensor<U>& beta),
    (fhk::Scalar<float> epsilon, const NormalizePara& shape),
    static_assert(!fhk::has_flag(config, fhk::kDownColumns),
                  "Foothill supports only ReducePattern::AR");
    fhk::normalise_rows(
        fhk::rows::kNormalize, fhk::RowNorm::kByGivenMoments,
        {fhk::operand(dst), fhk::operand(src), fhk::operand_unless(config, fhk::kNoGamma, gamma),
         fhk::operand_unless(config, fhk::kNoBeta, beta), fhk::operand(mean),
         fhk::operand(variance), fhk::operand_unless(config, fhk::kOnlyOutput, rstd)},
        {fhk::rows_in(config, shape.aLength), shape.rLengthWithPadding, shape.rLength},
        {epsilon.operand(), scratch}))

FOOTHILL_TILED_ROUTINE(
    (class T, bool isBasicBlock = false), RmsNorm,
    (const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma),
    (fhk::Scalar<T> epsilon, const RmsNormTiling& tiling),
    fhk::normalise_rows(fhk::rows::kRmsNorm, fhk::RowNorm::kUncentred,
                        {fhk::operand(dst), fhk::operand(src), fhk::operand(gamma)},
                        fhk::rows_of(tiling), {FOOTHILL_SETTINGS}))

FOOTHILL_TILED_ROUTINE((class T, bool isReuseSource = false, bool isBasicBlock = false), DeepNorm,
                       (const LocalTensor<T>& dst, const LocalTensor<T>& mean,
                        const LocalTensor<T>& variance, const LocalTensor<T>& src,
                        const LocalTensor<T>& gx, const LocalTensor<T>& beta,
                        const LocalTensor<T>& gamma),
                       (fhk::Scalar<T> alpha, fhk::Scalar<T> epsilon, const DeepNormTiling& tiling),
                       fhk::normalise_rows(fhk::rows::kDeepNorm, fhk::RowNorm::kCentred,
                                           {FOOTHILL_TENSORS, {}, fhk::operand(gx)},
                                           fhk::rows_of(tiling),
                                           {FOOTHILL_SETTINGS, alpha.operand()}))

FOOTHILL_TILED_ROUTINE((class T, bool isReuseSource = false, bool isBasicBlock = false), BatchNorm,
                       FOOTHILL_PARAMETERS, (fhk::Scalar<T> epsilon, const BatchNormTiling& tiling),
                       fhk::normalise_batch({FOOTHILL_TENSORS}, tiling.originalBLength,
                                            tiling.meanVarSize, {FOOTHILL_SETTINGS}))

FOOTHILL_TILED_ROUTINE((class T, bool isReuseSource = false), GroupNorm, FOOTHILL_PARAMETERS,
                       (fhk::Scalar<T> epsilon, const GroupNormTiling& tiling),
                       fhk::normalise_groups({FOOTHILL_TENSORS}, tiling.n, tiling.c, tiling.hw,
                                             tiling.g, {FOOTHILL_SETTINGS}))

FOOTHILL_TILED_ROUTINE((class T, bool isReuseSource = false), LayerNormGrad,
                       (const LocalTensor<T>& dst, const LocalTensor<T>& normalised,
                        const LocalTensor<T>& grad, const LocalTensor<T>& src,
                        const LocalTensor<T>& variance, const LocalTensor<T>& mean,
                        const LocalTensor<T>& gamma),
                       (fhk::Scalar<T> epsilon, const LayerNormGradTiling& tiling),
                       fhk::norm_gradient({fhk::operand(dst),
                                           fhk::operand(src),
                                           fhk::operand(gamma),
                                           {},
                                           fhk::operand(mean),
                                           fhk::operand(variance)},
                                          fhk::operand(grad), fhk::operand(normalised),
                                          fhk::rows_of(tiling), {FOOTHILL_SETTINGS}))

FOOTHILL_TILED_ROUTINE((class T, bool isReuseSource = false), LayerNormGradBeta,
                       (const LocalTensor<T>& ofGamma, const LocalTensor<T>& ofBeta,
                        const LocalTensor<T>& normalised, const LocalTensor<T>& grad),
                       (const LayerNormGradBetaTiling& tiling),
                       fhk::norm_parameter_gradients(fhk::operand(ofGamma), fhk::operand(ofBeta),
                                                     fhk::operand(normalised), fhk::operand(grad),
                                                     fhk::rows_of(tiling),
                                                     scratch.planned_by(tiling)))

#undef FOOTHILL_PARAMETERS
#undef FOOTHILL_TENSORS
#undef FOOTHILL_SETTINGS

}  // namespace AscendC
