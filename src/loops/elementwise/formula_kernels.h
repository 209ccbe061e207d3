// Compiles a formula that is written for one element. A formula is a type like this:
//
//   struct Lerp : ComputesIn<float, double, Complex64, Complex128> {
//     template <class T>
//     T operator()(T start, T end, T weight) const { return start + weight * (end - start); }
//   };
//
// A `bool` parameter takes no part in promotion. A result may be a bool or any compute type, and
// several results are a std::array or a std::tuple. The compiler vectorises the loop for each
// instruction set, except for double and the complex types, which are built once.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "loops/complex.h"
#include "loops/elementwise/formula.h"

namespace foothill {

template <class... Types>
struct TypeList {};

// The base of a formula, which may hide these constants with its own. Operands of another type are
// computed in the next wider one. If it lists no integer type, integers are promoted to FLOAT.
template <class... T>
struct ComputesIn {
  using Types = TypeList<T...>;

  // How many of the last inputs take no part in promotion, such as a slope. For integers, each must
  // be a single number.
  static constexpr int kAttributes = 0;
  // Whether inputs are first rounded to the promoted type, so that FLOAT16 0.3 equals FLOAT 0.3.
  static constexpr bool kCompares = false;
  // For one element, where arithmetic takes longer than memory does.
  static constexpr double kNanoseconds = 0;
};

template <class... More>
using OnRealsAnd = ComputesIn<uint8_t, int8_t, int32_t, int64_t, float, double, More...>;
using OnReals = OnRealsAnd<>;
using OnNumbers = OnRealsAnd<Complex64, Complex128>;

namespace formula_detail {

template <class Result>
constexpr bool kIsSeveral = requires {
  std::tuple_size<Result>::value;
};

template <size_t kIndex, class Result>
[[gnu::always_inline]] inline const auto& result_at(const Result& result) {
  if constexpr (kIsSeveral<Result>) {
    return std::get<kIndex>(result);
  } else {
    return result;
  }
}

template <class Method>
struct Signature;

template <class F, class Result, class... Parameters>
struct Signature<Result (F::*)(Parameters...) const> {
  using Inputs = std::tuple<Parameters...>;
  using Outputs = std::conditional_t<kIsSeveral<Result>, Result, std::tuple<Result>>;
  using InputPlaces = std::index_sequence_for<Parameters...>;
  using OutputPlaces = std::make_index_sequence<std::tuple_size_v<Outputs>>;
};

template <class F, class T>
using SignatureOf = Signature<decltype(&F::template operator()<T>)>;

// Any byte but 0 is true.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

// A complex number that was stored whole would be put together in memory first, which stalls.
template <class T>
[[gnu::always_inline]] inline void store_element(T value, std::byte* to) {
  if constexpr (kIsComplex<T>) {
    store_unaligned(value.real(), to);
    store_unaligned(value.imag(), to + sizeof(T) / 2);
  } else {
    store_unaligned<Stored<T>>(value, to);
  }
}

template <class F, class T, class = typename SignatureOf<F, T>::InputPlaces,
          class = typename SignatureOf<F, T>::OutputPlaces>
struct ScalarKernel;

template <class F, class T, size_t... kIn, size_t... kOut>
struct ScalarKernel<F, T, std::index_sequence<kIn...>, std::index_sequence<kOut...>> {
  template <size_t kPlace>
  using In = std::tuple_element_t<kPlace, typename SignatureOf<F, T>::Inputs>;
  template <size_t kPlace>
  using Out = std::tuple_element_t<kPlace, typename SignatureOf<F, T>::Outputs>;

  static constexpr aclDataType kInputs[] = {kDTypeOf<In<kIn>>...};
  static constexpr aclDataType kOutputs[] = {kDTypeOf<Out<kOut>>...};
  static_assert(sizeof...(kIn) + sizeof...(kOut) <= kMaxRowOperands);

  // Whether the input is read only once.
  template <size_t kPlace>
  static constexpr bool kIsFixed = std::is_integral_v<T>&& kPlace + F::kAttributes >=
                                   sizeof...(kIn);

  template <size_t kPlace>
  [[gnu::always_inline]] static In<kPlace> element(const std::byte* block, size_t i) {
    return static_cast<In<kPlace>>(
        load_unaligned<Stored<In<kPlace>>>(block + i * sizeof(In<kPlace>)));
  }

  [[gnu::always_inline]] static void loop(const Blocks& blocks) {
    const Cursor* inputs = blocks.operands + sizeof...(kOut);
    const std::byte* in[] = {inputs[kIn].data...};
    const size_t steps[] = {inputs[kIn].bytes_for(kRowBlock)...};
    std::byte* out[] = {blocks.operands[kOut].data...};
    const std::tuple<In<kIn>...> first(element<kIn>(in[kIn], 0)...);
    for (size_t left = blocks.count; left > 0; left -= kRowBlock) {
#ifndef __clang__
#pragma GCC ivdep  // An output is apart from each input, or exactly on it.
#endif
      for (size_t i = 0; i < kRowBlock; ++i) {
        const auto result = F().template operator()<T>(kIsFixed<kIn> ? std::get<kIn>(first)
                                                                     : element<kIn>(in[kIn], i)...);
        (store_element<Out<kOut>>(result_at<kOut>(result), out[kOut] + i * sizeof(Out<kOut>)), ...);
      }
      ((in[kIn] += steps[kIn]), ...);
      ((out[kOut] += kRowBlock * sizeof(Out<kOut>)), ...);
    }
  }

  static void run(const Blocks& blocks) { loop(blocks); }
#ifdef __x86_64__
  [[gnu::target("avx2"), gnu::flatten]] static void run_avx2(const Blocks& blocks) { loop(blocks); }
  [[gnu::target("avx512f,avx512vl,avx512dq,avx512bw"), gnu::flatten]] static void run_avx512(
      const Blocks& blocks) {
    loop(blocks);
  }
#endif

  static constexpr std::array<FormulaKernel, kMostTargets> by_target() {
#ifdef __x86_64__
    constexpr bool kMayVectorise = F::kNanoseconds == 0 || std::is_same_v<T, int32_t>;
    if constexpr (!std::is_same_v<T, double> && !kIsComplex<T> && kMayVectorise) {
      if constexpr (FOOTHILL_ALL_SIMD_TARGETS != 0) {
        return {run, run_avx2, run_avx512};
      } else {
        return {run, run_avx2, run_avx2};
      }
    } else
#endif
    {
      return {run, run, run};
    }
  }

  static constexpr TypedKernel kKernel = {kDTypeOf<T>, kOutputs, kInputs,
                                          by_target(), false,    F::kNanoseconds};
};

// `Versions` is the formula as each instruction set's namespace has it. vector_formula-inl.h adds
// the compute types that need more than the first.
template <class T, class F, class... Versions>
struct KernelFor : ScalarKernel<F, T> {};

template <class Types, class F, class... Versions>
struct Compiled;

template <class... T, class F, class... Versions>
struct Compiled<TypeList<T...>, F, Versions...> {
  static constexpr TypedKernel kKernels[] = {KernelFor<T, F, Versions...>::kKernel...};
  static constexpr Formula kFormula = {kKernels, F::kAttributes, F::kCompares};
};

}  // namespace formula_detail

template <class F, class... Versions>
const Formula& formula_of() {
  return formula_detail::Compiled<typename F::Types, F, Versions...>::kFormula;
}

template <class F>
Work map(std::initializer_list<Input> inputs, std::initializer_list<Output> outputs) {
  return map(formula_of<F>(), inputs, outputs);
}

}  // namespace foothill
