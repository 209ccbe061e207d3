// Works through tensors in the order of their indices, so that an element gets the same draws
// whatever the strides and the threads are.
#pragma once

#include <functional>

#include "loops/rows/rows.h"
#include "ops/random/generator.h"

namespace foothill {

// All the elements as one row.
inline Rows in_order(const Operand& operand, aclDataType as) {
  return {operand, Axes(), Axes::of(operand), as};
}

// Some neighbouring elements. The first one's number is a multiple of kLongest.
class Stretch {
 public:
  static constexpr int64_t kLongest = 1024;
  // Each has room for 16 bytes an element.
  enum Area { kDrawArea, kResultArea, kFirstArea, kSecondArea, kAreas };

  Stretch(const TileScratch& scratch, int64_t first, int64_t count)
      : scratch_(scratch), tile_{0, 1, first, count} {}

  const TileScratch& scratch() const { return scratch_; }
  int64_t first() const { return tile_.column; }
  int64_t count() const { return tile_.columns; }

  // One or two draws for each element, and more to fill the last group.
  const uint64_t* draws(const Generator& generator, int64_t each = 1) const;

  template <class T>
  const T* read(const Rows& rows, Area area = kFirstArea) const {
    return rows.read<T>(scratch_, tile_, area);
  }

  template <class T>
  T* results() const {
    return scratch_.area<T>(kResultArea);
  }
  void write_results(const Rows& rows) const { rows.write(scratch_, tile_, results<std::byte>()); }

 private:
  const TileScratch& scratch_;
  Tile tile_;
};

// Visits the stretches of `count` elements, in any order. `nanoseconds` is for one element.
Work map_stretches(int64_t count, double nanoseconds, std::function<void(const Stretch&)> visit);

// Fails the task at the first element outside [least, most]. `rule` completes "must be".
Work check_elements(const Operand& operand, double least, double most, const char* rule);

void require_probability(const char* name, double value);

}  // namespace foothill
