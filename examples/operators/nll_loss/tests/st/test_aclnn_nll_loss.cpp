#include <algorithm>

#include "../../../testing.h"
#include "aclnnop/aclnn_nll_loss.h"

namespace {

using namespace check;

const auto custom = CUSTOM(aclnnNLLLoss);
const auto builtin = BUILTIN(aclnnNLLLoss);

constexpr int64_t kNone = 0;
constexpr int64_t kMean = 1;
constexpr int64_t kSum = 2;

struct Case {
  Type type;
  Type indexType;
  Shape shape;
  int64_t ignoreIndex = -100;
  bool hasWeight = true;
  Layout layout = kContiguous;
  // Eighths up to 4 times quarters up to 2: float adds 65536 of them exactly, in any order. So a
  // row that is lost or counted twice cannot hide in a tolerance.
  bool isExact = true;
  bool hasStrayTargets = false;
};

// Scores have one sign unless they are exact, so that a sum's error is a part of the sum: a
// rounding for the product and at most one for each row. A mean has two sums and a division.
Number Tolerance(const Case& test, int64_t rows, int64_t reduction, Number expected) {
  if (reduction == kNone || (test.isExact && reduction == kSum)) return 0;
  const Number roundings = test.isExact ? 1 : 2 * (rows + 1);
  return roundings * kRoundoff * std::abs(expected) + Spacing(test.type, expected);
}

void Compare(const Case& test) {
  const int64_t classes = test.shape.back();
  const Shape rows(test.shape.begin(), test.shape.end() - 1);
  Numbers scores =
      Draw(test.shape, [&] { return test.isExact ? Integer(-32, 32) / 8.0L : Real(-4, 0); });
  const Numbers weights =
      Draw({classes}, [&] { return test.isExact ? Integer(0, 8) / 4.0L : Real(0.1, 2); });
  Numbers targets = Draw(rows, [&] { return Integer(0, std::max<int64_t>(classes - 1, 0)); });
  // The built-in operator warns of a target that it clamps, so it gets them clamped.
  Numbers clamped = targets;
  for (size_t row = 0; row < targets.size(); ++row) {
    if (Integer(0, 7) == 0) {
      clamped[row] = targets[row] = test.ignoreIndex;
      std::fill_n(scores.begin() + row * classes, classes, -INFINITY);
    } else if (test.hasStrayTargets && Integer(0, 3) == 0) {
      const Number far = test.indexType.bytes == 8 ? 0x1p40 : 0x1p30;
      const Number strays[] = {-1, -far, Number(classes), far, test.ignoreIndex + far};
      targets[row] = strays[Integer(0, 4)];
      clamped[row] = targets[row] < 0 ? 0 : classes - 1;
    }
  }

  const Tensor self(test.type, test.shape, test.layout, scores);
  const Tensor target(test.indexType, rows, test.layout, targets);
  const Tensor clampedTarget(test.indexType, rows, kContiguous, clamped);
  const Tensor table(test.type, {classes}, test.layout, weights);
  const aclTensor* weight = test.hasWeight ? static_cast<aclTensor*>(table) : nullptr;
  for (const int64_t reduction : {kNone, kMean, kSum}) {
    currentCase = test.type.name + Text(test.shape) + ", " + test.indexType.name + ", reduction " +
                  std::to_string(reduction) + ", ignoring " + std::to_string(test.ignoreIndex);
    const Shape single = Integer(0, 1) == 0 ? Shape{} : Shape{1};
    const Shape shape = reduction == kNone ? rows : single;
    const Tensor expectedOut(test.type, shape);
    const Tensor expectedTotal(test.type, single);
    const Tensor out(test.type, shape, test.layout);
    const Tensor total(test.type, single, test.layout);
    Require(builtin(self, clampedTarget, weight, reduction, test.ignoreIndex, expectedOut,
                    expectedTotal));
    Require(custom(self, target, weight, reduction, test.ignoreIndex, out, total));

    const auto matches = [&](const Tensor& actual, const Numbers& expected, int64_t like) {
      return Near(actual.Read(), expected,
                  [&](size_t i) { return Tolerance(test, Count(rows), like, expected[i]); });
    };
    EXPECT(matches(out, expectedOut.Read(), reduction));
    EXPECT(matches(total, expectedTotal.Read(), kSum));
  }
}

void CompareEveryPath(Type type, Type indexType) {
  const Shape scalarPath = {Integer(2, 127), Integer(1, 300)};
  const Shape vectorPath = {Integer(6200, 9000), Integer(1, 40)};
  // Empty, a single row, each side of the threshold, and at random.
  for (const Shape& shape :
       {Shape{0, 5}, {4, 0}, {7}, {1, 1}, {127, 5}, {128, 5}, scalarPath, vectorPath}) {
    Compare({type, indexType, shape});
  }
  for (const Shape& shape : {scalarPath, vectorPath}) {
    Compare({type, indexType, shape, 0, false});
    Compare({type, indexType, shape, -100, true, kStrided, false});
    Compare({type, indexType, shape, -100, true, kContiguous, true, true});
  }
}

void AMeanOfNoWeightIsZero() {
  currentCase = "every row is ignored";
  const Tensor out(kFloat, {1});
  Require(custom(Tensor(kFloat, {2, 1}, kContiguous, {1, 2}),
                 Tensor(kInt32, {2}, kContiguous, {0, 0}), nullptr, kMean, 0, out,
                 Tensor(kFloat, {1})));
  EXPECT(Same(out.Read(), {0}));
}

// The built-in operator sums in double.
void SumsAreFloats() {
  currentCase = "a sum beyond float";
  const Tensor self(kFloat, {2, 1}, kContiguous, {-0x1p127, -0x1p127});
  const Tensor target(kInt32, {2}, kContiguous, {0, 0});
  const Tensor out(kFloat, {1});
  const Tensor total(kFloat, {1});
  Require(builtin(self, target, nullptr, kMean, -100, out, total));
  EXPECT(Same(out.Read(), {0x1p127}));
  Require(custom(self, target, nullptr, kMean, -100, out, total));
  EXPECT(Same(out.Read(), {INFINITY}));
}

void BadArgumentsAreRefused() {
  currentCase = "refusals";
  const Tensor self(kFloat, {2, 3});
  const Tensor target(kInt32, {2});
  const Tensor one(kFloat, {1});
  EXPECT(custom(self, nullptr, nullptr, kSum, 0, one, one) == kNullPointer);
  EXPECT(custom(self, Tensor(kInt16, {2}), nullptr, kSum, 0, one, one) == kInvalid);
  EXPECT(custom(self, Tensor(kInt32, {3}), nullptr, kSum, 0, one, one) == kInvalid);
  EXPECT(custom(self, target, Tensor(kFloat, {2}), kSum, 0, one, one) == kInvalid);
  EXPECT(custom(self, target, Tensor(kHalf, {3}), kSum, 0, one, one) == kInvalid);
  EXPECT(custom(self, target, nullptr, 3, 0, one, one) == kInvalid);
  EXPECT(custom(self, target, nullptr, kNone, 0, one, one) == kInvalid);
  EXPECT(custom(self, target, nullptr, kSum, 0, one, Tensor(kFloat, {2})) == kInvalid);
}

}  // namespace

int main() {
  const Device device;
  for (const Type type : kReals) {
    for (const Type indexType : {kInt32, kInt64}) CompareEveryPath(type, indexType);
  }
  // Several tiles on every core, by vectors. Then by scalars, as ignoreIndex needs 64 bits.
  Compare({kFloat, kInt64, {7001, 400}});
  Compare({kFloat, kInt64, {20011, 3}, int64_t{1} << 41, true, kContiguous, true, true});
  AMeanOfNoWeightIsZero();
  SumsAreFloats();
  BadArgumentsAreRefused();
  return ExitStatus();
}
