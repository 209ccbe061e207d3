// The mean of each window, and its gradient.
#include <algorithm>
#include <limits>

#include "kernels/all_finite.h"
#include "kernels/float_planes.h"
#include "loops/elementwise/copy.h"
#include "loops/matrix/product.h"
#include "loops/reduce/sums.h"
#include "opbase/steps.h"
#include "ops/arithmetic/plans.h"
#include "ops/window/plans.h"
#include "ops/window/pooling_bands.h"

namespace foothill {
namespace {

struct Divisors {
  bool counts_padding = false;
  int64_t given = 0;  // Unless it is 0, it stands for every window's size.

  // How many places of a window count, along one axis.
  int64_t places(const PoolingAxis& along, int64_t position, Places inside) const {
    if (!counts_padding) return inside.end - inside.first;
    const int64_t first = position * along.stride - along.padding;
    return std::min(along.kernel, along.input + along.padding - first);
  }

  // One for each window of a plane.
  std::vector<float> of_plane(const PoolingShape& shape) const {
    std::vector<float> divisors{given != 0 ? static_cast<float>(given) : 1.0F};
    for (int axis = 2; axis >= 0; --axis) {
      const PoolingAxis& along = shape.along[axis];
      const int64_t inner = std::ssize(divisors);
      divisors.resize(inner * along.output);
      for (int64_t i = along.output - 1; i >= 0; --i) {
        const auto factor = static_cast<float>(given != 0 ? 1 : places(along, i, along.window(i)));
        for (int64_t j = 0; j < inner; ++j) divisors[i * inner + j] = divisors[j] * factor;
      }
    }
    return divisors;
  }

  // A function from a position along the width to the divisor there.
  template <class Sum>
  auto along_row(const Pooling& pooling, const PoolingScratch& scratch, int64_t z,
                 int64_t y) const {
    const auto lines = static_cast<Sum>(places(pooling.depth, z, pooling.depth.window(z))) *
                       static_cast<Sum>(places(pooling.down, y, pooling.down.window(y)));
    return [*this, lines, across = pooling.across, windows = scratch.windows.data()](int64_t x) {
      return given != 0 ? static_cast<Sum>(given)
                        : lines * static_cast<Sum>(places(across, x, windows[x]));
    };
  }
};

// A window's lines are added first, and then its columns.
struct Means {
  static constexpr Rows Pooling::*kResult = &Pooling::pooled;
  Divisors divisors;

  template <class T, class Sum>
  const T* row_of(const Pooling& pooling, const PoolingScratch& scratch, int64_t row) const {
    const LinePlace at = pooling.place_of_pooled(row);
    const Sum* columns =
        pooling.merge_lines<T>(scratch, at, Sum{0}, [](Sum sum, Sum value) { return sum + value; });
    const auto divisor = divisors.along_row<Sum>(pooling, scratch, at.z, at.y);
    T* means = scratch.area<T>(2);
    for (int64_t x = 0; x < std::ssize(scratch.windows); ++x) {
      const auto [first, end] = scratch.windows[x];
      Sum sum = 0;
      for (int64_t place = first; place < end; ++place) sum += columns[place];
      means[x] = static_cast<T>(sum / divisor(x));
    }
    return means;
  }
};

// A line of the image collects from the pooled rows whose windows cover it.
struct GradientOfMeans {
  static constexpr Rows Pooling::*kResult = &Pooling::image;
  Divisors divisors;

  template <class T, class Sum>
  const T* row_of(const Pooling& pooling, const PoolingScratch& scratch, int64_t row) const {
    const LinePlace at = pooling.place_in_image(row);
    const Places layers = pooling.depth.windows_over(at.z);
    const Places lines = pooling.down.windows_over(at.y);
    const int64_t windows = pooling.across.output;
    Sum* shares = scratch.area<Sum>(1);
    std::fill_n(shares, windows, 0);
    for (int64_t z = layers.first; z < layers.end; ++z) {
      for (int64_t y = lines.first; y < lines.end; ++y) {
        const int64_t source = (at.plane * pooling.depth.output + z) * pooling.down.output + y;
        const T* gradients = pooling.pooled.read<T>(scratch, {source, 1, 0, windows}, 0);
        const auto divisor = divisors.along_row<Sum>(pooling, scratch, z, y);
        for (int64_t x = 0; x < windows; ++x) shares[x] += gradients[x] / divisor(x);
      }
    }
    Sum* sums = scratch.area<Sum>(2);
    std::fill_n(sums, pooling.across.input, 0);
    for (int64_t x = 0; x < windows; ++x) {
      const auto [first, end] = scratch.windows[x];
      for (int64_t place = first; place < end; ++place) sums[place] += shares[x];
    }
    T* results = scratch.area<T>(3);
    std::transform(sums, sums + pooling.across.input, results,
                   [](Sum sum) { return static_cast<T>(sum); });
    return results;
  }
};

// A sum may overflow although the result fits. So a row with a result that is not finite is summed
// again, in a type with a wider range.
template <class T, class Wider, class Rule>
RowRule rule_for_floats(Rule rule) {
  static_assert(std::numeric_limits<Wider>::max_exponent >
                std::numeric_limits<T>::max_exponent + 64);
  return [=](const Pooling& pooling, const PoolingScratch& scratch, int64_t row) {
    const T* results = rule.template row_of<T, T>(pooling, scratch, row);
    return all_finite(results, (pooling.*Rule::kResult).columns().count())
               ? results
               : rule.template row_of<T, Wider>(pooling, scratch, row);
  };
}

template <class Rule>
RowRule rule_for(aclDataType computes_in, Rule rule) {
  if (computes_in == ACL_FLOAT) return rule_for_floats<float, double>(rule);
  if (computes_in == ACL_DOUBLE) return rule_for_floats<double, long double>(rule);
  return [=](const Pooling& pooling, const PoolingScratch& scratch, int64_t row) {
    return rule.template row_of<int64_t, __int128_t>(pooling, scratch, row);
  };
}

BandRule means_of_band(std::vector<float> divisors) {
  return [divisors = std::move(divisors), kernels = pooling_kernels()](const PoolingBand& band) {
    kernels.sum(band.lanes, divisors.data() + band.results.row);
  };
}

// A place collects the shares of the windows that cover it.
BandRule gradient_of_band(std::vector<float> divisors) {
  return [divisors = std::move(divisors), kernels = pooling_kernels()](const PoolingBand& band) {
    auto* shares = band.scratch.area<float>(PoolingBand::kFreeArea);
    std::fill_n(shares + band.source.size(), kPooledLanes, 0.0F);
    kernels.divide_rows(static_cast<const float*>(band.lanes.source), band.source.rows,
                        band.source.columns, divisors.data() + band.source.row, shares);
    PooledLanes lanes = band.lanes;
    lanes.source = shares;
    kernels.sum(lanes, nullptr);
  };
}

bool is_mean_of_planes(const PoolingShape& shape, Divisors divisors) {
  return divisors.given == 0 && std::ranges::all_of(shape.along, [](const PoolingAxis& along) {
           return along.output == 1 &&
                  (along.is_adaptive || (along.kernel == along.input && along.padding == 0));
         });
}

// The gradient of such means.
Work spread_over_planes(const PoolingShape& shape, const Operand& grad_output, const Operand& out) {
  Steps steps;
  const Operand floats = steps.temporary(grad_output.shape(), ACL_FLOAT);
  Operand shares = steps.temporary(grad_output.shape(), out.dtype);
  double size = 1;
  for (const PoolingAxis& along : shape.along) size *= static_cast<double>(along.input);
  steps.add(plan_copy(grad_output, floats));
  steps.add(plan_div(floats, scalar_of(size), shares));
  for (int axis = out.rank - shape.axes; axis < out.rank; ++axis) {
    shares.dims[axis] = out.dims[axis];
    shares.strides[axis] = 0;
  }
  steps.add(plan_copy(shares, out));
  return steps.finish();
}

Work average(const PoolingShape& shape, Divisors divisors, const Operand& self, Output result) {
  const Operand& out = pooled_output(shape, result, self.dtype);
  const Pooling pooling(shape, self, out);
  if (is_mean_of_planes(shape, divisors) && has_float_plane_copies(self.dtype)) {
    return mean_along(self, ((1U << shape.axes) - 1) << (self.rank - shape.axes), out);
  }
  return for_each_band(
      shape, {self, out, false}, [=] { return means_of_band(divisors.of_plane(shape)); },
      for_each_row(pooling, Means::kResult, rule_for(pooling.computes_in, Means{divisors})));
}

Work average_backward(const PoolingShape& shape, Divisors divisors, const Operand& grad_output,
                      const Operand& self, Output grad_input) {
  require_pooled(shape, grad_output);
  const Operand& out = grad_input.like(self, grad_output.dtype);
  const Pooling pooling(shape, out, grad_output);
  if (is_mean_of_planes(shape, divisors) && pooling.computes_in == ACL_FLOAT) {
    return spread_over_planes(shape, grad_output, out);
  }
  return for_each_band(
      shape, {grad_output, out, true}, [=] { return gradient_of_band(divisors.of_plane(shape)); },
      for_each_row(pooling, GradientOfMeans::kResult,
                   rule_for(pooling.computes_in, GradientOfMeans{divisors})));
}

PoolingShape averaged_windows(const Operand& self, int axes, const IntArray& kernel_size,
                              const IntArray& stride, const IntArray& padding, bool ceil_mode) {
  return sliding_windows(
      self, axes, {kernel_size, {"stride", stride}, {"padding", padding}, {"", {}}, ceil_mode});
}

Work adaptive_average_backward(int axes, const Operand& grad_output, const Operand& self,
                               Output grad_input) {
  return average_backward(adaptive_windows_of_gradient(self, axes, grad_output), {}, grad_output,
                          self, grad_input);
}

}  // namespace

Work plan_avg_pool2d(const Operand& self, const IntArray& kernel_size, const IntArray& strides,
                     const IntArray& paddings, bool ceil_mode, bool count_include_pad,
                     int64_t divisor_override, int8_t cube_math_type, Output out) {
  check_cube_math_type(cube_math_type);
  const PoolingShape shape = sliding_windows(
      self, 2, {kernel_size, {"strides", strides}, {"paddings", paddings}, {"", {}}, ceil_mode});
  return average(shape, {count_include_pad, divisor_override}, self, out);
}

Work plan_avg_pool2d_backward(const Operand& grad_output, const Operand& self,
                              const IntArray& kernel_size, const IntArray& stride,
                              const IntArray& padding, bool ceil_mode, bool count_include_pad,
                              int64_t divisor_override, int8_t cube_math_type, Output grad_input) {
  check_cube_math_type(cube_math_type);
  return average_backward(averaged_windows(self, 2, kernel_size, stride, padding, ceil_mode),
                          {count_include_pad, divisor_override}, grad_output, self, grad_input);
}

Work plan_avg_pool3d(const Operand& self, const IntArray& kernel_size, const IntArray& stride,
                     const IntArray& padding, bool ceil_mode, bool count_include_pad,
                     int64_t divisor_override, Output out) {
  return average(averaged_windows(self, 3, kernel_size, stride, padding, ceil_mode),
                 {count_include_pad, divisor_override}, self, out);
}

Work plan_avg_pool3d_backward(const Operand& grad_output, const Operand& self,
                              const IntArray& kernel_size, const IntArray& stride,
                              const IntArray& padding, bool ceil_mode, bool count_include_pad,
                              int64_t divisor_override, Output grad_input) {
  return average_backward(averaged_windows(self, 3, kernel_size, stride, padding, ceil_mode),
                          {count_include_pad, divisor_override}, grad_output, self, grad_input);
}

Work plan_adaptive_avg_pool2d(const Operand& self, const IntArray& output_size, Output out) {
  return average(adaptive_windows(self, 2, output_size), {}, self, out);
}

Work plan_adaptive_avg_pool2d_backward(const Operand& grad_output, const Operand& self,
                                       Output grad_input) {
  return adaptive_average_backward(2, grad_output, self, grad_input);
}

Work plan_adaptive_avg_pool3d(const Operand& self, const IntArray& output_size, Output out) {
  return average(adaptive_windows(self, 3, output_size), {}, self, out);
}

Work plan_adaptive_avg_pool3d_backward(const Operand& grad_output, const Operand& self,
                                       Output grad_input) {
  return adaptive_average_backward(3, grad_output, self, grad_input);
}

}  // namespace foothill
