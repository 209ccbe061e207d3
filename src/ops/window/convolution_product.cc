#include "ops/window/convolution_product.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "loops/matrix/product.h"
#include "opbase/steps.h"

namespace foothill {
namespace {

// Gathering a phase's taps from the weight is slower than reading all taps. With this many outputs
// in a channel of the batch or fewer, that costs more than the phases save.
constexpr int64_t kFewOutputs = 128;
// With this many phases or more, threads share the phases and not each phase's product.
constexpr int64_t kManyPhases = 32;

class WindowFactor final : public Factor {
 public:
  WindowFactor(const Windows& windows, int64_t depth) : windows_(windows), depth_(depth) {}

  const void* read(const TileScratch& scratch, int64_t batch, const Tile& tile) const override {
    return windows_.read(scratch, {batch * depth_ + tile.row, tile.rows, tile.column, tile.columns},
                         kPanelArea);
  }

 private:
  Windows windows_;
  int64_t depth_;
};

// A row for each output channel.
Rows weight_rows(const Convolution& convolution) {
  const Operand& weight = convolution.weight;
  const int64_t groups = convolution.groups;
  Axes rows;
  Axes columns;
  if (convolution.is_transposed) {
    const int64_t inputs = weight.dims[0] / groups;
    rows.add(groups, groups > 1 ? inputs * stride_of(weight, 0) : 0).add(weight, 1);
    columns.add(inputs, stride_of(weight, 0));
  } else {
    rows.add(weight, 0);
    columns.add(weight, 1);
  }
  for (int axis = 2; axis < weight.rank; ++axis) columns.add(weight, axis);
  return {weight, rows, columns, convolution.computes_in};
}

Work multiply_windows(const Convolution& convolution) {
  const Operand& out = convolution.out;
  const aclDataType as = convolution.computes_in;
  const Rows left = weight_rows(convolution);
  const Windows windows(convolution.input, out.rank - 2, convolution.window_axes, as,
                        Windows::Samples::kInColumns, convolution.is_transposed);
  Product product{as, out.dims[1] / convolution.groups, left,
                  std::make_shared<WindowFactor>(windows, left.columns().count()),
                  Rows::along(out, kAllButChannels, as)};
  if (const std::optional<Operand>& bias = convolution.bias) {
    product.bias = Rows(*bias, Axes::of(*bias), Axes().add(product.out.columns().count(), 0), as);
  }
  return work_of(std::move(product));
}

int64_t phases_along(const WindowAxis& along) { return std::min(along.kernel, along.tap_period()); }

// A phase is a transposed convolution with stride 1. So it never multiplies the zeros that a longer
// stride puts between the inputs. Its padding may be negative.
Convolution phase_of(Convolution convolution, int64_t phase) {
  for (int axis = convolution.out.rank - 1, back = 1; axis >= 2; --axis, ++back) {
    WindowAxis& along = convolution.window_axes.end()[-back];
    const int64_t period = along.tap_period();
    const int64_t first_tap = phase % phases_along(along);
    phase /= phases_along(along);
    const int64_t shift = first_tap * along.dilation - along.padding;
    const int64_t first_output = (shift % along.stride + along.stride) % along.stride;
    const int64_t taps = ceil_div(along.kernel - first_tap, period);
    const int64_t outputs =
        ceil_div(std::max<int64_t>(along.output - first_output, 0), along.stride);
    convolution.weight = narrowed(convolution.weight, axis, first_tap, taps, period);
    convolution.out = narrowed(convolution.out, axis, first_output, outputs, along.stride);
    along = {.input = along.input,
             .kernel = taps,
             .stride = 1,
             .padding = (first_output - shift) / along.stride,
             .dilation = period * along.dilation / along.stride,
             .output = outputs};
  }
  return convolution;
}

// A sum of no terms, which leaves the bias or 0 in every output.
Work write_bias(Convolution convolution) {
  convolution.weight = narrowed(convolution.weight, 2, 0, 0);
  return multiply_windows(convolution);
}

Work multiply_phases(const Convolution& convolution) {
  int64_t phases = 1;
  bool reaches_every_output = true;
  for (const WindowAxis& along : convolution.window_axes) {
    phases *= phases_along(along);
    reaches_every_output = reaches_every_output && phases_along(along) == along.stride;
  }
  // There may be as many phases as taps, so each is planned when its turn comes.
  const auto plan_phase = [=](int64_t phase) {
    return multiply_windows(phase_of(convolution, phase));
  };
  Work work = plan_phase(0);
  if (phases > 1) {
    const double nanoseconds = work.nanoseconds * static_cast<double>(phases);
    const auto share_phases = [=](const Task& task) {
      parallel_for(phases, nanoseconds, [&](int64_t begin, int64_t end) {
        for (int64_t phase = begin; phase < end; ++phase) plan_phase(phase).run(task);
      });
    };
    work = phases < kManyPhases ? in_turn(phases, nanoseconds, plan_phase)
                                : Work{.nanoseconds = nanoseconds, .run = share_phases};
  }
  return reaches_every_output ? work : in_turn({write_bias(convolution), work});
}

}  // namespace

Work work_of(const Convolution& convolution) {
  const Operand& out = convolution.out;
  if (out.count() == 0) return {.run = [](const Task& /*task*/) {}};
  const bool splits = convolution.is_transposed && out.count() / out.dims[1] > kFewOutputs;
  return splits ? multiply_phases(convolution) : multiply_windows(convolution);
}

}  // namespace foothill
