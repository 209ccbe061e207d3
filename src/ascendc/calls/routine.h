// The frame of a routine with a tiling struct. It reads whole tensors, computes in double, and
// rounds each result once.
#pragma once

#include <span>

#include "ascendc/calls/lanes.h"
#include "ascendc/language/tiled_routines.h"

namespace foothill::ascendc {

// A number that is garbage if any that it was computed from is.
struct Traced {
  Traced(double number = 0, std::optional<OriginId> origin = {}) : value(number), garbage(origin) {}

  Traced with(double number, const Traced& other = {}) const {
    return {number, garbage ? garbage : other.garbage};
  }

  double value;
  std::optional<OriginId> garbage;
};

inline Traced operator+(const Traced& a, const Traced& b) { return a.with(a.value + b.value, b); }
inline Traced operator-(const Traced& a, const Traced& b) { return a.with(a.value - b.value, b); }
inline Traced operator*(const Traced& a, const Traced& b) { return a.with(a.value * b.value, b); }
inline Traced operator/(const Traced& a, const Traced& b) { return a.with(a.value / b.value, b); }

template <class Term>
Traced sum_over(int64_t count, const Term& term) {
  Traced sum;
  for (int64_t i = 0; i < count; ++i) sum = sum + term(i);
  return sum;
}

// The core owns every span that this gives, until its next routine.
class Routine {
 public:
  // `element` is held to the types of the running call's row.
  Routine(Core& core, Element element);

  void require(bool condition, Describe complaint) const {
    if (!condition) core_.stop(Check::kBadArgument, complaint);
  }
  // The product of sizes from the author, which must not be negative or far beyond any buffer.
  int64_t count_of(std::initializer_list<int64_t> sizes) const;
  // For a shape that only the tiling gives.
  void require_filled(int64_t count) const;
  // Returns the matrix's elements, with their padding. Its rows must be whole blocks apart.
  int64_t check_rows(const kernel::PaddedRows& shape) const;
  void require_whole_blocks(const char* what, int64_t elements) const;

  // Empty if the operand is. A scalar stands for `count` of itself.
  std::span<Value> read_bits(const char* name, const Operand& operand, int64_t count);
  std::span<Traced> read(const char* name, const Operand& operand, int64_t count);
  std::span<Value> room_for_bits(int64_t count);
  std::span<Traced> room_for(int64_t count);

  // Comes after the reads and before the writes, and leaves garbage in what the tiling planned.
  void use(const kernel::Scratch& scratch);
  // A source may be the destination, but must not overlap it otherwise.
  void check_overlap(const Operand& dst, const char* name, const Operand& source, int64_t count);
  // Marks as garbage the elements after the columns that count, which keep their values.
  void mark_padding(std::span<Traced> matrix, const kernel::PaddedRows& shape);
  Value padding();

  // Each does nothing if the operand is empty.
  void write_bits(const char* name, const Operand& operand, std::span<const Value> values);
  // Each number fills `copies` elements.
  void write(const char* name, const Operand& operand, std::span<const Traced> numbers,
             int64_t copies = 1);

 private:
  struct Rooms {
    std::deque<std::vector<Value>> bits;
    std::deque<std::vector<Traced>> numbers;
  };

  Core& core_;
  Element element_;
  Rooms& rooms_;
};

}  // namespace foothill::ascendc
