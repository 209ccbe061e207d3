// The loop of a formula that computes in Lanes. Included once for each SIMD target.
#if defined(FOOTHILL_LOOPS_VECTOR_FORMULA_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_LOOPS_VECTOR_FORMULA_INL_H_
#undef FOOTHILL_LOOPS_VECTOR_FORMULA_INL_H_
#else
#define FOOTHILL_LOOPS_VECTOR_FORMULA_INL_H_
#endif

#include "kernels/lanes-inl.h"
#include "loops/elementwise/vector_formula.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

template <class F, size_t... kIn, size_t... kOut>
HWY_INLINE void map_vectors(const Blocks blocks, std::index_sequence<kIn...> /*inputs*/,
                            std::index_sequence<kOut...> /*outputs*/) {
  const Cursor* inputs = blocks.operands + sizeof...(kOut);
  const std::byte* in[] = {inputs[kIn].data...};
  const size_t steps[] = {inputs[kIn].bytes_for(kLanes)...};
  const ptrdiff_t lead = inputs[0].lead;
  std::byte* const out[] = {blocks.operands[kOut].data...};
  for (size_t at = 0; at < blocks.count * sizeof(float); at += sizeof(VFloat)) {
    prefetch<1>(in[0], lead);
    const auto result = F()(Lanes(load(Floats(), in[kIn]))...);
    (store(formula_detail::result_at<kOut>(result).raw, out[kOut] + at, blocks.stream), ...);
    ((in[kIn] += steps[kIn]), ...);
  }
}

// The base of a formula that holds for Lanes and for double, and for `More`.
template <class... More>
struct OnFloatsAnd : ComputesIn<Vectors, double, More...> {
  static constexpr double kNanoseconds = 8;

  template <class F>
  [[gnu::flatten]] static void run_vectors(const Blocks& blocks) {
    using Signature = formula_detail::SignatureOf<F, double>;
    map_vectors<F>(blocks, typename Signature::InputPlaces(), typename Signature::OutputPlaces());
  }
};

using OnFloats = OnFloatsAnd<>;
using OnFloatsAndComplex = OnFloatsAnd<Complex64, Complex128>;

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
