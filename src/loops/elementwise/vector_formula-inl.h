// The loop of a formula that computes in Lanes. Included once for each SIMD target.
#if defined(FOOTHILL_LOOPS_VECTOR_FORMULA_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_LOOPS_VECTOR_FORMULA_INL_H_
#undef FOOTHILL_LOOPS_VECTOR_FORMULA_INL_H_
#else
#define FOOTHILL_LOOPS_VECTOR_FORMULA_INL_H_
#endif

#include "kernels/codecs-inl.h"
#include "kernels/lanes-inl.h"
#include "loops/elementwise/vector_formula.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

// A step of the loop is one or two vectors of elements. A layout says how they lie in memory.
template <size_t kVectors>
using VectorStep = std::array<Lanes, kVectors>;

template <class Codec, size_t kCount>
struct ConsecutiveVectors {
  static constexpr size_t kVectors = kCount;
  static constexpr size_t kElementBytes = Codec::kBytes;
  static constexpr size_t kVectorBytes = kLanes * kElementBytes;

  static HWY_INLINE VFloat repeated(const std::byte* element, [[maybe_unused]] bool is_narrow) {
    if constexpr (std::is_same_v<Codec, Float16>) {
      const hn::Rebind<uint16_t, Floats> codes;
      if (is_narrow) {
        return Codec::decode(Floats(), hn::Set(codes, load_unaligned<uint16_t>(element)));
      }
    }
    return all(load_unaligned<float>(element));
  }
  static HWY_INLINE VectorStep<kVectors> load(const std::byte* from) {
    if constexpr (kVectors == 1) {
      return {Lanes(Codec::load(from))};
    } else {
      return {Lanes(Codec::load(from)), Lanes(Codec::load(from + kVectorBytes))};
    }
  }
  static HWY_INLINE void store(const VectorStep<kVectors>& step, std::byte* to, bool stream) {
    Codec::store_one(step[0].raw, to, stream);
    if constexpr (kVectors == 2) Codec::store_one(step[1].raw, to + kVectorBytes, stream);
  }
};

// Each bfloat16 stays in its lane. Rounding would damage a NaN with bits in its low half, but
// arithmetic makes none unless it is given one.
template <bool kRounds>
struct EvenAndOddBFloat16 {
  static constexpr size_t kVectors = 2;
  static constexpr size_t kElementBytes = 2;

  static HWY_INLINE VFloat repeated(const std::byte* element, bool is_narrow) {
    if (is_narrow) {
      return hn::BitCast(Floats(), bits(uint32_t{load_unaligned<uint16_t>(element)} << 16));
    }
    const auto value = load_unaligned<float>(element);
    return all(std::isnan(value) ? std::numeric_limits<float>::quiet_NaN() : value);
  }
  static HWY_INLINE VectorStep<2> load(const std::byte* from) {
    const VBits pairs = HWY_NAMESPACE::load(Bits(), from);
    return {hn::BitCast(Floats(), hn::ShiftLeft<16>(pairs)),
            hn::BitCast(Floats(), pairs & bits(0xFFFF'0000))};
  }
  static HWY_INLINE void store(const VectorStep<2>& step, std::byte* to, bool stream) {
    const VFloat even = step[0].raw;
    const VFloat odd = step[1].raw;
    const VBits low = kRounds ? BFloat16::round(even) : bits_of_lanes(even);
    const VBits high = kRounds ? BFloat16::round(odd) & bits(0xFFFF'0000) : bits_of_lanes(odd);
    HWY_NAMESPACE::store(hn::ShiftRight<16>(low) | high, to, stream);
  }
};

template <class Layout>
constexpr size_t kStepBytes = (Layout::kVectors * Layout::kElementBytes) * kLanes;

// With one lane, it would take longer than the step.
template <class Layout>
HWY_INLINE void prefetch_step([[maybe_unused]] const std::byte* from,
                              [[maybe_unused]] ptrdiff_t lead) {
  if constexpr (kLanes > 1) prefetch<kStepBytes<Layout>>(from, lead);
}

template <class Layout, bool kIsAttribute>
class VectorInput {
 public:
  HWY_INLINE VectorInput(const VectorRows& rows, size_t operand)
      : cursor_(rows.operands[operand]), is_narrow_((rows.narrow >> operand & 1) != 0) {
    if (repeats()) element_ = Layout::repeated(cursor_.data, is_narrow_);
  }

  HWY_INLINE VectorStep<Layout::kVectors> at(size_t offset) const {
    if (!repeats()) {
      prefetch_step<Layout>(cursor_.data + offset, cursor_.lead);
      return Layout::load(cursor_.data + offset);
    }
    if constexpr (Layout::kVectors == 1) {
      return {Lanes(element_)};
    } else {
      return {Lanes(element_), Lanes(element_)};
    }
  }

  HWY_INLINE void to_next_row() {
    if (kIsAttribute) return;
    cursor_.data += cursor_.pitch;
    if (repeats()) element_ = Layout::repeated(cursor_.data, is_narrow_);
  }

 private:
  HWY_INLINE bool repeats() const { return kIsAttribute || cursor_.bits == 0; }

  VFloat element_ = hn::Zero(Floats());
  Cursor cursor_;
  bool is_narrow_;
};

// A step for each output.
template <class F, size_t kVectors, size_t... kOut, class... Steps>
HWY_INLINE std::array<VectorStep<kVectors>, sizeof...(kOut)> results_of(
    std::index_sequence<kOut...> /*outputs*/, const Steps&... inputs) {
  using formula_detail::result_at;
  auto first = F()(inputs[0]...);
  if constexpr (kVectors == 1) {
    return {{VectorStep<1>{result_at<kOut>(first)}...}};
  } else {
    auto second = F()(inputs[1]...);
    return {{VectorStep<2>{result_at<kOut>(first), result_at<kOut>(second)}...}};
  }
}

// A ragged row ends with a step that overlaps the one before. So that it also works in place, that
// step comes first, and its results wait aside.
template <class F, class Layout, size_t... kOut, class... Inputs>
HWY_INLINE void map_steps(const VectorRows rows, std::index_sequence<kOut...> outputs,
                          Inputs... inputs) {
  constexpr size_t kStep = kStepBytes<Layout>;
  Cursor out[] = {rows.operands[kOut]...};
  const size_t last = rows.count * Layout::kElementBytes - kStep;
  const bool is_ragged = last % kStep != 0;
  alignas(kCacheLineBytes) std::byte aside[sizeof...(kOut)][kStep];
  for (size_t rows_left = rows.rows; rows_left > 0;) {
    for (bool is_end = is_ragged;; is_end = false) {
      std::byte* to[] = {(is_end ? aside[kOut] : out[kOut].data)...};
      for (size_t at = is_end ? last : 0; at <= last; at += kStep) {
        // GCC would keep a const array in memory.
        auto results = results_of<F, Layout::kVectors>(outputs, inputs.at(at)...);
        bool stream = sizeof...(kOut) == 1 && rows.stream;
        // Hiding it keeps the compiler from building each loop twice, for no gain.
        if constexpr (sizeof...(kOut) == 1) asm volatile("" : "+r"(stream));
        if (HWY_UNLIKELY(stream)) {
          Layout::store(results[0], to[0], true);
        } else {
          prefetch_step<Layout>(to[0], out[0].lead);
          (Layout::store(results[kOut], to[kOut], false), ...);
        }
        ((to[kOut] += kStep), ...);
      }
      if (!is_end) break;
    }
    for (size_t at = 0; is_ragged && at < kStep; at += sizeof(VBits)) {
      (store(load(Bits(), aside[kOut] + at), out[kOut].data + last + at), ...);
    }
    if (--rows_left == 0) break;
    ((out[kOut].data += out[kOut].pitch), ...);
    (inputs.to_next_row(), ...);
  }
}

template <class F, class Layout, size_t... kIn>
HWY_INLINE void map_vectors(const VectorRows& rows, std::index_sequence<kIn...> /*inputs*/) {
  using Outputs = typename formula_detail::SignatureOf<F, double>::OutputPlaces;
  constexpr size_t kFirstAttribute = sizeof...(kIn) - F::kAttributes;
  map_steps<F, Layout>(
      rows, Outputs(),
      VectorInput<Layout, (kIn >= kFirstAttribute)>(rows, Outputs::size() + kIn)...);
}

template <class... Types>
struct InVectors : ComputesIn<Types...> {
  // A formula of one input may hide this, if its result is always that input, its negative or 0.
  static constexpr bool kRounds = true;

  template <class F, aclDataType kDType>
  [[gnu::flatten]] static void run_vectors(const VectorRows& rows) {
    using Codec = std::conditional_t<kDType == ACL_FLOAT, Float32, Float16>;
    // A slow formula gains nothing from a second vector, which takes as long again to compile.
    using Layout = std::conditional_t<kDType == ACL_BF16, EvenAndOddBFloat16<F::kRounds>,
                                      ConsecutiveVectors<Codec, F::kNanoseconds == 0 ? 2 : 1>>;
    map_vectors<F, Layout>(rows, typename formula_detail::SignatureOf<F, double>::InputPlaces());
  }
};

// The base of a formula that holds for Lanes and for double, and for `More`.
template <class... More>
struct OnFloatsAnd : InVectors<Vectors, double, More...> {
  static constexpr double kNanoseconds = 8;
};

using OnFloats = OnFloatsAnd<>;
using OnFloatsAndComplex = OnFloatsAnd<Complex64, Complex128>;

// The same for a few steps of arithmetic or selection, which take less time than a conversion.
template <class... More>
using QuickOnFloatsAnd = InVectors<VectorsOfAnyFloat, double, More...>;
template <class... More>
using QuickOnRealsAnd = QuickOnFloatsAnd<uint8_t, int8_t, int32_t, int64_t, More...>;

using QuickOnFloats = QuickOnFloatsAnd<>;
using QuickOnFloatsAndComplex = QuickOnFloatsAnd<Complex64, Complex128>;
using QuickOnReals = QuickOnRealsAnd<>;
using QuickOnNumbers = QuickOnRealsAnd<Complex64, Complex128>;

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
