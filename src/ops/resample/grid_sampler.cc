// Samples images or volumes at the points of a grid. All tensors are first copied so that their
// channels lie side by side, since a point has the same taps in every channel.
#include <algorithm>
#include <numeric>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "loops/axes.h"
#include "loops/elementwise/copy.h"
#include "loops/elementwise/fill.h"
#include "loops/float_or_double.h"
#include "opbase/steps.h"
#include "ops/resample/grid_taps.h"
#include "ops/resample/plans.h"
#include "runtime/task.h"

namespace foothill {
namespace {

constexpr int64_t kChannelsInAShare = 32;
constexpr double kNanosecondsPerPoint = 30;
constexpr double kNanosecondsPerChannel = 1.5;

template <class T>
T* elements_of(const Task& task, const Operand& temporary) {
  return reinterpret_cast<T*>(task.data(temporary.slot));
}

// Its functions take contiguous tensors with their channels last, and results that start as 0.
struct GridSampling {
  GridRules rules;
  int axes;
  int64_t samples;
  int64_t channels;
  int64_t points;                // In one sample.
  std::array<int64_t, 3> sizes;  // Width, height and depth: the order of a point's coordinates.

  double nanoseconds() const {
    return static_cast<double>(samples) * static_cast<double>(points) *
           (kNanosecondsPerPoint + static_cast<double>(channels) * kNanosecondsPerChannel);
  }

  // Calls visit(the offset of a pixel, its weight, the weight's derivative by each coordinate).
  // `point` counts through all samples.
  template <class T, class Visit>
  void for_each_tap(const T* grid, int64_t point, const Visit& visit) const {
    const auto along = [&](int axis) {
      return axis < axes ? GridTaps<T>(rules, sizes[axis], grid[point * axes + axis])
                         : GridTaps<T>();
    };
    const GridTaps<T> across = along(0);
    const GridTaps<T> down = along(1);
    const int64_t first_slice = point / points * sizes[2];
    for (const auto& z : along(2)) {
      for (const auto& y : down) {
        const int64_t line = (first_slice + z.place) * sizes[1] + y.place;
        for (const auto& x : across) {
          visit((line * sizes[0] + x.place) * channels, x.weight * y.weight * z.weight,
                std::array{x.slope * y.weight * z.weight, x.weight * y.slope * z.weight,
                           x.weight * y.weight * z.slope});
        }
      }
    }
  }

  template <class T>
  void sample(const T* image, const T* grid, T* out) const {
    parallel_for(samples * points, nanoseconds(), [&](int64_t begin, int64_t end) {
      for (int64_t point = begin; point < end; ++point) {
        T* sums = out + point * channels;
        for_each_tap(grid, point, [&](int64_t pixel, T weight, const auto& /*slopes*/) {
          for (int64_t i = 0; i < channels; ++i) sums[i] += weight * image[pixel + i];
        });
      }
    });
  }

  // One thread takes all points of a sample, in order, for its share of the channels.
  template <class T>
  void spread(const T* gradient, const T* grid, T* image) const {
    const int64_t shares = ceil_div(channels, kChannelsInAShare);
    parallel_for(samples * shares, nanoseconds(), [&](int64_t begin, int64_t end) {
      for (int64_t taken = 0; begin < end; begin += taken) {
        taken = std::min(end - begin, shares - begin % shares);
        const int64_t first = begin % shares * kChannelsInAShare;
        const int64_t last = std::min(first + taken * kChannelsInAShare, channels);
        for (int64_t point = begin / shares * points, left = points; left > 0; ++point, --left) {
          const T* terms = gradient + point * channels;
          for_each_tap(grid, point, [&](int64_t pixel, T weight, const auto& /*slopes*/) {
            for (int64_t i = first; i < last; ++i) image[pixel + i] += weight * terms[i];
          });
        }
      }
    });
  }

  template <class T>
  void differentiate(const T* gradient, const T* image, const T* grid, T* out) const {
    parallel_for(samples * points, nanoseconds(), [&](int64_t begin, int64_t end) {
      for (int64_t point = begin; point < end; ++point) {
        const T* terms = gradient + point * channels;
        std::array<T, 3> sums{};
        for_each_tap(grid, point, [&](int64_t pixel, T /*weight*/, const std::array<T, 3>& slopes) {
          const T dot = std::inner_product(terms, terms + channels, image + pixel, T{0});
          for (int axis = 0; axis < 3; ++axis) sums[axis] += slopes[axis] * dot;
        });
        std::copy_n(sums.begin(), axes, out + point * axes);
      }
    });
  }
};

GridSampling checked_sampling(int axes, const Operand& input, const Operand& grid,
                              int64_t interpolation_mode, int64_t padding_mode,
                              bool align_corners) {
  if (interpolation_mode < 0 || interpolation_mode > (axes == 2 ? 2 : 1)) {
    refuse("interpolationMode is {}, but must be 0 (linear){}", interpolation_mode,
           axes == 2 ? ", 1 (nearest) or 2 (cubic)" : " or 1 (nearest)");
  }
  if (padding_mode < 0 || padding_mode > 2) {
    refuse("paddingMode is {}, but must be 0 (zeros), 1 (border) or 2 (reflection)", padding_mode);
  }
  if (input.rank != axes + 2 || std::ranges::min(input.shape().last(axes)) < 1) {
    refuse("input has shape {}, but it must be N, C and {} more of at least 1",
           list_text(input.shape()), axes);
  }
  if (grid.rank != input.rank || grid.dims[0] != input.dims[0] || grid.shape().back() != axes) {
    refuse("grid has shape {}, but it must be {} for the samples of input, {} more sizes, and {}",
           list_text(grid.shape()), input.dims[0], axes, axes);
  }
  GridSampling sampling{{static_cast<GridFilter>(interpolation_mode),
                         static_cast<GridPadding>(padding_mode), align_corners},
                        axes,
                        input.dims[0],
                        input.dims[1],
                        grid.count() == 0 ? 0 : grid.count() / grid.dims[0] / axes,
                        {1, 1, 1}};
  std::ranges::reverse_copy(input.shape().last(axes), sampling.sizes.begin());
  return sampling;
}

constexpr const char* kSampledShape = "with N and C from input and the rest from grid";

IntArray sampled_shape(const Operand& input, const Operand& grid) {
  IntArray shape{input.dims[0], input.dims[1]};
  shape.insert(shape.end(), grid.shape().begin() + 1, grid.shape().end() - 1);
  return shape;
}

Operand with_channels_last(Operand images) {
  std::rotate(&images.dims[1], &images.dims[2], &images.dims[images.rank]);
  std::rotate(&images.strides[1], &images.strides[2], &images.strides[images.rank]);
  return images;
}

// Steps over contiguous temporaries of one type.
class StagedSteps {
 public:
  explicit StagedSteps(aclDataType dtype) : dtype_(dtype) {}

  Operand copy_of(const Operand& operand) {
    const Operand copy = steps_.temporary(operand.shape(), dtype_);
    steps_.add(plan_copy(operand, copy));
    return copy;
  }

  // Calls compute(the task, zeroed room for the elements of `out`), and then copies those there.
  template <class Compute>
  void write(const Operand& out, double nanoseconds, Compute compute) {
    if (out.count() == 0) return;
    const Operand room = steps_.temporary(out.shape(), dtype_);
    steps_.add(fill_with(room, scalar_of(0)));
    steps_.add({.nanoseconds = nanoseconds, .run = [=](const Task& task) {
                  if (room.dtype == ACL_DOUBLE)
                    return compute(task, elements_of<double>(task, room));
                  compute(task, elements_of<float>(task, room));
                }});
    steps_.add(plan_copy(room, out));
    steps_.release(room);
  }

  Work finish() { return steps_.finish(); }

 private:
  aclDataType dtype_;
  Steps steps_;
};

Work sample_grid(const GridSampling& sampling, const Operand& input, const Operand& grid,
                 Output result) {
  const Operand& out = result.with_shape(sampled_shape(input, grid), input.dtype, kSampledShape);
  StagedSteps steps(float_or_double({&input, &grid, &out}));
  const Operand image = steps.copy_of(with_channels_last(input));
  const Operand points = steps.copy_of(grid);
  steps.write(with_channels_last(out), sampling.nanoseconds(),
              [=]<class T>(const Task& task, T* room) {
                sampling.sample(elements_of<T>(task, image), elements_of<T>(task, points), room);
              });
  return steps.finish();
}

const Operand* masked_gradient(bool is_wanted, Output gradient, const char* name,
                               const Operand& of) {
  if (!is_wanted) return nullptr;
  if (!gradient) fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null, but outputMask asks for it", name);
  return &gradient.like(of);
}

Work sample_grid_backward(const GridSampling& sampling, const Operand& grad_output,
                          const Operand& input, const Operand& grid, const BoolArray& output_mask,
                          Output input_grad, Output grid_grad) {
  if (output_mask.size() != 2)
    refuse("outputMask has {} entries, but must have 2", output_mask.size());
  require_shape(grad_output, sampled_shape(input, grid), kSampledShape);
  const Operand* of_input = masked_gradient(output_mask[0], input_grad, "inputGrad", input);
  const Operand* of_grid = masked_gradient(output_mask[1], grid_grad, "gridGrad", grid);
  StagedSteps steps(float_or_double({&grad_output, &input, &grid, of_input, of_grid}));
  const Operand gradient = steps.copy_of(with_channels_last(grad_output));
  const Operand points = steps.copy_of(grid);
  if (of_input != nullptr) {
    steps.write(with_channels_last(*of_input), sampling.nanoseconds(),
                [=]<class T>(const Task& task, T* room) {
                  sampling.spread(elements_of<T>(task, gradient), elements_of<T>(task, points),
                                  room);
                });
  }
  if (of_grid != nullptr) {
    const Operand image = steps.copy_of(with_channels_last(input));
    steps.write(*of_grid, sampling.nanoseconds(), [=]<class T>(const Task& task, T* room) {
      sampling.differentiate(elements_of<T>(task, gradient), elements_of<T>(task, image),
                             elements_of<T>(task, points), room);
    });
  }
  return steps.finish();
}

}  // namespace

Work plan_grid_sampler2_d(const Operand& input, const Operand& grid, int64_t interpolation_mode,
                          int64_t padding_mode, bool align_corners, Output out) {
  return sample_grid(
      checked_sampling(2, input, grid, interpolation_mode, padding_mode, align_corners), input,
      grid, out);
}

Work plan_grid_sampler2_d_backward(const Operand& grad_output, const Operand& input,
                                   const Operand& grid, int64_t interpolation_mode,
                                   int64_t padding_mode, bool align_corners,
                                   const BoolArray& output_mask, Output input_grad,
                                   Output grid_grad) {
  return sample_grid_backward(
      checked_sampling(2, input, grid, interpolation_mode, padding_mode, align_corners),
      grad_output, input, grid, output_mask, input_grad, grid_grad);
}

Work plan_grid_sampler3_d(const Operand& input, const Operand& grid, int64_t interpolation_mode,
                          int64_t padding_mode, bool align_corners, Output out) {
  return sample_grid(
      checked_sampling(3, input, grid, interpolation_mode, padding_mode, align_corners), input,
      grid, out);
}

Work plan_grid_sampler3_d_backward(const Operand& grad_output, const Operand& input,
                                   const Operand& grid, int64_t interpolation_mode,
                                   int64_t padding_mode, bool align_corners,
                                   const BoolArray& output_mask, Output input_grad,
                                   Output grid_grad) {
  return sample_grid_backward(
      checked_sampling(3, input, grid, interpolation_mode, padding_mode, align_corners),
      grad_output, input, grid, output_mask, input_grad, grid_grad);
}

}  // namespace foothill
