#include <algorithm>

#include "../../../testing.h"
#include "aclnnop/aclnn_upsample_bicubic_2d_backward.h"

namespace {

using namespace check;

const auto custom = CUSTOM(aclnnUpsampleBicubic2dBackward);
const auto builtin = BUILTIN(aclnnUpsampleBicubic2dBackward);

enum Path { kCopy, kFast, kGeneral };

struct Sizes {
  explicit Sizes(const Shape& sizes) : handle(aclCreateIntArray(sizes.data(), sizes.size())) {}
  ~Sizes() { Require(aclDestroyIntArray(handle)); }
  operator aclIntArray*() const { return handle; }

  aclIntArray* handle;
};

struct Case {
  Path path;
  Shape inputSize;
  Shape outputSize;
  bool alignCorners = false;
  double scaleH = 0;
  double scaleW = 0;

  Shape GradShape() const { return {inputSize[0], inputSize[1], outputSize[0], outputSize[1]}; }

  template <typename Function>
  aclnnStatus Call(const Function& function, const Tensor& grad, const Tensor& result) const {
    return function(grad, Sizes(outputSize), Sizes(inputSize), alignCorners, scaleH, scaleW,
                    result);
  }
};

// Only the matrix kernel needs the system's 16 MiB, and a contiguous copy needs nothing.
Path PathOfLastCall() {
  return lastWorkspaceSize == 0 ? kCopy : lastWorkspaceSize >= 16 << 20 ? kFast : kGeneral;
}

// For each input position along an axis, how many taps land on it.
std::vector<int64_t> TapCounts(int64_t in, int64_t out, bool alignCorners, double scale) {
  const float step = alignCorners ? static_cast<float>(in - 1) / std::max<int64_t>(out - 1, 1)
                     : scale > 0  ? static_cast<float>(1 / scale)
                                  : static_cast<float>(in) / out;
  std::vector<int64_t> counts(in);
  for (int64_t i = 0; i < out; ++i) {
    const auto below =
        static_cast<int64_t>(std::floor(alignCorners ? step * i : step * (i + 0.5F) - 0.5F));
    for (int64_t tap = -1; tap <= 2; ++tap) ++counts[std::clamp<int64_t>(below + tap, 0, in - 1)];
  }
  return counts;
}

// A result with h taps down and w across has h x w terms, each at most 1. A weight is off by at
// most 8 roundings, and a term has two of them. A term then passes through at most h + w additions
// in each operator, or h x w on the general path. Last, each operator rounds to the tensor's type.
void Compare(Type type, const Case& test, Layout layout = kContiguous) {
  const Shape& in = test.inputSize;
  const Shape& out = test.outputSize;
  const Tensor grad(type, test.GradShape(), layout,
                    Draw(test.GradShape(), [] { return Real(-1, 1); }));
  const Tensor reference(type, in);
  Require(test.Call(builtin, grad, reference));
  const Numbers expected = reference.Read();

  const std::vector<int64_t> down = TapCounts(in[2], out[0], test.alignCorners, test.scaleH);
  const std::vector<int64_t> across = TapCounts(in[3], out[1], test.alignCorners, test.scaleW);
  const auto tolerance = [&](size_t i) -> Number {
    const int64_t h = down[i / in[3] % in[2]];
    const int64_t w = across[i % in[3]];
    const int64_t additions = h + w + (test.path == kGeneral ? h * w : h + w);
    if (test.path == kCopy) return 0;
    return h * w * (2 * 8 + additions) * kRoundoff + Spacing(type, expected[i]);
  };

  for (const int64_t deterministic : {0, 1}) {
    if (deterministic == 1 && test.path != kFast) continue;  // The others have one mode.
    currentCase = type.name + Text(test.GradShape()) + " to" + Text(in) +
                  (test.alignCorners ? ", aligned" : "") +
                  (deterministic == 1 ? ", deterministic" : "");
    const Tensor actual(type, in, layout);
    Require(aclrtCtxSetSysParamOpt(ACL_OPT_DETERMINISTIC, deterministic));
    Require(test.Call(custom, grad, actual));
    Require(aclrtCtxSetSysParamOpt(ACL_OPT_DETERMINISTIC, 0));
    EXPECT(layout == kStrided || PathOfLastCall() == test.path);
    EXPECT(Near(actual.Read(), expected, tolerance));
  }
}

void CompareEveryPath(Type type, bool alignCorners) {
  const Case cases[] = {
      {kCopy, {2, 3, 9, 7}, {9, 7}, alignCorners, 2, 0.5},
      {kFast, {1, 1, 3, 3}, {2, 2}, alignCorners},
      {kFast, {1, 2, 1, 5}, {4, 1}, alignCorners},
      {kFast, {2, 3, 9, 7}, {9, 8}, alignCorners},
      {kFast, {1, 2, 67, 70}, {131, 161}, alignCorners},  // Several blocks, both ways.
      {kFast, {1, 2, 150, 333}, {3, 70}, alignCorners},   // Targets that nothing reaches.
      {kFast, {1, 1, 2, 4000}, {3, 3333}, alignCorners},  // More blocks than cores.
      {kFast, {7, 15, 6, 5}, {7, 9}, alignCorners},       // More planes than cores.
      {kFast, {1, 1, 10, 20}, {17, 14}, alignCorners, 1.7, 0.7},
      {kFast, {1, 1, 10, 20}, {17, 14}, alignCorners, 0.9, 3},  // Scales that miss the sizes.
      {kFast, {1, 1, 1, 153}, {2, 3}, alignCorners},
      {kGeneral, {1, 2, 151, 9}, {3, 20}, alignCorners},
      {kGeneral, {3, 7, 4, 153}, {9, 3}, alignCorners, 2.3, 0.02},
  };
  for (const Case& test : cases) Compare(type, test);
  for (const Case& test : {cases[0], cases[3], cases[11]}) Compare(type, test, kStrided);
  for (int i = 0; i < 4; ++i) {
    const Shape in = {Integer(1, 3), Integer(1, 3), Integer(2, 90), Integer(2, 90)};
    Compare(type, {kFast, in, {in[2] + Integer(1, 60), Integer(2, 150)}, alignCorners});
  }
}

// A matrix's zeros times NaN are NaN, so on the fast path it fills the blocks that it touches.
void NanSpreadsOnlyOnTheFastPath() {
  currentCase = "NaN";
  const auto nansInEachPlane = [](const auto& function, const Case& test) {
    Numbers values(Count(test.GradShape()), 1);
    values[test.outputSize[1] + 4] = NAN;
    const Tensor result(kFloat, test.inputSize);
    Require(test.Call(function, Tensor(kFloat, test.GradShape(), kContiguous, values), result));
    const Numbers read = result.Read();
    Shape counts(2);
    for (size_t i = 0; i < read.size(); ++i)
      counts[2 * i / read.size()] += std::isnan(read[i]) ? 1 : 0;
    return counts;
  };
  const Case fast = {kFast, {1, 2, 10, 10}, {4, 9}};
  const Case general = {kGeneral, {1, 2, 201, 10}, {4, 9}};
  EXPECT(nansInEachPlane(builtin, fast) == Shape{16, 0});
  EXPECT(nansInEachPlane(custom, fast) == Shape{100, 0});
  EXPECT(nansInEachPlane(custom, general) == Shape{16, 0});
}

void BadArgumentsAreRefused() {
  currentCase = "refusals";
  const Case good = {kFast, {1, 2, 3, 3}, {2, 2}};
  const Tensor grad(kFloat, {1, 2, 2, 2});
  const Tensor result(kFloat, {1, 2, 3, 3});
  EXPECT(custom(grad, nullptr, Sizes(good.inputSize), false, 0, 0, result) == kNullPointer);
  EXPECT(good.Call(custom, grad, Tensor(kHalf, {1, 2, 3, 3})) == kInvalid);
  EXPECT(good.Call(custom, grad, Tensor(kFloat, {1, 2, 3, 4})) == kInvalid);
  EXPECT(good.Call(custom, Tensor(kFloat, {2, 1, 2, 2}), result) == kInvalid);
  EXPECT(Case{kFast, {1, 2, 3, 3}, {2}}.Call(custom, grad, result) == kInvalid);
  EXPECT(good.Call(custom, Tensor(kFloat, {1, 2, 2, 2}, kContiguous, {}, ACL_FORMAT_NHWC),
                   Tensor(kFloat, {1, 2, 3, 3}, kContiguous, {}, ACL_FORMAT_NHWC)) == kInvalid);

  const Case empty = {kFast, {0, 2, 3, 3}, {2, 2}};
  const Tensor noGrad(kFloat, empty.GradShape());
  const Tensor noResult(kFloat, empty.inputSize);
  EXPECT(empty.Call(custom, noGrad, noResult) == kInvalid);
  EXPECT(empty.Call(builtin, noGrad, noResult) == kInvalid);
}

}  // namespace

int main() {
  const Device device;
  for (const Type type : kReals) {
    for (const bool alignCorners : {false, true}) CompareEveryPath(type, alignCorners);
  }
  Compare(kFloat, {kGeneral, {1, 1, 1, 130001}, {1, 3000}});
  Compare(kFloat, {kGeneral, {3, 1400, 51, 2}, {1, 3}});  // More planes than a tile holds.
  NanSpreadsOnlyOnTheFastPath();
  BadArgumentsAreRefused();
  return ExitStatus();
}
