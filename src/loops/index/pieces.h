// An output that is put together from pieces, each of which is a copy of a view or a constant.
//
// Pieces that lie side by side share lines of the cache, as a padded image and its border do. So
// the threads take the same fraction of every piece in turn, and the output is passed over once.
#pragma once

#include <optional>
#include <vector>

#include "base/function_ref.h"
#include "kernels/box_copy.h"
#include "opbase/values.h"
#include "runtime/plan.h"

namespace foothill {

class Pieces {
 public:
  // `out` is the whole output, and `count` is about how many pieces there will be.
  Pieces(const Operand& out, size_t count);

  // As plan_copy and fill_with. Each `to` is a part of the output that no other piece has.
  void copy(const Operand& from, const Operand& to);
  void fill(const Operand& to, const Scalar& value);

  // Asks that each copy also write the `before` and `after` elements that lie beside its rows
  // in `out`, which is faster for narrow borders of short rows. Those copies must be of whole rows
  // of `self`. A row runs along the last axis. Each returns whether it will be done.
  bool pad_rows(const Operand& self, const Operand& out, int64_t before, int64_t after,
                const Scalar& value);
  // `source_of` turns a place in a row of `out` into one in a row of `self`.
  bool pad_rows(const Operand& self, const Operand& out, int64_t before, int64_t after,
                FunctionRef<int64_t(int64_t)> source_of);

  // The object is spent.
  Work finish();

 private:
  struct Piece {
    int from_slot;  // Or kConstant.
    int rank;
    int64_t count;
    // These count bytes.
    int64_t from_offset;
    int64_t to_offset;
    std::array<BoxAxis, kMaxRank> axes;  // The innermost first.
    decltype(Scalar::bytes) constant;
  };

  Piece piece_of(const View& from, int from_slot, const View& to) const;
  bool suits_kernel(const Piece& piece) const;
  void add_copy(Piece piece);
  bool suits_margins(const Operand& self, const Operand& out, int64_t before, int64_t after) const;
  template <class Kernel>
  static void copy_part(const Piece& piece, const Kernel& kernel, std::byte* to,
                        const std::byte* from, int64_t part, int64_t parts);

  int to_slot_;
  int bytes_;
  bool streams_;
  std::optional<Margins> margins_;
  std::vector<Piece> pieces_;
  std::vector<Work> others_;  // For what the element-wise loop does better.
};

// One piece. As `view` is not the plan's own, it never counts as lying exactly on the output.
Work copy_of_view(const Operand& view, const Operand& out);

}  // namespace foothill
