// A variance is the mean of the squared deviations, with no correction for a sample.
#include "ascendc/language/norms.h"

#include <cmath>

#include "ascendc/calls/routine.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(LayerNorm, PIPE_V, kProbablyReal);
FOOTHILL_ROW(RmsNorm, PIPE_V, kProbablyReal);
FOOTHILL_ROW(DeepNorm, PIPE_V, kProbablyReal);
FOOTHILL_ROW(Normalize, PIPE_V, kProbablyReal);
FOOTHILL_ROW(BatchNorm, PIPE_V, kProbablyReal);
FOOTHILL_ROW(GroupNorm, PIPE_V, kProbablyReal);
FOOTHILL_ROW(LayerNormGrad, PIPE_V, kProbablyReal);
FOOTHILL_ROW(LayerNormGradBeta, PIPE_V, kProbablyReal);

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;

namespace {

// Which elements are normalised together, and which gamma and beta each has.
struct NormSets {
  int64_t count;
  int64_t step;     // From the start of one set to the next.
  int64_t members;  // Of each. The first `counted` decide its mean and variance.
  int64_t counted;
  int64_t member_step;
  int64_t parameters;
  int64_t parameter_run;     // How many elements in a row share one, and
  int64_t parameter_period;  // after how many runs they start again.
};

Traced inverse_root(const Traced& x) { return x.with(1 / std::sqrt(x.value)); }

void normalise_sets(Core& core, Routine& routine, RowNorm how, const NormTensors& tensors,
                    const NormSets& sets, const NormSettings& settings) {
  const int64_t count = sets.count * sets.members;
  const bool has_moments = how == RowNorm::kByGivenMoments;
  const std::span<Traced> x = routine.read("src", tensors.src, count);
  const std::span<Traced> gamma = routine.read("gamma", tensors.gamma, sets.parameters);
  const std::span<Traced> beta = routine.read("beta", tensors.beta, sets.parameters);
  const Traced epsilon = routine.read("epsilon", settings.epsilon, 1)[0];
  const std::span<Traced> means =
      has_moments ? routine.read("mean", tensors.mean, sets.count) : routine.room_for(sets.count);
  const std::span<Traced> variances = has_moments
                                          ? routine.read("variance", tensors.variance, sets.count)
                                          : routine.room_for(sets.count);
  const std::span<Traced> scales = routine.room_for(sets.count);
  if (is_given(tensors.residual)) {
    const std::span<Traced> residual = routine.read("gx", tensors.residual, count);
    const Traced alpha = routine.read("alpha", settings.alpha, 1)[0];
    for (int64_t i = 0; i < count; ++i) x[i] = alpha * x[i] + residual[i];
  }

  for (int64_t set = 0; set < sets.count; ++set) {
    const auto place = [&](int64_t i) { return set * sets.step + i * sets.member_step; };
    const auto deviation = [&](int64_t i) { return x[place(i)] - means[set]; };
    if (how == RowNorm::kCentred) means[set] = sum_over(sets.counted, deviation) / sets.counted;
    if (!has_moments) {
      variances[set] =
          sum_over(sets.counted, [&](int64_t i) { return deviation(i) * deviation(i); }) /
          sets.counted;
    }
    scales[set] = inverse_root(variances[set] + epsilon);
    for (int64_t i = 0; i < sets.members; ++i) {
      const int64_t which = place(i) / sets.parameter_run % sets.parameter_period;
      Traced& result = x[place(i)] = deviation(i) * scales[set];
      if (which < std::ssize(gamma)) result = result * gamma[which];
      if (which < std::ssize(beta)) result = result + beta[which];
    }
    if (is_given(tensors.residual)) {
      variances[set].garbage = core.origin_here(
          "DeepNorm's third output, which on a device may be the variance or its inverse root, at");
    }
  }

  routine.use(settings.scratch);
  routine.check_overlap(tensors.dst, "src", tensors.src, count);
  routine.mark_padding(x, {sets.count, sets.members, sets.counted});
  routine.write("dst", tensors.dst, x);
  routine.write("rstd", tensors.rstd, scales);
  if (has_moments) return;
  routine.write("mean", tensors.mean, means);
  routine.write("variance", tensors.variance, variances);
}

}  // namespace

void normalise_rows(Callee callee, RowNorm how, const NormTensors& tensors, const PaddedRows& shape,
                    const NormSettings& settings) {
  Core& core = enter(callee);
  Routine routine(core, tensors.src.element);
  if (core.skips_vector_work()) return;
  routine.require_filled(shape.pitch);
  if (routine.check_rows(shape) == 0) return;
  normalise_sets(
      core, routine, how, tensors,
      {shape.rows, shape.pitch, shape.pitch, shape.columns, 1, shape.columns, 1, shape.pitch},
      settings);
}

void normalise_batch(const NormTensors& tensors, int64_t batch, int64_t places,
                     const NormSettings& settings) {
  Core& core = enter(rows::kBatchNorm);
  Routine routine(core, tensors.src.element);
  if (core.skips_vector_work()) return;
  routine.require_filled(routine.check_rows({batch, places, places}));
  normalise_sets(core, routine, RowNorm::kCentred, tensors,
                 {places, 1, batch, batch, places, batch, places, batch}, settings);
}

void normalise_groups(const NormTensors& tensors, int64_t batch, int64_t channels, int64_t places,
                      int64_t groups, const NormSettings& settings) {
  Core& core = enter(rows::kGroupNorm);
  Routine routine(core, tensors.src.element);
  if (core.skips_vector_work()) return;
  routine.require_filled(routine.count_of({batch, channels, places}));
  routine.require(groups > 0 && channels % groups == 0, [&] {
    return text("the tiling has {} groups, which must divide its {} channels", groups, channels);
  });
  routine.require(bytes_in(tensors.src.element, places) % kBlockBytes == 0, [&] {
    return text("H * W is {}, but Foothill supports only channels of whole blocks", places);
  });
  const int64_t members = channels / groups * places;
  normalise_sets(core, routine, RowNorm::kCentred, tensors,
                 {batch * groups, members, members, members, 1, channels, places, channels},
                 settings);
}

void norm_gradient(const NormTensors& tensors, const Operand& gradient, const Operand& normalised,
                   const PaddedRows& shape, const NormSettings& settings) {
  Core& core = enter(rows::kLayerNormGrad);
  Routine routine(core, tensors.src.element);
  if (core.skips_vector_work()) return;
  const int64_t count = routine.check_rows(shape);
  routine.require_filled(count);
  const std::span<Traced> matrix = routine.read("src", tensors.src, count);
  const std::span<Traced> gradients = routine.read("grad", gradient, count);
  const std::span<Traced> gamma = routine.read("gamma", tensors.gamma, shape.columns);
  const std::span<Traced> means = routine.read("mean", tensors.mean, shape.rows);
  const std::span<Traced> variances = routine.read("variance", tensors.variance, shape.rows);
  const Traced epsilon = routine.read("epsilon", settings.epsilon, 1)[0];
  for (int64_t r = 0; r < shape.rows; ++r) {
    const std::span<Traced> x = matrix.subspan(r * shape.pitch, shape.columns);
    const std::span<Traced> g = gradients.subspan(r * shape.pitch, shape.columns);
    const Traced scale = inverse_root(variances[r] + epsilon);
    for (int64_t i = 0; i < shape.columns; ++i) {
      x[i] = (x[i] - means[r]) * scale;
      g[i] = g[i] * gamma[i];
    }
    // The variance's own term for the mean is 0 only if the given mean is the row's.
    const Traced along = sum_over(shape.columns, [&](int64_t i) { return g[i] * x[i]; });
    const Traced shift =
        sum_over(shape.columns, [&](int64_t i) { return g[i] - x[i] * along / shape.columns; });
    for (int64_t i = 0; i < shape.columns; ++i)
      g[i] = (g[i] - (shift + x[i] * along) / shape.columns) * scale;
  }

  routine.use(settings.scratch);
  routine.check_overlap(tensors.dst, "src", tensors.src, count);
  routine.check_overlap(tensors.dst, "grad", gradient, count);
  routine.mark_padding(gradients, shape);
  routine.mark_padding(matrix, shape);
  routine.write("dst", tensors.dst, gradients);
  routine.write("resForGamma", normalised, matrix);
}

void norm_parameter_gradients(const Operand& of_gamma, const Operand& of_beta,
                              const Operand& normalised, const Operand& gradient,
                              const PaddedRows& shape, const Scratch& scratch) {
  Core& core = enter(rows::kLayerNormGradBeta);
  Routine routine(core, gradient.element);
  if (core.skips_vector_work()) return;
  const int64_t count = routine.check_rows(shape);
  routine.require_filled(count);
  const std::span<Traced> x = routine.read("resForGamma", normalised, count);
  const std::span<Traced> g = routine.read("grad", gradient, count);
  const std::span<Traced> gammas = routine.room_for(shape.pitch);
  const std::span<Traced> betas = routine.room_for(shape.pitch);
  for (int64_t i = 0; i < count; ++i) {
    gammas[i % shape.pitch] = gammas[i % shape.pitch] + g[i] * x[i];
    betas[i % shape.pitch] = betas[i % shape.pitch] + g[i];
  }
  routine.use(scratch);
  routine.write("the gradient of gamma", of_gamma, gammas);
  routine.write("the gradient of beta", of_beta, betas);
}

void check_norm_tiling(int64_t rows, int64_t columns, int64_t tiled_rows, int64_t tiled_columns) {
  if (rows <= tiled_rows && columns <= tiled_columns) return;
  enter("LayerNorm").warn(Check::kBadArgument, [&] {
    return text("the tiling is for {} by {}, but src is {} by {}", tiled_rows, tiled_columns, rows,
                columns);
  });
}

}  // namespace foothill::kernel
