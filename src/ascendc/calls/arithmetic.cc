// The formulas of the lane-by-lane calls. half is computed in float and rounded once.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "ascendc/calls/lanes.h"

namespace foothill::kernel {

using namespace ascendc;

namespace {

using enum Formula;
using enum Type;

struct Accepted {
  TypeSet types;
  bool confirmed;
};

Accepted types_for(Formula formula) {
  switch (formula) {
    case kAdd:
    case kSub:
    case kMul:
    case kMax:
    case kMin:
      return {{kInt16, kInt32, kHalf, kFloat}, true};
    case kRelu:
      return {{kInt32, kHalf, kFloat}, true};
    case kAddRelu:
      return {{kInt16, kHalf, kFloat}, false};
    case kShiftLeft:
    case kShiftRight:
      return {{kInt16, kUint16, kInt32, kUint32}, false};
    case kDiv:
    case kMulAdd:
    case kLeakyRelu:
    case kAbs:
    case kExp:
    case kLn:
    case kSqrt:
    case kRsqrt:
    case kReciprocal:
      return {kRealTypes, true};
    default:
      return {kRealTypes, false};
  }
}

void check_types(Core& core, Formula formula, Element dst, Element source) {
  const Accepted accepted = types_for(formula);
  // These two are certain, even where the rest of the list is not.
  const bool is_shift = formula == kShiftLeft || formula == kShiftRight;
  const bool is_certain = is_shift ? is_real(dst.type) : dst.type == kBfloat16;
  core.require_type("dst", dst, accepted.types, accepted.confirmed || is_certain);
  if (source.type != dst.type) core.require_type("the source", source, {kHalf}, true);
}

template <class Number, class Function>
void each(const Number* a, const Number* b, Number* result, int count, const Function& function) {
  for (int i = 0; i < count; ++i) result[i] = function(a[i], b[i]);
}

// `result` holds the destination's old values for kMulAdd.
void compute(Formula formula, const float* a, const float* b, float* result, int count) {
  const auto with = [&](const auto& function) { each(a, b, result, count, function); };
  const auto unary = [&](float (*function)(float)) {
    std::transform(a, a + count, result, function);
  };
  switch (formula) {
    case kAdd:
      return with([](float x, float y) { return x + y; });
    case kSub:
      return with([](float x, float y) { return x - y; });
    case kMul:
      return with([](float x, float y) { return x * y; });
    case kDiv:
      return with([](float x, float y) { return x / y; });
    case kMax:
    case kClampMin:
      return with([](float x, float y) { return larger(x, y); });
    case kMin:
    case kClampMax:
      return with([](float x, float y) { return smaller(x, y); });
    case kAddRelu:
      return with([](float x, float y) { return larger(x + y, 0.0F); });
    case kLeakyRelu:
      return with([](float x, float slope) { return x < 0 ? x * slope : x; });
    case kRelu:
      return with([](float x, float) { return larger(x, 0.0F); });
    case kAbs:
      return with([](float x, float) { return std::abs(x); });
    case kPower:
      return with([](float x, float y) { return std::pow(x, y); });
    case kMulAdd:
      for (int i = 0; i < count; ++i) result[i] += a[i] * b[i];
      return;
    case kExp:
      return unary(std::exp);
    case kLn:
    case kLog:
      return unary(std::log);
    case kSqrt:
      return unary(std::sqrt);
    case kRsqrt:
      return unary([](float x) { return 1 / std::sqrt(x); });
    case kReciprocal:
      return unary([](float x) { return 1 / x; });
    case kSin:
      return unary(std::sin);
    case kCos:
      return unary(std::cos);
    case kFloor:
      return unary(std::floor);
    case kRound:
      return unary(std::nearbyint);
    case kSigmoid:
      return unary([](float x) { return 1 / (1 + std::exp(-x)); });
    case kTanh:
      return unary(std::tanh);
    case kErf:
      return unary(std::erf);
    case kShiftLeft:
      return with([](float x, float bits) { return x * std::exp2(bits); });
    case kShiftRight:
      return with([](float x, float bits) { return x * std::exp2(-bits); });
  }
}

// Integers wrap. False if the formula has no integer form.
bool compute(Formula formula, const int64_t* a, const int64_t* b, int64_t* result, int count) {
  const auto with = [&](const auto& function) {
    each(a, b, result, count, function);
    return true;
  };
  switch (formula) {
    case kAdd:
      return with([](uint64_t x, uint64_t y) { return x + y; });
    case kSub:
      return with([](uint64_t x, uint64_t y) { return x - y; });
    case kMul:
      return with([](uint64_t x, uint64_t y) { return x * y; });
    case kMax:
    case kClampMin:
      return with(larger<int64_t>);
    case kMin:
    case kClampMax:
      return with(smaller<int64_t>);
    case kRelu:
      return with([](int64_t x, int64_t) { return larger<int64_t>(x, 0); });
    case kAddRelu:
      return with([](uint64_t x, uint64_t y) { return larger<int64_t>(x + y, 0); });
    case kShiftLeft:
      return with([](uint64_t x, uint64_t bits) { return bits < 64 ? x << bits : 0; });
    case kShiftRight:
      return with([](int64_t x, uint64_t bits) { return x >> std::min<uint64_t>(bits, 63); });
    default:
      return false;
  }
}

// Runs function(a, b, result, count) on each chunk's values. A unary call has no `second`.
template <class Number, class Function>
void map_lanes(Core& core, const Extent& extent, const Operand& dst, const Operand& first,
               const Operand& second, bool reads_dst, const Function& function) {
  const bool is_unary = second.element.bits == 0;
  const Sweep sweep(core, extent, dst.element.bits);
  Source a(sweep, is_unary || second.is_scalar ? "src" : "src0", first);
  Source b(sweep, "src1", is_unary ? Operand{.element = first.element, .is_scalar = true} : second);
  Destination result(sweep, dst, {&a, &b});
  Source old(sweep, result.track());

  Number values[3][kMostChunkLanes];
  sweep.for_each_chunk([&](const Chunk& chunk) {
    const auto take = [&](Source& source, Number* to) {
      const Shadowed bytes = source.load(chunk);
      decode(source.element(), bytes.data, chunk.lanes, to);
      result.inherit_garbage(chunk, bytes, source.element());
    };
    take(a, values[0]);
    if (!is_unary) take(b, values[1]);
    if (reads_dst) take(old, values[2]);
    function(values[0], values[is_unary ? 0 : 1], values[2], chunk.lanes);
    encode(dst.element, values[2], chunk.lanes, result.data());
    result.store(chunk);
  });
}

}  // namespace

void apply(const char* call, Formula formula, const Extent& extent, const Operand& dst,
           const Operand& a, const Operand& b) {
  Core& core = enter(call);
  check_types(core, formula, dst.element, a.element);
  const auto function = [&](const auto* x, const auto* y, auto* result, int count) {
    compute(formula, x, y, result, count);
  };
  if (!is_real(dst.element.type) && formula == kMul && b.is_scalar && b.scalar_bits == 0) {
    // Authors clear a fresh buffer so, and an integer's garbage does not survive it.
    const Source unused(Sweep(core, extent, a.element.bits), "src", a);
    map_lanes<int64_t>(core, extent, dst, b, b, false, function);
  } else if (!is_real(dst.element.type) &&
             compute(formula, nullptr, nullptr, static_cast<int64_t*>(nullptr), 0)) {
    map_lanes<int64_t>(core, extent, dst, a, b, false, function);
  } else {
    map_lanes<float>(core, extent, dst, a, b, formula == kMulAdd, function);
  }
}

void swiglu(const Extent& extent, const Operand& dst, const Operand& a, const Operand& b,
            float beta) {
  Core& core = enter("SwiGLU");
  core.require_type("dst", dst.element, kRealTypes, dst.element.type == kBfloat16);
  map_lanes<float>(core, extent, dst, a, b, false,
                   [&](const float* x, const float* y, float* result, int count) {
                     each(x, y, result, count, [&](float value, float gate) {
                       return value * gate / (1 + std::exp(-beta * gate));
                     });
                   });
}

void apply_logic(const char* call, Logic logic, const Extent& extent, const Operand& dst,
                 const Operand& a, const Operand& b) {
  Core& core = enter(call);
  core.require_type("dst", dst.element, {kInt16, kUint16}, true);
  // The chips whose types are known run 16-bit lanes, whatever the type.
  const Element element = core.cluster.knows_types() ? Element{kUint16, 16} : dst.element;
  const auto retyped = [&](Operand operand) {
    operand.element = element;
    return operand;
  };
  const Sweep sweep(core, extent, element.bits);
  Source first(sweep, logic == Logic::kNot ? "src" : "src0", retyped(a));
  // Not is an exclusive or with ones.
  Source second(sweep, "src1",
                logic == Logic::kNot
                    ? Operand{.element = element, .is_scalar = true, .scalar_bits = ~uint64_t{0}}
                    : retyped(b));
  Destination result(sweep, retyped(dst), {&first, &second});

  sweep.for_each_chunk([&](const Chunk& chunk) {
    const Shadowed x = first.load(chunk);
    const Shadowed y = second.load(chunk);
    const int64_t bytes = bytes_in(element, chunk.lanes);
    for (int64_t i = 0; i < bytes; ++i) {
      result.data()[i] = logic == Logic::kAnd  ? x.data[i] & y.data[i]
                         : logic == Logic::kOr ? x.data[i] | y.data[i]
                                               : x.data[i] ^ y.data[i];
    }
    if (x.shadow != nullptr || y.shadow != nullptr) {
      std::byte* shadow = result.shadow(chunk, x.shadow != nullptr ? x.origin : y.origin);
      for (int64_t i = 0; i < bytes; ++i) {
        const std::byte x_unknown = x.shadow != nullptr ? x.shadow[i] : std::byte{0};
        const std::byte y_unknown = y.shadow != nullptr ? y.shadow[i] : std::byte{0};
        // A known 0 decides And, and a known 1 decides Or.
        const auto decides = [&](std::byte value, std::byte unknown) {
          return logic == Logic::kNot ? std::byte{0}
                                      : ~unknown & (logic == Logic::kAnd ? ~value : value);
        };
        shadow[i] = (x_unknown | y_unknown) & ~decides(x.data[i], x_unknown) &
                    ~decides(y.data[i], y_unknown);
      }
    }
    result.store(chunk);
  });
}

}  // namespace foothill::kernel
