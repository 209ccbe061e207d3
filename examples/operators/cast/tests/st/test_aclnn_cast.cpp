// Tests every pair that was built. Results must be the built-in operator's exactly, apart from the
// values that the README lists.
#include "../../../testing.h"
#include "aclnnop/aclnn_cast.h"

namespace {

using namespace check;

const auto custom = CUSTOM(aclnnCast);
const auto builtin = BUILTIN(aclnnCast);

constexpr Type kTypes[] = {kHalf, kFloat, kBfloat16, kInt8, kUint8, kInt16, kInt32, kInt64, kBool};
constexpr Type kOnePairOfEachClass[][2] = {{kInt64, kFloat}, {kInt32, kBfloat16}, {kFloat, kBool},
                                           {kFloat, kInt8},  {kInt8, kInt32},     {kUint8, kInt64},
                                           {kInt64, kUint8}, {kBool, kInt8}};
constexpr aclnnStatus kNoKernel = 561003;

bool IsBuilt(Type from, Type to) {
  return custom(Tensor(from, {1}, kContiguous, {1}), to.id, Tensor(to, {1})) != kNoKernel;
}

// The README's table of differences.
bool MayDiffer(Type from, Type to, Number value) {
  if (from.id == ACL_BOOL) return value > 1;
  if (to.id == ACL_BOOL) return std::isnan(value);
  if (to.digits == 0 && to.bytes <= 2) return value < INT16_MIN || value > INT16_MAX;
  if (from.digits > 0) return false;
  if (to.id == ACL_INT32) return value < INT32_MIN || value > INT32_MAX;
  const Number nearest = static_cast<float>(value);
  if (to.digits == 0 || nearest == value) return false;
  if (to.id != ACL_FLOAT) return true;
  const Number beyond = 2 * value - nearest;  // This is a float only if the value is a tie.
  return from.id == ACL_INT64 && static_cast<float>(beyond) == beyond;
}

// Any bits at all, or a number of any magnitude up to 2^40, or a special one.
Number DrawValue(Type from, Type to) {
  for (;;) {
    const int64_t kind = Integer(0, 2);
    const Number number =
        kind == 0 || from.digits == 0 ? std::ldexp(Real(-1, 1), Integer(0, 40)) : RealAround(1);
    const Number value = Decode(from, kind == 1 ? generator() : Encode(from, number));
    if (!MayDiffer(from, to, value)) return value;
  }
}

void Compare(Type from, Type to, const Shape& shape, Layout layout = kContiguous) {
  currentCase = from.name + Text(shape) + " to " + to.name;
  // A long tensor repeats its values, with a period that no tile shares.
  const Numbers pool =
      Draw({std::min<int64_t>(Count(shape), 10007)}, [&] { return DrawValue(from, to); });
  size_t next = 0;
  const Numbers values = Draw(shape, [&] { return pool[next++ % pool.size()]; });
  const Tensor expected(to, shape);
  const Tensor actual(to, shape, layout);
  Require(builtin(Tensor(from, shape, kContiguous, values), to.id, expected));
  Require(custom(Tensor(from, shape, layout, values), to.id, actual));
  EXPECT(Same(actual.Read(), expected.Read()));
}

void ComparePair(Type from, Type to) {
  for (const Shape& shape : AwkwardShapes()) Compare(from, to, shape);
  Compare(from, to, {37, 3, 41}, kStrided);
  // More than the queues of 48 cores hold, so that each core has a whole tile and a tail.
  const int64_t held = 48 * 192 * 1024 / (2 * (from.bytes + to.bytes));
  Compare(from, to, {held + Integer(2000, 4000)});
}

void Differs(Type from, Type to, Number value, Number fromBuiltin, Number fromKernel) {
  if (!IsBuilt(from, to)) return;
  currentCase = std::string(from.name) + " " + std::to_string(value) + " to " + to.name;
  const Tensor self(from, {1}, kContiguous, {value});
  const Tensor out(to, {1});
  Require(builtin(self, to.id, out));
  EXPECT(Same(out.Read(), {fromBuiltin}));
  Require(custom(self, to.id, out));
  EXPECT(Same(out.Read(), {fromKernel}));
}

void TheDifferencesAreAsListed() {
  Differs(kInt64, kFloat, 16777217, 16777216, 16777218);
  Differs(kInt32, kBfloat16, 16842753, 16908288, 16777216);
  Differs(kFloat, kBool, NAN, 1, 0);
  Differs(kFloat, kInt8, 40000, 64, -1);
  Differs(kInt64, kUint8, -40000, 192, 0);
  Differs(kInt32, kInt16, 40000, -25536, 32767);
  Differs(kInt64, kInt32, 0x1p32, 0, INT32_MAX);
  Differs(kBool, kInt8, 2, 1, 2);
}

void BadArgumentsAreRefused() {
  currentCase = "refusals";
  const Tensor self(kFloat, {2, 3});
  EXPECT(custom(nullptr, ACL_FLOAT, self) == kNullPointer);
  EXPECT(custom(self, ACL_FLOAT, nullptr) == kNullPointer);
  EXPECT(custom(self, ACL_INT32, Tensor(kInt8, {2, 3})) == kInvalid);
  EXPECT(custom(self, ACL_INT8, Tensor(kInt8, {3, 2})) == kInvalid);
  EXPECT(custom(self, ACL_INT8, Tensor(kInt8, {2, 3}, kContiguous, {}, ACL_FORMAT_NC)) == kInvalid);
  constexpr Type kFloat8 = {ACL_FLOAT8_E5M2, "float8", 1, 3};
  EXPECT(custom(self, kFloat8.id, Tensor(kFloat8, {2, 3})) == kInvalid);
}

}  // namespace

int main() {
  const Device device;
  for (const auto& [from, to] : kOnePairOfEachClass) {
    currentCase = std::string(from.name) + " to " + to.name;
    EXPECT(IsBuilt(from, to));
  }
  int pairs = 0;
  for (const Type from : kTypes) {
    for (const Type to : kTypes) {
      if (from.id == to.id || !IsBuilt(from, to)) continue;
      ComparePair(from, to);
      ++pairs;
    }
  }
  std::printf("Compared %d pairs\n", pairs);

  // These do not reach the kernel.
  Compare(kFloat, kFloat, {5, 13}, kStrided);
  Compare(kFloat, kDouble, {5, 13}, kStrided);
  TheDifferencesAreAsListed();
  BadArgumentsAreRefused();
  return ExitStatus();
}
