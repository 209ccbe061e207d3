#include "base/view.h"

#include <algorithm>
#include <cstdlib>

#include "base/text.h"

namespace foothill {
namespace {

struct Axis {
  int64_t length;
  int64_t step;
};

// The places of a view's elements, whatever their order: the axes that move, made to run upward
// from `lowest` and sorted by step.
struct Lattice {
  std::array<Axis, kMaxRank> axes{};
  int rank = 0;
  int64_t lowest;

  explicit Lattice(const View& view) : lowest(view.offset) {
    for (int i = 0; i < view.rank; ++i) {
      if (view.dims[i] <= 1) continue;
      const Axis axis{view.dims[i], std::abs(view.strides[i])};
      if (view.strides[i] < 0) lowest -= axis.step * (axis.length - 1);
      int place = rank++;
      for (; place > 0 && axes[place - 1].step > axis.step; --place) axes[place] = axes[place - 1];
      axes[place] = axis;
    }
  }
};

ByteRange bytes_of_elements(int64_t first, int64_t end, int bits) {
  return {(first * bits) >> 3, (end * bits + 7) >> 3};
}

bool is_empty(const View& view) {
  return std::find(view.shape().begin(), view.shape().end(), 0) != view.shape().end();
}

}  // namespace

std::optional<ByteRange> View::extent() const {
  if (is_empty(*this)) return ByteRange{};
  // Far beyond any memory, and small enough that counting in bits cannot overflow.
  constexpr int64_t kLimit = int64_t{1} << 54;
  int64_t elements = 1;
  int64_t lowest = offset;
  int64_t highest = offset;
  for (int i = 0; i < rank; ++i) {
    int64_t reach = 0;
    if (__builtin_mul_overflow(elements, dims[i], &elements) ||
        __builtin_mul_overflow(dims[i] - 1, strides[i], &reach)) {
      return std::nullopt;
    }
    int64_t& side = reach < 0 ? lowest : highest;
    if (__builtin_add_overflow(side, reach, &side)) return std::nullopt;
  }
  if (elements > kLimit || lowest < -kLimit || highest > kLimit) return std::nullopt;
  return bytes_of_elements(lowest, highest + 1, bits_of(dtype));
}

int64_t View::count() const {
  uint64_t elements = 1;  // Unsigned, as the other axes of an empty view may be of any size.
  for (int i = 0; i < rank; ++i) elements *= static_cast<uint64_t>(dims[i]);
  return static_cast<int64_t>(elements);
}

bool View::is_contiguous() const {
  if (is_empty(*this)) return true;
  int64_t expected = 1;
  for (int i = rank - 1; i >= 0; --i) {
    if (dims[i] > 1 && strides[i] != expected) return false;
    expected *= dims[i];
  }
  return true;
}

bool View::may_overlap_itself() const {
  if (is_contiguous()) return false;
  const Lattice lattice(*this);
  int64_t reach = 0;
  for (int i = 0; i < lattice.rank; ++i) {
    if (lattice.axes[i].step <= reach) return true;
    reach += lattice.axes[i].step * (lattice.axes[i].length - 1);
  }
  return false;
}

bool View::has_layout_of(const View& other) const {
  if (rank != other.rank || bits_of(dtype) != bits_of(other.dtype)) return false;
  for (int i = 0; i < rank; ++i) {
    if (dims[i] != other.dims[i] || (dims[i] > 1 && strides[i] != other.strides[i])) return false;
  }
  // The caller compares addresses in bytes, which leaves the place within a byte.
  return (offset - other.offset) * bits_of(dtype) % 8 == 0;
}

void View::for_each_run(FunctionRef<void(ByteRange)> visit) const {
  if (is_empty(*this)) return;
  const Lattice lattice(*this);
  int64_t run = 1;
  int outer = 0;
  for (; outer < lattice.rank && lattice.axes[outer].step <= run; ++outer) {
    run += lattice.axes[outer].step * (lattice.axes[outer].length - 1);
  }
  int64_t runs = 1;
  for (int i = outer; i < lattice.rank; ++i) runs *= lattice.axes[i].length;
  for (int64_t index = 0; index < runs; ++index) {
    int64_t first = lattice.lowest;
    int64_t rest = index;
    for (int i = outer; i < lattice.rank; ++i) {
      first += rest % lattice.axes[i].length * lattice.axes[i].step;
      rest /= lattice.axes[i].length;
    }
    visit(bytes_of_elements(first, first + run, bits_of(dtype)));
  }
}

std::string View::describe() const {
  return text("{} {} with strides {} and offset {}", name_of(dtype), list_text(shape()),
              list_text({strides.data(), shape().size()}), offset);
}

}  // namespace foothill
