// Both operators add once in float and then round to nearest, so their results must be the same.
#include "../../../testing.h"
#include "aclnnop/aclnn_softshrink.h"

namespace {

using namespace check;

const auto custom = CUSTOM(aclnnSoftshrink);
const auto builtin = BUILTIN(aclnnSoftshrink);

struct Scalar {
  explicit Scalar(float value) : handle(aclCreateScalar(&value, ACL_FLOAT)) {}
  ~Scalar() { Require(aclDestroyScalar(handle)); }
  operator aclScalar*() const { return handle; }

  aclScalar* handle;
};

void Compare(Type from, Type to, const Shape& shape, float lambd, Layout layout = kContiguous) {
  currentCase = from.name + Text(shape) + " to " + to.name + ", lambd " + std::to_string(lambd);
  const Tensor self(from, shape, layout, Draw(shape, [&] { return RealAround(lambd); }));
  const Tensor expected(to, shape);
  const Tensor actual(to, shape, layout);
  Require(builtin(self, Scalar(lambd), expected));
  Require(custom(self, Scalar(lambd), actual));
  EXPECT(Same(actual.Read(), expected.Read()));
  if (Count(shape) == 0) EXPECT(lastWorkspaceSize == 0);

  if (from.id != to.id) return;
  Require(custom(self, Scalar(lambd), self));  // In place.
  EXPECT(Same(self.Read(), expected.Read()));
}

void BadArgumentsAreRefused() {
  currentCase = "refusals";
  const Tensor good(kFloat, {2, 3});
  const Scalar lambd(0.5F);
  EXPECT(custom(nullptr, lambd, good) == kNullPointer);
  EXPECT(custom(good, nullptr, good) == kNullPointer);
  EXPECT(custom(good, lambd, nullptr) == kNullPointer);
  EXPECT(custom(Tensor(kDouble, {2, 3}), lambd, good) == kInvalid);
  EXPECT(custom(good, lambd, Tensor(kInt32, {2, 3})) == kInvalid);
  EXPECT(custom(good, lambd, Tensor(kFloat, {3, 2})) == kInvalid);
  EXPECT(custom(good, Scalar(-1), good) == kInvalid);
  EXPECT(custom(good, Scalar(NAN), good) == kInvalid);
}

}  // namespace

int main() {
  const Device device;
  for (const Type type : kReals) {
    for (const Shape& shape : AwkwardShapes()) Compare(type, type, shape, Real(0, 1.5));
    Compare(type, type, {800003}, 0.3F);  // Several tiles on every core.
    for (const float lambd : {0.0F, 0.1F, 0.5F, INFINITY}) Compare(type, type, {999}, lambd);
    for (const Type to : kReals) Compare(type, to, {37, 3, 41}, 0.1F, kStrided);
  }
  BadArgumentsAreRefused();
  return ExitStatus();
}
