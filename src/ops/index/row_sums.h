// Sums of listed rows of a matrix, for an embedding's gradient and for bags of embeddings.
#pragma once

#include <vector>

#include "loops/rows/tiling.h"

namespace foothill {

// List i has the members from starts[i] up to starts[i + 1].
struct RowLists {
  std::vector<int64_t> starts;
  std::vector<int64_t> rows;
  std::vector<double> weights;  // One for each member, or none.
};

// Each row of `to` becomes the sum or the mean of its list's rows, in their order, or 0 if there
// are none. The last axis of `from` numbers its columns. The tensors hold floats or complex
// numbers.
class RowSums {
 public:
  // `members` is the most that the lists have together.
  RowSums(const Operand& from, const Operand& to, int64_t members, bool takes_means);

  double nanoseconds() const { return tiling_.nanoseconds(); }
  void run(const Task& task, const RowLists& lists) const;

 private:
  template <class T>
  void sum_tile(const TileScratch& scratch, const Tile& tile, const RowLists& lists) const;

  aclDataType dtype_;
  Rows from_;
  Rows to_;
  Rows to_as_it_is_;
  int64_t to_bytes_;
  Tiling tiling_;
  bool takes_means_;
};

}  // namespace foothill
