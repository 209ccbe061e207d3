// A row's maximum, its sum and the like each fill a block.
#include "ascendc/language/softmax.h"

#include <cmath>

#include "ascendc/calls/routine.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(SoftMax, PIPE_V, kProbablyReal);
FOOTHILL_ROW(SimpleSoftMax, PIPE_V, kProbablyReal);
FOOTHILL_ROW(LogSoftMax, PIPE_V, kProbablyReal);
FOOTHILL_ROW(SoftmaxFlash, PIPE_V, kProbablyReal);
FOOTHILL_ROW(SoftmaxFlashV2, PIPE_V, kProbablyReal);
FOOTHILL_ROW(SoftmaxGrad, PIPE_V, kProbablyReal);
FOOTHILL_ROW(SoftmaxGradFront, PIPE_V, kProbablyReal);
FOOTHILL_ROW(AdjustSoftMaxRes, PIPE_V, kProbablyReal);

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;

namespace {

struct SoftmaxShape {
  PaddedRows stored;
  PaddedRows counted;  // It may have fewer rows.
  int64_t count;
  Scratch scratch;
};

SoftmaxShape softmax_shape(Core& core, const Routine& routine, const SoftmaxLayout& layout) {
  AscendC::SoftMaxShapeInfo shape = layout.shape;
  if (shape.srcM == 0 && shape.srcK == 0) {
    routine.require(layout.tiled_columns > 0, [] {
      return "it has no shape: give it a SoftMaxShapeInfo, or a tiling that the host has filled in";
    });
    shape.srcM = shape.oriSrcM = layout.tiled_rows;
    shape.srcK = shape.oriSrcK = layout.tiled_columns;
  }
  if (layout.config.oriSrcM != 0 && layout.config.oriSrcK != 0) {
    shape.oriSrcM = layout.config.oriSrcM;
    shape.oriSrcK = layout.config.oriSrcK;
  }
  const PaddedRows stored = {shape.srcM, shape.srcK, shape.oriSrcK};
  SoftmaxShape result = {stored,
                         {shape.oriSrcM, shape.srcK, shape.oriSrcK},
                         routine.check_rows(stored),
                         layout.scratch};
  routine.require(shape.oriSrcM <= shape.srcM && (shape.oriSrcM > 0 || result.count == 0), [&] {
    return text("oriSrcM is {}, but must be from 1 to srcM, which is {}", shape.oriSrcM,
                shape.srcM);
  });

  if (layout.tiled_rows != stored.rows || layout.tiled_columns != stored.pitch) {
    // Unless it is told not to check, a device makes a tiling that fits the scratch that it has.
    result.scratch = {layout.scratch.is_given, layout.scratch.tensor};
    if (!layout.config.isCheckTiling) {
      core.warn(Check::kBadArgument, [&] {
        return text("the tiling is for {} by {}, but src is {} by {}, and isCheckTiling is false",
                    layout.tiled_rows, layout.tiled_columns, stored.rows, stored.pitch);
      });
    }
  }
  if (layout.is_basic_block && (stored.rows % 8 != 0 || stored.pitch % 64 != 0)) {
    core.warn(Check::kBadArgument, [&] {
      return text("src is {} by {}, but isBasicBlock is thought to need multiples of 8 and 64",
                  stored.rows, stored.pitch);
    });
  }
  return result;
}

int64_t lanes_in_block(const Operand& operand) {
  return is_given(operand) ? kBlockBytes * 8 / operand.element.bits : 0;
}

Traced exp_of(const Traced& x) { return x.with(std::exp(x.value)); }

}  // namespace

void softmax(Callee callee, SoftmaxForm form, const SoftmaxTensors& tensors,
             const SoftmaxLayout& layout) {
  Core& core = enter(callee);
  Routine routine(core, tensors.src.element);
  if (core.skips_vector_work()) return;
  const SoftmaxShape shape = softmax_shape(core, routine, layout);
  if (shape.count == 0) return;
  const bool is_packed = layout.config.mode == AscendC::SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC;
  routine.require(!is_packed || form == SoftmaxForm::kUndivided, [] {
    return "Foothill supports SOFTMAX_OUTPUT_WITHOUT_BRC only for SoftmaxFlashV2";
  });
  for (const Operand* reduced : {&tensors.sum, &tensors.earlier_sum}) {
    if (is_given(*reduced)) core.require_type("the sums' type", reduced->element);
  }
  if (form == SoftmaxForm::kLogarithm) {
    core.warn(Check::kApproximation, [] {
      return "Foothill takes the natural logarithm, but a device may take the one to base 10";
    });
  }

  const auto width = [&](const Operand& operand) {
    return is_packed ? 1 : lanes_in_block(operand);
  };
  const int64_t rows = shape.stored.rows;
  const int64_t step = width(tensors.earlier_max);
  const std::span<Traced> matrix = routine.read("src", tensors.src, shape.count);
  const std::span<Traced> earlier_sums = routine.read("inSum", tensors.earlier_sum, rows * step);
  const std::span<Traced> earlier_maxima = routine.read("inMax", tensors.earlier_max, rows * step);
  const std::span<Traced> sums = routine.room_for(rows);
  const std::span<Traced> maxima = routine.room_for(rows);
  const std::span<Traced> corrections = routine.room_for(rows);
  for (int64_t r = 0; r < rows; ++r) {
    const std::span<Traced> row = matrix.subspan(r * shape.stored.pitch, shape.stored.pitch);
    Traced& max = maxima[r] = earlier_maxima.empty() ? row[0] : earlier_maxima[r * step];
    Traced& sum = sums[r];
    if (form == SoftmaxForm::kFromEarlier) {
      sum = earlier_sums[r * step];
    } else {
      for (const Traced& x : row.first(shape.stored.columns))
        max = max.with(larger(max.value, x.value), x);
      sum = sum_over(shape.stored.columns, [&](int64_t i) { return exp_of(row[i] - max); });
    }
    if (is_given(tensors.correction)) {
      const Traced decay = exp_of(earlier_maxima[r * step] - max);
      sum = sum + decay * earlier_sums[r * step];
      corrections[r] = form == SoftmaxForm::kDivided ? decay * earlier_sums[r * step] / sum : decay;
    }
    for (Traced& x : row) {
      x = form == SoftmaxForm::kLogarithm   ? x - max - sum.with(std::log(sum.value))
          : form == SoftmaxForm::kUndivided ? exp_of(x - max)
                                            : exp_of(x - max) / sum;
    }
  }

  routine.use(shape.scratch);
  routine.check_overlap(tensors.dst, "src", tensors.src, shape.count);
  routine.mark_padding(matrix, shape.counted);
  routine.write("dst", tensors.dst, matrix);
  routine.write("sum", tensors.sum, sums, width(tensors.sum));
  routine.write("max", tensors.max, maxima, width(tensors.max));
  routine.write("expMax", tensors.correction, corrections, width(tensors.correction));
}

void softmax_gradient(Callee callee, const Operand& dst, const Operand& gradient,
                      const Operand& src, bool only_sums, const SoftmaxLayout& layout) {
  Core& core = enter(callee);
  Routine routine(core, src.element);
  if (core.skips_vector_work()) return;
  const SoftmaxShape shape = softmax_shape(core, routine, layout);
  if (shape.count == 0) return;
  const std::span<Traced> y = routine.read("src", src, shape.count);
  const std::span<Traced> dy = routine.read("grad", gradient, shape.count);
  const std::span<Traced> sums = routine.room_for(shape.stored.rows);
  const int64_t pitch = shape.stored.pitch;
  for (int64_t r = 0; r < shape.stored.rows; ++r) {
    sums[r] = sum_over(shape.stored.columns,
                       [&](int64_t i) { return dy[r * pitch + i] * y[r * pitch + i]; });
  }
  routine.use(shape.scratch);
  if (only_sums) return routine.write("dst", dst, sums, lanes_in_block(dst));

  for (int64_t i = 0; i < shape.count; ++i) y[i] = (dy[i] - sums[i / pitch]) * y[i];
  routine.check_overlap(dst, "src", src, shape.count);
  routine.check_overlap(dst, "grad", gradient, shape.count);
  routine.mark_padding(y, shape.counted);
  routine.write("dst", dst, y);
}

bool replace_masked_rows(const Operand& results, const Operand& max, uint32_t masked_bits,
                         uint64_t replacement, int64_t step,
                         const AscendC::SoftMaxShapeInfo& shape) {
  Core& core = enter(rows::kAdjustSoftMaxRes);
  Routine routine(core, results.element);
  core.require_type("max", max.element);
  if (core.skips_vector_work()) return false;
  const int64_t count = routine.check_rows({shape.srcM, shape.srcK, shape.srcK});
  if (count == 0) return false;
  routine.require(max.element.bits == 32 || masked_bits <= UINT16_MAX, [&] {
    return text("from is {}, which does not fit the 16 bits of a maximum", masked_bits);
  });
  if (step == 0) step = lanes_in_block(max);
  const std::span<Value> maxima = routine.read_bits("max", max, shape.srcM * step);
  const std::span<Value> matrix = routine.read_bits("the results", results, count);
  bool has_replaced = false;
  for (int64_t r = 0; r < shape.srcM; ++r) {
    if (maxima[r * step].bits != masked_bits) continue;
    std::ranges::fill(matrix.subspan(r * shape.srcK, shape.srcK),
                      core.scalar(results.element, replacement));
    has_replaced = true;
  }
  routine.write_bits("the results", results, matrix);
  return has_replaced;
}

}  // namespace foothill::kernel
