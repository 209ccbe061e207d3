// Nothing is rounded, so the results must be the built-in operator's exactly.
#include "../../../testing.h"
#include "aclnnop/aclnn_hard_shrink_grad.h"

namespace {

using namespace check;

const auto custom = CUSTOM(aclnnHardShrinkGrad);
const auto builtin = BUILTIN(aclnnHardShrinkGrad);

void Compare(Type type, const Shape& shape, double lambd, Layout layout = kContiguous) {
  currentCase = type.name + Text(shape) + ", lambd " + std::to_string(lambd);
  const auto next = [&] { return RealAround(lambd); };
  const Tensor grad(type, shape, layout, Draw(shape, next));
  const Tensor self(type, shape, layout, Draw(shape, next));
  const Tensor expected(type, shape);
  const Tensor actual(type, shape, layout);
  Require(builtin(grad, self, lambd, expected));
  Require(custom(grad, self, lambd, actual));
  EXPECT(Same(actual.Read(), expected.Read()));

  Require(custom(grad, self, lambd, grad));  // In place.
  EXPECT(Same(grad.Read(), expected.Read()));
}

}  // namespace

int main() {
  const Device device;
  for (const Type type : kReals) {
    for (const Shape& shape : AwkwardShapes()) Compare(type, shape, Real(0, 1.5));
    // The last with one buffer, the first with two, and three tiles or more on every core.
    for (const int64_t length : {1024, 1025, 700001}) Compare(type, {length}, 0.3);
    for (const double lambd : {0.0, 0.5, -1.0, HUGE_VAL}) Compare(type, {999}, lambd);
    Compare(type, {37, 41}, 0.5, kStrided);
  }
  return ExitStatus();
}
