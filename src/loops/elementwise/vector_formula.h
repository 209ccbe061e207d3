// The fast paths of a formula, which use Highway. A file that has them is compiled once for each
// SIMD target: see ops/math/formulas.cc. It names a formula as FOOTHILL_FORMULA(Name).
#pragma once

#include "kernels/dispatch.h"
#include "loops/elementwise/formula_kernels.h"

namespace foothill {

// As a compute type: FLOAT, a vector at a time. The formula's T is then Lanes
// (kernels/lanes-inl.h).
struct Vectors {};

// The same, with further kernels that read and write FLOAT16 and BF16 as they lie.
struct VectorsOfAnyFloat {};

// As a compute type: the formula has a kernel of its own for tensors of this dtype,
// `template <aclDataType> static void run_blocks(const Blocks&)`. Its attributes are FLOAT scalars.
template <aclDataType kDType>
struct OwnKernel {};

namespace formula_detail {

// Such a formula lists double too, which shows how many inputs and outputs it has.
template <aclDataType kDType, class F>
struct FastSignature {
  using Plain = ScalarKernel<F, double>;

  static constexpr auto kInputs = [] {
    std::array<aclDataType, std::size(Plain::kInputs)> dtypes{};
    for (size_t i = 0; i < dtypes.size(); ++i) {
      dtypes[i] = i + F::kAttributes < dtypes.size() ? kDType : ACL_FLOAT;
    }
    return dtypes;
  }();
  static constexpr auto kOutputs = [] {
    std::array<aclDataType, std::size(Plain::kOutputs)> dtypes{};
    dtypes.fill(kDType);
    return dtypes;
  }();

  static constexpr TypedKernel with(std::array<FormulaKernel, kMostTargets> by_target) {
    constexpr double kGainOfVectors = 20;
    return {kDType, kOutputs, kInputs, by_target, true, F::kNanoseconds / kGainOfVectors};
  }
};

template <class F, class... Versions>
struct KernelFor<Vectors, F, Versions...> {
  static constexpr TypedKernel kKernel = [] {
    TypedKernel kernel = FastSignature<ACL_FLOAT, F>::with({});
    kernel.on_float = {F::template run_vectors<F, ACL_FLOAT>,
                       Versions::template run_vectors<Versions, ACL_FLOAT>...};
    return kernel;
  }();
};

// The first version is the one without vectors, which would gain nothing.
template <class F, class... Versions>
struct KernelFor<VectorsOfAnyFloat, F, Versions...> {
  static constexpr TypedKernel kKernel = [] {
    TypedKernel kernel = KernelFor<Vectors, F, Versions...>::kKernel;
    kernel.on_float16 = {nullptr, Versions::template run_vectors<Versions, ACL_FLOAT16>...};
    kernel.on_bfloat16 = {nullptr, Versions::template run_vectors<Versions, ACL_BF16>...};
    return kernel;
  }();
};

template <aclDataType kDType, class F, class... Versions>
struct KernelFor<OwnKernel<kDType>, F, Versions...> {
  static constexpr TypedKernel kKernel = FastSignature<kDType, F>::with(
      {F::template run_blocks<kDType>, Versions::template run_blocks<kDType>...});
};

}  // namespace formula_detail
}  // namespace foothill

#if !defined(__x86_64__)
#define FOOTHILL_FORMULA(name) formula_of<N_SCALAR::name, N_NEON::name>()
#elif FOOTHILL_ALL_SIMD_TARGETS
#define FOOTHILL_FORMULA(name) formula_of<N_SCALAR::name, N_AVX2::name, N_AVX3::name>()
#else
#define FOOTHILL_FORMULA(name) formula_of<N_SCALAR::name, N_AVX2::name>()
#endif
