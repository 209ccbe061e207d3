#include "loops/axes.h"
#include "loops/imaginary_parts.h"
#include "loops/index/pieces.h"
#include "ops/shape/plans.h"

namespace foothill {
namespace {

// `pad` has a pair for each axis that it covers, the last axis first.
const Operand& padded_output(const Operand& self, const IntArray& pad, Output result) {
  View expected = self;
  for (size_t i = 0; i < pad.size(); ++i) {
    int64_t& length = expected.dims[self.rank - 1 - i / 2];
    const bool cuts_too_much =
        pad[i] < 0 && pad[i] < -self.dims[self.rank - 1 - i / 2] -
                                   (i % 2 == 1 ? std::min<int64_t>(pad[i - 1], 0) : 0);
    if (cuts_too_much || __builtin_add_overflow(length, pad[i], &length)) {
      refuse("pad is {}, which does not suit self, of shape {}", list_text(pad),
             list_text(self.shape()));
    }
  }
  const Operand& out = result.with_shape(expected.shape(), self.dtype, "that of self, padded");
  require_room_for_imaginary_parts(self, out);
  return out;
}

// Copies what negative padding leaves of `self` to its place.
void copy_middle(Pieces& pieces, const IntArray& pad, Operand self, Operand out) {
  for (size_t i = 0; i < pad.size(); i += 2) {
    const int axis = self.rank - 1 - static_cast<int>(i / 2);
    const int64_t cut = std::max<int64_t>(-pad[i], 0);
    const int64_t kept = self.dims[axis] - cut + std::min<int64_t>(pad[i + 1], 0);
    self = narrowed(self, axis, cut, kept);
    out = narrowed(out, axis, std::max<int64_t>(pad[i], 0), kept);
  }
  pieces.copy(self, out);
}

}  // namespace

Work plan_constant_pad_nd(const Operand& self, const IntArray& pad, const Scalar& value,
                          Output result) {
  if (pad.size() % 2 != 0 || std::ssize(pad) / 2 > self.rank) {
    refuse("pad is {}, but must have pairs, for at most the {} axes of self", list_text(pad),
           self.rank);
  }
  const Operand& out = padded_output(self, pad, result);
  require_room_for_imaginary_part("value", value, out);
  Pieces pieces(out, pad.size() + 1);
  const bool pads_rows = !pad.empty() && pieces.pad_rows(self, out, pad[0], pad[1], value);
  copy_middle(pieces, pad, self, out);
  Operand unfilled = out;
  for (size_t i = pads_rows ? 2 : 0; i < pad.size(); i += 2) {
    const int axis = self.rank - 1 - static_cast<int>(i / 2);
    const int64_t before = std::max<int64_t>(pad[i], 0);
    const int64_t after = std::max<int64_t>(pad[i + 1], 0);
    const int64_t middle = out.dims[axis] - before - after;
    if (before > 0) pieces.fill(narrowed(unfilled, axis, 0, before), value);
    if (after > 0) pieces.fill(narrowed(unfilled, axis, before + middle, after), value);
    unfilled = narrowed(unfilled, axis, before, middle);
  }
  return pieces.finish();
}

}  // namespace foothill
