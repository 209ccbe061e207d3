#include "loops/matrix/float_product.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>
#include <numeric>
#include <vector>

#include "base/arithmetic.h"
#include "base/overflow_watch.h"
#include "base/parallel.h"
#include "base/spin_lock.h"
#include "kernels/block_product.h"
#include "kernels/rounded_sums.h"
#include "loops/rows/rows.h"

namespace foothill {
namespace {

constexpr double kNanosecondsPerByteRead = 0.03;
constexpr double kNanosecondsPerMatrix = 100;

template <class Matrix>
Matrix matrix_of(const Operand& operand) {
  const auto stride = [&](int axis) { return stride_of(operand, axis); };
  const int columns = operand.rank - 1;
  Matrix matrix{nullptr, operand.dtype, stride(columns - 1), stride(columns)};
  // A vector's other stride is free, and 1 is what kernels are fast with.
  if (operand.dims[columns] == 1 && matrix.row_stride != 1) matrix.column_stride = 1;
  if (operand.dims[columns - 1] == 1 && matrix.column_stride != 1) matrix.row_stride = 1;
  return matrix;
}

// Matrices that share their right factor are one taller matrix, if their rows are evenly spaced.
void join_batches(ProductOperands& all) {
  const int rows = all.out.rank - 2;
  const std::array joined{&all.left, &all.out, all.addend ? &*all.addend : nullptr};
  for (int axis = rows - 1; axis >= 0 && stride_of(all.right, axis) == 0; --axis) {
    if (all.out.dims[axis] == 1) continue;
    const int64_t height = all.out.dims[rows];
    const auto is_even = [&](const Operand* each) {
      return each == nullptr || height == 1 || each->strides[axis] == each->strides[rows] * height;
    };
    if (!std::ranges::all_of(joined, is_even)) return;
    for (Operand* each : joined) {
      if (each == nullptr) continue;
      if (height == 1) each->strides[rows] = each->strides[axis];
      each->dims[rows] *= std::exchange(each->dims[axis], 1);
    }
    all.right.dims[axis] = 1;
  }
}

std::byte* matrix_start(const Task& task, const Operand& operand, int64_t batch) {
  int64_t offset = operand.offset;
  for (int axis = operand.rank - 3; batch > 0; batch /= operand.dims[axis--]) {
    offset += batch % operand.dims[axis] * operand.strides[axis];
  }
  return task.data(operand.slot) + offset * bytes_of(operand.dtype);
}

// How each matrix of the result is cut into pieces. No sum depends on it.
struct PieceGrid {
  int64_t height;
  int64_t width;
  int64_t down = 1;
  int64_t across = 1;
};

// Tall pieces repeat less packing of the right factor, and wide ones less reading of the left.
// Threads that write side by side also take cache lines from each other, as their prefetchers
// overshoot.
PieceGrid grid_for(const MatrixProduct& shape, const ProductMethod& method, int64_t pieces) {
  constexpr int64_t kRowsWorthAPacking = 16;
  constexpr int64_t kColumnsWorthAReading = 8;
  constexpr int64_t kColumnsWorthANeighbour = 32;
  constexpr int64_t kColumnStep = 16;
  PieceGrid best{shape.rows, shape.columns};
  const int64_t most_down = ProductMethod::has_few_rows(shape) ? 1 : pieces;
  double least = HUGE_VAL;
  for (int64_t down = 1; pieces > 1 && down <= most_down; ++down) {
    const int64_t height = round_up(ceil_div(shape.rows, down), method.kernels().tile_rows);
    const int64_t width = round_up(ceil_div(shape.columns, pieces / down), kColumnStep);
    const int64_t burden = kColumnsWorthAReading * ceil_div(width, method.block_columns()) +
                           (width < shape.columns ? kColumnsWorthANeighbour : 0);
    const double cost =
        static_cast<double>(height + kRowsWorthAPacking) * static_cast<double>(width + burden);
    if (cost < least) {
      least = cost;
      best = {height, width, ceil_div(shape.rows, height), ceil_div(shape.columns, width)};
    }
  }
  return best;
}

// Into how many pieces to cut each matrix, so that every thread has as much to do.
int64_t pieces_of_each(int64_t matrices, double nanoseconds) {
  constexpr double kNanosecondsPerThread = 3500;
  if (nanoseconds < 2 * kNanosecondsPerThread) return 1;
  const auto threads =
      static_cast<int64_t>(std::min<double>(nanoseconds / kNanosecondsPerThread, thread_count()));
  return matrices >= 8 * threads ? 1 : threads / std::gcd(threads, matrices);
}

class FloatProduct {
 public:
  FloatProduct(const ProductOperands& operands, Work (*careful)(ProductOperands))
      : operands_(operands), careful_(careful) {
    join_batches(operands_);
    const auto& [left, right, out, addend] = operands_;
    shape_ = {out.dims[out.rank - 2],
              out.dims[out.rank - 1],
              left.dims[left.rank - 1],
              matrix_of<InputMatrix>(left),
              matrix_of<InputMatrix>(right),
              matrix_of<OutputMatrix>(out),
              addend ? matrix_of<InputMatrix>(*addend) : InputMatrix{}};
    batches_ = out.count() / (shape_.rows * shape_.columns);
    is_transposed_ = ProductMethod::prefers_transpose(shape_);
    if (is_transposed_) shape_ = shape_.transposed();
    if (left.dtype == ACL_BF16 && right.dtype == ACL_BF16 && !ProductMethod::has_few_rows(shape_)) {
      bf16_kernels_ = bf16_tile_kernels();
    }
    slice_depth_ = depth_of_slices();
    slices_ = ceil_div(shape_.depth, slice_depth_);
  }

  double nanoseconds() const {
    const auto rows = static_cast<double>(shape_.rows);
    const auto columns = static_cast<double>(shape_.columns);
    const auto depth = static_cast<double>(shape_.depth);
    const double bytes = rows * depth * static_cast<double>(shape_.left.element_bytes()) +
                         depth * columns * static_cast<double>(shape_.right.element_bytes()) +
                         rows * columns * static_cast<double>(shape_.out.element_bytes());
    const TileKernels& kernels = bf16_kernels_ != nullptr ? *bf16_kernels_ : float_tile_kernels();
    return static_cast<double>(batches_) *
           (kNanosecondsPerMatrix + bytes * kNanosecondsPerByteRead +
            rows * columns * depth * kernels.nanoseconds_per_product);
  }

  // Whether to start again is decided for the whole, so that it does not depend on the threads.
  void operator()(const Task& task) const {
    Findings findings =
        multiply(task, bf16_kernels_ != nullptr ? *bf16_kernels_ : float_tile_kernels());
    if (bf16_kernels_ != nullptr &&
        !suits_bf16_instructions(findings.ranges.left, findings.ranges.right, shape_.depth)) {
      findings = multiply(task, float_tile_kernels());
    }
    if (findings.has_overflowed) careful_(operands_).run(task);
  }

 private:
  struct Findings {
    FactorRanges ranges;
    bool has_overflowed = false;
  };

  // A deep product with a small result has work for many threads only if its sums are cut. The cuts
  // follow from the shape alone.
  int64_t depth_of_slices() const {
    constexpr int64_t kSide = 96;
    const int64_t pieces =
        batches_ * ceil_div(shape_.rows, kSide) * ceil_div(shape_.columns, kSide);
    // One thread adds the slices up, so a larger result needs deeper ones.
    const int64_t slices = std::max(std::min(16 / pieces, shape_.depth / 1024),
                                    std::min(64 / pieces, shape_.depth / 8192));
    if (slices < 2) return shape_.depth;
    return round_up<int64_t>(
        ceil_div(shape_.depth, static_cast<int64_t>(std::bit_floor<uint64_t>(slices))), 64);
  }

  MatrixProduct matrices(const Task& task, int64_t batch) const {
    MatrixProduct product = shape_;
    product.left.data =
        matrix_start(task, is_transposed_ ? operands_.right : operands_.left, batch);
    product.right.data =
        matrix_start(task, is_transposed_ ? operands_.left : operands_.right, batch);
    product.out.data = matrix_start(task, operands_.out, batch);
    if (operands_.addend) product.bias.data = matrix_start(task, *operands_.addend, batch);
    return product;
  }

  int64_t slice_pitch() const { return round_up<int64_t>(shape_.columns, 16); }
  int64_t slice_floats() const { return shape_.rows * slice_pitch(); }

  // Slices are numbered through the batch. If a sum has several, each has its own place in `sums`.
  MatrixProduct slice_of(const Task& task, int64_t slice, float* sums) const {
    if (slices_ == 1) return matrices(task, slice);
    MatrixProduct product = matrices(task, slice / slices_);
    const int64_t k = slice % slices_ * slice_depth_;
    product.depth = std::min(slice_depth_, shape_.depth - k);
    product.left = product.left.from(0, k);
    product.right = product.right.from(k, 0);
    product.out = {reinterpret_cast<std::byte*>(sums + slice * slice_floats()), ACL_FLOAT,
                   slice_pitch(), 1};
    if (k > 0) product.bias = {};
    return product;
  }

  // Returns whether that overflowed.
  bool add_slices(const Task& task, float* sums) const {
    const OverflowWatch watch;
    const int64_t floats = slice_floats();
    for (int64_t batch = 0; batch < batches_; ++batch) {
      float* const total = sums + batch * slices_ * floats;
      for (int64_t slice = 1; slice < slices_; ++slice) {
        std::transform(total, total + floats, total + slice * floats, total, std::plus());
      }
      write_rounded({shape_.rows, shape_.columns, total, slice_pitch()}, matrices(task, batch).out);
    }
    return watch.has_overflowed();
  }

  Findings multiply(const Task& task, const TileKernels& kernels) const {
    const double time = nanoseconds();
    const int64_t slices = batches_ * slices_;
    const ProductMethod method(shape_, kernels);
    const PieceGrid grid = grid_for(shape_, method, pieces_of_each(slices, time));
    const int64_t pieces = slices * grid.down * grid.across;
    std::vector<float> sums(slices_ > 1 ? slices * slice_floats() : 0);

    Findings findings;
    SpinLock lock;
    parallel_for(pieces, time, [&](int64_t begin, int64_t end) {
      const OverflowWatch watch;
      FactorRanges ranges;
      for (int64_t i = begin; i < end; ++i) {
        const MatrixProduct slice = slice_of(task, i / grid.across / grid.down, sums.data());
        const int64_t row = i / grid.across % grid.down * grid.height;
        const int64_t column = i % grid.across * grid.width;
        const int64_t height = std::min(grid.height, shape_.rows - row);
        const int64_t width = std::min(grid.width, shape_.columns - column);
        ranges.include(method.multiply(slice.part(row, height, column, width)));
      }
      if (kernels.dtype == ACL_FLOAT && !watch.has_overflowed()) return;
      const std::lock_guard guard(lock);
      findings.ranges.include(ranges);
      findings.has_overflowed |= watch.has_overflowed();
    });
    if (slices_ > 1) findings.has_overflowed |= add_slices(task, sums.data());
    return findings;
  }

  ProductOperands operands_;
  Work (*careful_)(ProductOperands);
  MatrixProduct shape_{};  // With no data.
  bool is_transposed_;
  const TileKernels* bf16_kernels_ = nullptr;
  int64_t batches_;
  int64_t slice_depth_;
  int64_t slices_;
};

}  // namespace

bool is_float_product(const ProductOperands& operands) {
  const auto suits = [](const Operand& operand) {
    return DTypeSet{ACL_FLOAT, ACL_FLOAT16, ACL_BF16}.contains(operand.dtype) &&
           operand.count() > 0;
  };
  const auto& [left, right, out, addend] = operands;
  return suits(left) && suits(right) && suits(out) &&
         (!addend || (suits(*addend) && addend->slot != out.slot));
}

Work plan_float_product(const ProductOperands& operands, Work (*careful)(ProductOperands)) {
  FloatProduct product(operands, careful);
  return {.nanoseconds = product.nanoseconds(), .run = product};
}

}  // namespace foothill
