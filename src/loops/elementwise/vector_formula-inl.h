// The loop of a formula that computes in Lanes. Included once for each SIMD target.
#if defined(FOOTHILL_LOOPS_VECTOR_FORMULA_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_LOOPS_VECTOR_FORMULA_INL_H_
#undef FOOTHILL_LOOPS_VECTOR_FORMULA_INL_H_
#else
#define FOOTHILL_LOOPS_VECTOR_FORMULA_INL_H_
#endif

#include "kernels/bfloat16_pairs-inl.h"
#include "kernels/lanes-inl.h"
#include "loops/elementwise/vector_formula.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

// A format says how elements lie in memory. Its unit is the least that it moves at once, and holds
// kVectors of float32.
template <class Codec>
struct OneVector {
  static constexpr size_t kVectors = 1;
  static constexpr size_t kElementBytes = Codec::kBytes;

  static HWY_INLINE VFloat repeated(const std::byte* element, [[maybe_unused]] bool is_narrow) {
    if constexpr (std::is_same_v<Codec, Float16>) {
      const hn::Rebind<uint16_t, Floats> codes;
      if (is_narrow) {
        return Codec::decode(Floats(), hn::Set(codes, load_unaligned<uint16_t>(element)));
      }
    }
    return all(load_unaligned<float>(element));
  }
  static HWY_INLINE void load(const std::byte* from, VFloat* unit) { *unit = Codec::load(from); }
  static HWY_INLINE void store(const VFloat* unit, std::byte* to, bool stream) {
    Codec::store_one(*unit, to, stream);
  }
};

template <bool kRounds>
struct BFloat16Pairs {
  static constexpr size_t kVectors = 2;
  static constexpr size_t kElementBytes = 2;

  static HWY_INLINE VFloat repeated(const std::byte* element, bool is_narrow) {
    if (is_narrow) {
      return hn::BitCast(Floats(), bits(uint32_t{load_unaligned<uint16_t>(element)} << 16));
    }
    // Rounding could damage another NaN.
    const auto value = load_unaligned<float>(element);
    return all(std::isnan(value) ? std::numeric_limits<float>::quiet_NaN() : value);
  }
  static HWY_INLINE void load(const std::byte* from, VFloat* unit) {
    const VBits pairs = HWY_NAMESPACE::load(Bits(), from);
    unit[0] = even_bfloat16(pairs);
    unit[1] = odd_bfloat16(pairs);
  }
  static HWY_INLINE void store(const VFloat* unit, std::byte* to, bool stream) {
    HWY_NAMESPACE::store(
        kRounds ? rounded_bfloat16_pairs(unit[0], unit[1]) : exact_bfloat16_pairs(unit[0], unit[1]),
        to, stream);
  }
};

template <aclDataType kDType, bool kRounds = true>
using FormatOf =
    std::conditional_t<kDType == ACL_BF16, BFloat16Pairs<kRounds>,
                       OneVector<std::conditional_t<kDType == ACL_FLOAT, Float32, Float16>>>;

// With NEON, GCC cannot compile the default constructor of an array of vectors.
template <size_t... kIndex>
HWY_INLINE std::array<VFloat, sizeof...(kIndex)> copies_of(
    VFloat vector, std::index_sequence<kIndex...> /*indices*/) {
  return {(static_cast<void>(kIndex), vector)...};
}

// One step of a loop: kCount vectors, or a unit if that is more.
template <class Format, size_t kCount>
struct VectorStep : Format {
  static constexpr size_t kVectors = std::max(kCount, Format::kVectors);
  static constexpr size_t kVectorBytes = kLanes * Format::kElementBytes;
  static constexpr size_t kBytes = kVectors * kVectorBytes;
  static_assert(kVectors * kLanes <= kShortestVectorRow);

  using Values = std::array<VFloat, kVectors>;

  static HWY_INLINE Values filled_with(VFloat vector) {
    return copies_of(vector, std::make_index_sequence<kVectors>());
  }
  static HWY_INLINE Values load(const std::byte* from) {
    Values values = filled_with(hn::Zero(Floats()));
#pragma GCC unroll 4
    for (size_t i = 0; i < kVectors; i += Format::kVectors) {
      Format::load(from + i * kVectorBytes, &values[i]);
    }
    return values;
  }
  static HWY_INLINE void store(const Values& values, std::byte* to, bool stream) {
#pragma GCC unroll 4
    for (size_t i = 0; i < kVectors; i += Format::kVectors) {
      Format::store(&values[i], to + i * kVectorBytes, stream);
    }
  }
  // With one lane, it would take longer than the step.
  static HWY_INLINE void prefetch([[maybe_unused]] const std::byte* from,
                                  [[maybe_unused]] ptrdiff_t lead) {
    if constexpr (kLanes > 1) HWY_NAMESPACE::prefetch<kBytes>(from, lead);
  }
};

template <class Step, bool kIsAttribute>
class VectorInput {
 public:
  HWY_INLINE VectorInput(const VectorRows& rows, size_t operand)
      : values_(Step::filled_with(hn::Zero(Floats()))),
        cursor_(rows.operands[operand]),
        is_narrow_((rows.narrow >> operand & 1) != 0) {
    if (repeats()) spread();
  }

  HWY_INLINE const typename Step::Values& at(size_t offset) {
    if (HWY_LIKELY(!repeats())) {
      Step::prefetch(cursor_.data + offset, cursor_.lead);
      values_ = Step::load(cursor_.data + offset);
    }
    return values_;
  }

  HWY_INLINE void to_next_row() {
    if (kIsAttribute) return;
    cursor_.data += cursor_.pitch;
    if (HWY_UNLIKELY(repeats())) spread();
  }

 private:
  HWY_INLINE bool repeats() const { return kIsAttribute || cursor_.bits == 0; }

  HWY_INLINE void spread() {
    const VFloat element = Step::repeated(cursor_.data, is_narrow_);
#pragma GCC unroll 4
    for (VFloat& copy : values_) copy = element;
  }

  typename Step::Values values_;
  Cursor cursor_;
  bool is_narrow_;
};

template <class F, size_t kVector, class... Inputs>
HWY_INLINE auto result_for(const Inputs&... inputs) {
  return F()(Lanes(inputs[kVector])...);
}

template <size_t kOut, class... Results>
HWY_INLINE std::array<VFloat, sizeof...(Results)> values_of(const Results&... results) {
  return {formula_detail::result_at<kOut>(results).raw...};
}

template <size_t... kOut, class... Results>
HWY_INLINE std::array<std::array<VFloat, sizeof...(Results)>, sizeof...(kOut)> by_output(
    std::index_sequence<kOut...> /*outputs*/, Results... results) {
  return {{values_of<kOut>(results...)...}};
}

// The values of a step for each output. GCC would keep them in memory if a loop made them.
template <class F, class Outputs, size_t... kVector, class... Inputs>
HWY_INLINE auto results_of(Outputs outputs, std::index_sequence<kVector...> /*vectors*/,
                           const Inputs&... inputs) {
  return by_output(outputs, result_for<F, kVector>(inputs...)...);
}

// A ragged row ends with a step that overlaps the one before. So that it also works in place, that
// step comes first, and its results wait aside.
template <class F, class Step, size_t... kOut, class... Inputs>
HWY_INLINE void map_steps(const VectorRows rows, std::index_sequence<kOut...> outputs,
                          Inputs... inputs) {
  constexpr size_t kStep = Step::kBytes;
  Cursor out[] = {rows.operands[kOut]...};
  const size_t last = rows.count * Step::kElementBytes - kStep;
  const bool is_ragged = last % kStep != 0;
  alignas(kCacheLineBytes) std::byte aside[sizeof...(kOut)][kStep];
  for (size_t rows_left = rows.rows;;) {
    size_t at = 0;
    std::byte* to[] = {out[kOut].data...};
    if (HWY_UNLIKELY(is_ragged)) {
      at = last;
      ((to[kOut] = aside[kOut]), ...);
    }
    for (;;) {
      do {
        auto results =
            results_of<F>(outputs, std::make_index_sequence<Step::kVectors>(), inputs.at(at)...);
        bool stream = sizeof...(kOut) == 1 && rows.stream;
        // Hiding it keeps the compiler from building each loop twice, for no gain.
        if constexpr (sizeof...(kOut) == 1) asm volatile("" : "+r"(stream));
        if (HWY_UNLIKELY(stream)) {
          Step::store(results[0], to[0], true);
        } else {
          Step::prefetch(to[0], out[0].lead);
          (Step::store(results[kOut], to[kOut], false), ...);
        }
        ((to[kOut] += kStep), ...);
        at += kStep;
      } while (at <= last);
      if (HWY_LIKELY(!is_ragged)) break;
      if (at < last + kStep) {  // The whole steps are done too.
        for (size_t i = 0; i < kStep; i += sizeof(VBits)) {
          (store(load(Bits(), aside[kOut] + i), out[kOut].data + last + i), ...);
        }
        break;
      }
      at = 0;
      ((to[kOut] = out[kOut].data), ...);
    }
    if (--rows_left == 0) break;
    ((out[kOut].data += out[kOut].pitch), ...);
    (inputs.to_next_row(), ...);
  }
}

template <class F, class Step, size_t... kIn>
HWY_INLINE void map_vectors(const VectorRows& rows, std::index_sequence<kIn...> /*inputs*/) {
  using Outputs = typename formula_detail::SignatureOf<F, double>::OutputPlaces;
  constexpr size_t kFirstAttribute = sizeof...(kIn) - F::kAttributes;
  map_steps<F, Step>(rows, Outputs(),
                     VectorInput<Step, (kIn >= kFirstAttribute)>(rows, Outputs::size() + kIn)...);
}

template <class... Types>
struct InVectors : ComputesIn<Types...> {
  // A formula of one input may hide this, if its result is always that input, its negative or 0.
  static constexpr bool kRounds = true;

  template <class F, aclDataType kDType>
  [[gnu::flatten]] static void run_vectors(const VectorRows& rows) {
    using Format = FormatOf<kDType, F::kRounds>;
    using Inputs = typename formula_detail::SignatureOf<F, double>::InputPlaces;
    // A longer step spreads the loop's own cost, which shows where there is little to read. It
    // takes longer to compile too, and a slow formula gains nothing from it.
    constexpr bool kReadsLittle = (Inputs::size() - F::kAttributes) * Format::kElementBytes <= 4;
    constexpr bool kTakesFour = kReadsLittle && kLanes > 1 && 4 * kLanes <= kShortestVectorRow;
    constexpr size_t kVectors = F::kNanoseconds > 0 ? 1 : kTakesFour ? 4 : 2;
    map_vectors<F, VectorStep<Format, kVectors>>(rows, Inputs());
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
