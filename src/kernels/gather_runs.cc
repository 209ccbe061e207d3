#include "kernels/gather_runs.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gather_runs.cc"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

using Codes = hn::ScalableTag<uint16_t>;
constexpr int64_t kStep = hn::MaxLanes(Codes());

// The last vector spills into the next run, which is written afterwards.
HWY_INLINE void copy_run(const uint16_t* from, int64_t length, uint16_t* to) {
  int64_t i = 0;
  do {
    hn::StoreU(hn::LoadU(Codes(), from + i), Codes(), to + i);
  } while ((i += kStep) < length);
}

void gather(const GatheredRuns& given) {
  const GatheredRuns job = given;
  const int64_t line_length = job.line * job.length;
  const int32_t* offsets = job.offsets;
  for (int64_t row = 0; row < job.rows; ++row) {
    uint16_t* to = job.to + row * job.pitch;
    for (int64_t run = 0; run < job.runs; run += job.line, offsets += job.line, to += line_length) {
      const int32_t last = offsets[job.line - 1];
      if (last < job.outside && last - offsets[0] == line_length - job.length) {
        copy_run(job.source + offsets[0], line_length, to);
        continue;
      }
      for (int64_t i = 0; i < job.line; ++i) {
        copy_run(job.source + offsets[i], job.length, to + i * job.length);
      }
    }
    for (int64_t i = 0; i < kRunSlack; i += kStep) hn::StoreU(hn::Zero(Codes()), Codes(), to + i);
  }
}

MagnitudeRange range_of(const uint16_t* values, int64_t count) {
  const Codes d;
  MagnitudeRange range;
  auto below_least = hn::Set(d, range.below_least);
  auto greatest = hn::Set(d, range.greatest);
  for (int64_t i = 0; i < count; i += kStep) {
    const auto magnitudes = hn::LoadU(d, values + i) & hn::Set(d, 0x7FFF);
    below_least = hn::Min(below_least, magnitudes - hn::Set(d, 1));
    greatest = hn::Max(greatest, magnitudes);
  }
  uint16_t lanes[2][kStep];
  hn::StoreU(below_least, d, lanes[0]);
  hn::StoreU(greatest, d, lanes[1]);
  for (int64_t i = 0; i < kStep; ++i) range.include({lanes[0][i], lanes[1][i]});
  return range;
}

RunKernels functions() { return {gather, range_of}; }

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

RunKernels run_kernels() { return FOOTHILL_DISPATCH(functions)(); }

}  // namespace foothill
#endif
