// The part of a reduction that knows no element type. Operators use reduction.h.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "loops/rows/rows.h"

namespace foothill {

constexpr size_t kMostReductionOperands = 4;
constexpr int64_t kMostTileElements = 32 << 10;

// A block of each input, with adjacent columns. Nothing is transposed: where the kept axes are the
// ones that lie closest in memory, they are the columns, and otherwise they are the rows.
struct ReductionTile {
  std::array<SpacedRows, kMostReductionOperands> inputs;
  int64_t rows;
  int64_t columns;
  bool keeps_columns;      // There is a state for each column, or else for each row.
  int64_t first_position;  // Among the elements that one state stands for.

  template <class T>
  const T* row(size_t input, int64_t index) const {
    return reinterpret_cast<const T*>(inputs[input].data) + index * inputs[input].pitch;
  }
};

// A Reducer as functions on arrays of states. Several threads call them at once.
class TileReducer {
 public:
  struct Traits {
    std::array<aclDataType, kMostReductionOperands> inputs;
    std::array<aclDataType, kMostReductionOperands> outputs;
    int64_t state_bytes;
    bool uses_positions;
    bool states_are_results = false;  // There is one output, and `finish` would only copy them.
  };
  using Results = std::array<void*, kMostReductionOperands>;

  virtual ~TileReducer() = default;

  virtual Traits traits() const = 0;
  virtual void start(void* states, int64_t count) const = 0;
  virtual void add(const ReductionTile& tile, void* states) const = 0;
  virtual void merge(void* states, const void* later, int64_t count) const = 0;
  // Each state stands for `reduced` elements.
  virtual void finish(const void* states, int64_t count, int64_t reduced,
                      const Results& results) const = 0;
};

FOOTHILL_API Work reduce_tiles(std::shared_ptr<const TileReducer> reducer,
                               std::span<const Operand> inputs, uint32_t axes,
                               std::span<const Operand> outputs, double nanoseconds_per_element);

}  // namespace foothill
