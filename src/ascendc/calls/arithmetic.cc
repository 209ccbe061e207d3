// The rows of the vector unit's own lane-by-lane calls.
#include <algorithm>
#include <cmath>
#include <functional>

#include "ascendc/calls/formulas.h"

namespace AscendC::foothill_rows {
namespace {

constexpr Accepted kReal = confirmed(kRealTypes);
constexpr Accepted kRealOrSigned = confirmed({kInt16, kInt32, kHalf, kFloat});
constexpr Accepted kRealOrShort = unconfirmed({kInt16, kHalf, kFloat}, {kBfloat16});
constexpr Accepted kShortOrMask = confirmed({kInt8, kUint8, kInt16, kUint16});
constexpr Accepted kShiftable =
    unconfirmed({kInt16, kUint16, kInt32, kUint32}, {kHalf, kBfloat16, kFloat, kDouble});

constexpr Formula kPlus = wrapping(std::plus());
constexpr Formula kTimes = wrapping(std::multiplies());
constexpr Formula kLarger = ordering([](auto x, auto y) { return larger(x, y); });
constexpr Formula kSmaller = ordering([](auto x, auto y) { return smaller(x, y); });
constexpr Formula kAddsProduct =
    reading_dst(wrapping([](auto x, auto y, auto dst) { return dst + x * y; }));
// An integer divided by 0 gives all ones.
constexpr Formula kQuotient = or_for_uint64(
    of_numbers(std::divides(),
               [](int64_t x, int64_t y) {
                 return y == 0 ? UINT64_MAX : y == -1 ? 0 - static_cast<uint64_t>(x) : x / y;
               }),
    [](uint64_t x, uint64_t y) { return y == 0 ? UINT64_MAX : x / y; });

template <class Function>
constexpr Formula relu_of(Function /*function*/) {
  return of_numbers([](float x, float y) { return larger(Function()(x, y), 0.0F); },
                    [](uint64_t x, uint64_t y) { return larger<int64_t>(Function()(x, y), 0); });
}

}  // namespace

FOOTHILL_ROW(Abs, PIPE_V, kReal,
             or_for_uint64(of_numbers([](float x) { return std::abs(x); },
                                      [](int64_t x) {
                                        return x < 0 ? 0 - static_cast<uint64_t>(x) : x;
                                      }),
                           std::identity()));
FOOTHILL_ROW(Exp, PIPE_V, kReal, of_reals([](float x) { return std::exp(x); }));
FOOTHILL_ROW(Ln, PIPE_V, kReal, of_reals([](float x) { return std::log(x); }));
FOOTHILL_ROW(Sqrt, PIPE_V, kReal, of_reals([](float x) { return std::sqrt(x); }));
FOOTHILL_ROW(Rsqrt, PIPE_V, kReal,
             approximate(3e-3F, of_reals([](float x) { return 1 / std::sqrt(x); })));
FOOTHILL_ROW(Reciprocal, PIPE_V, kReal,
             approximate(3e-3F, of_reals([](float x) { return 1 / x; })));
FOOTHILL_ROW(Relu, PIPE_V, confirmed({kInt32, kHalf, kFloat}),
             ordering([](auto x) { return larger<decltype(x)>(x, 0); }));

FOOTHILL_ROW(Add, PIPE_V, kRealOrSigned, kPlus);
FOOTHILL_ROW(Sub, PIPE_V, kRealOrSigned, wrapping(std::minus()));
FOOTHILL_ROW(Mul, PIPE_V, kRealOrSigned, kTimes);
FOOTHILL_ROW(Div, PIPE_V, kReal, kQuotient);
FOOTHILL_ROW(Max, PIPE_V, kRealOrSigned, kLarger);
FOOTHILL_ROW(Min, PIPE_V, kRealOrSigned, kSmaller);
FOOTHILL_ROW(AddRelu, PIPE_V, kRealOrShort, relu_of(std::plus()));
FOOTHILL_ROW(SubRelu, PIPE_V, kRealOrShort, relu_of(std::minus()));
FOOTHILL_ROW(MulAddDst, PIPE_V, kReal, kAddsProduct);
FOOTHILL_ROW(FusedMulAdd, PIPE_V, kProbablyReal,
             reading_dst(wrapping([](auto x, auto y, auto dst) { return x * dst + y; })));
FOOTHILL_ROW(FusedMulAddRelu, PIPE_V, kProbablyReal,
             reading_dst(of_reals([](float x, float y, float dst) {
               return larger(x * dst + y, 0.0F);
             })));

FOOTHILL_ROW(Adds, PIPE_V, kRealOrSigned, kPlus);
// Authors clear a fresh buffer by multiplying it by 0.
FOOTHILL_ROW(Muls, PIPE_V, kRealOrSigned,
             {.on_reals = kTimes.on_reals,
              .on_integers = kTimes.on_integers,
              .has_absorbing_zero = true});
FOOTHILL_ROW(Maxs, PIPE_V, kRealOrSigned, kLarger);
FOOTHILL_ROW(Mins, PIPE_V, kRealOrSigned, kSmaller);
// A shipped kernel's test wants, bit for bit, a product that is rounded before the sum.
FOOTHILL_ROW(Axpy, PIPE_V, kReal, or_for_half(kAddsProduct, [](float x, float y, float dst) {
               return dst + static_cast<float>(half(x * y));
             }));
FOOTHILL_ROW(LeakyRelu, PIPE_V, kReal,
             of_reals([](float x, float slope) { return x < 0 ? x * slope : x; }));
FOOTHILL_ROW(ShiftLeft, PIPE_V, kShiftable,
             of_numbers([](float x, float bits) { return x * std::exp2(bits); },
                        [](uint64_t x, uint64_t bits) { return bits < 64 ? x << bits : 0; }));
FOOTHILL_ROW(ShiftRight, PIPE_V, kShiftable,
             or_for_uint64(of_numbers([](float x, float bits) { return x * std::exp2(-bits); },
                                      [](int64_t x, uint64_t bits) {
                                        return x >> std::min<uint64_t>(bits, 63);
                                      }),
                           [](uint64_t x, uint64_t bits) { return bits < 64 ? x >> bits : 0; }));
// The last bit that is shifted out is added.
FOOTHILL_ROW(ShiftRightRounding, PIPE_V, kShiftable,
             of_numbers([](float x, float bits) { return x * std::exp2(-bits); },
                        [](int64_t x, uint64_t bits) {
                          const int64_t halves = x >> std::min<uint64_t>(bits - 1, 63);
                          return bits == 0 ? x : (halves >> 1) + (halves & 1);
                        }));

FOOTHILL_ROW(And, PIPE_V, kShortOrMask, of_bits(std::bit_and()));
FOOTHILL_ROW(Or, PIPE_V, kShortOrMask, of_bits(std::bit_or()));
FOOTHILL_ROW(Not, PIPE_V, kShortOrMask, of_bits(std::bit_not()));

}  // namespace AscendC::foothill_rows
