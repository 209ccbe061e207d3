#include "ascendc/core/scalar_cache.h"

#include <algorithm>

#include "ascendc/core/cluster.h"
#include "ascendc/core/landmarks.h"

namespace foothill::ascendc {
namespace {

constexpr uint64_t kLineBytes = 64;

uint64_t first_line_of(Span span) { return span.begin / kLineBytes; }
uint64_t end_line_of(Span span) { return (span.end + kLineBytes - 1) / kLineBytes; }

void add_lines(IntervalMap<bool>& lines, uint64_t first, uint64_t end) {
  if (!lines.is_uniform(first, end)) lines.update(first, end, [](uint64_t, uint64_t, bool&) {});
}

uint64_t bytes_of_line(uint64_t number, Span span) {
  const uint64_t line = number * kLineBytes;
  const uint64_t begin = std::max(span.begin, line) - line;
  const uint64_t end = std::min(span.end, line + kLineBytes) - line;
  return ~uint64_t{0} >> (kLineBytes - (end - begin)) << begin;
}

void warn_of_sharing(Core& core, Span span, const Touch& other) {
  core.warn(Check::kCacheLine, [&] {
    return text(
        "this writes {}, in a {}-byte cache line that {} also writes, with {}\na scalar store "
        "writes back its whole line, so one of the two can be lost",
        core.cluster.global.describe(span), kLineBytes, core.cluster.name_of_core(other.core),
        describe(other.stamp.call));
  });
}

}  // namespace

void ScalarCaches::store(Core& core, Span span) {
  if (!is_on(Check::kCacheLine)) return;
  for (uint64_t number = first_line_of(span); number < end_line_of(span); ++number) {
    lines_.update(number, number + 1, [&](uint64_t, uint64_t, Line& line) {
      if (line.store.core != core.number || line.dirty == 0) {
        if (line.dirty != 0 || !line.store.is_before(core)) warn_of_sharing(core, span, line.store);
        const Span whole = {number * kLineBytes, (number + 1) * kLineBytes};
        if (const Touch* copy = core.cluster.order.unordered_copy_in(core, whole))
          warn_of_sharing(core, span, *copy);
        add_lines(dirtied_by_core_[core.number], number, number + 1);
        line.dirty = 0;
      }
      line.store = {core.stamp(PIPE_S), core.number, core.clock.time_for(core.call.site)};
      line.dirty |= bytes_of_line(number, span);
    });
  }
  if (!lines_.is_merge_due()) return;
  const Landmarks landmarks(core.cluster);
  lines_.merge(landmarks.effort(), [&](Line& line) { landmarks.round(line.store); });
}

// A call warns only of its first line, since later warnings are folded into that one.
void ScalarCaches::copy_write(Core& core, Span span) const {
  lines_.for_each(first_line_of(span), end_line_of(span),
                  [&](uint64_t, uint64_t, const Line& line) {
                    if (line.dirty != 0 || !line.store.is_before(core))
                      warn_of_sharing(core, span, line.store);
                  });
}

void ScalarCaches::read(Core& core, Span span, pipe_t pipe) const {
  const auto look_at = [&](uint64_t first, uint64_t end, const Line& line) {
    if (line.store.core == core.number && pipe == PIPE_S) return;  // It is the core's own cache.
    // Only the span's first and last lines can be partly read.
    const uint64_t bytes =
        bytes_of_line(first, span) | bytes_of_line(std::min(first + 1, end - 1), span);
    if ((line.dirty & bytes) == 0) return;
    core.warn(Check::kCacheLine, [&] {
      return text(
          "this reads {}, but what {} stored there with {} may still be in its cache\ncall "
          "DataCacheCleanAndInvalid after the store",
          core.cluster.global.describe(span), core.cluster.name_of_core(line.store.core),
          describe(line.store.stamp.call));
    });
  };
  lines_.for_each(first_line_of(span), end_line_of(span), look_at);
}

void ScalarCaches::flush(Core& core, uint64_t first_line, uint64_t end_line) {
  lines_.update(first_line, end_line, [&](uint64_t first, uint64_t end, Line& line) {
    if (line.store.core != core.number) return;
    line.dirty = 0;
    add_lines(flushed_, first, end);
  });
}

void ScalarCaches::flush_line(Core& core, uint64_t address) {
  flush(core, address / kLineBytes, address / kLineBytes + 1);
}

void ScalarCaches::flush_all(Core& core) {
  if (const auto dirtied = dirtied_by_core_.extract(core.number)) {
    dirtied.mapped().for_each(0, UINT64_MAX,
                              [&](uint64_t first, uint64_t end, bool) { flush(core, first, end); });
  }
}

void ScalarCaches::forget_flushed() {
  flushed_.for_each(0, UINT64_MAX, [&](uint64_t first, uint64_t end, bool) {
    lines_.update(first, end, [](uint64_t, uint64_t, Line& line) {
      if (line.dirty == 0) line = {};
    });
  });
  flushed_.clear();
}

}  // namespace foothill::ascendc
