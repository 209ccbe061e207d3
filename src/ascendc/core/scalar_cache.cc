#include "ascendc/core/scalar_cache.h"

#include <algorithm>

#include "ascendc/core/cluster.h"

namespace foothill::ascendc {
namespace {

constexpr uint64_t kLineBytes = 64;

uint64_t line_of(uint64_t address) { return address / kLineBytes * kLineBytes; }

uint64_t bytes_of_line(uint64_t line, Span span) {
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
  for (uint64_t start = line_of(span.begin); start < span.end; start += kLineBytes) {
    Line& line = lines_[start];
    if (line.store.core != core.number || line.dirty == 0) {
      if (line.dirty != 0 || !line.store.is_before(core)) warn_of_sharing(core, span, line.store);
      if (const Touch* copy =
              core.cluster.order.unordered_copy_in(core, {start, start + kLineBytes}))
        warn_of_sharing(core, span, *copy);
      dirtied_by_core_[core.number].push_back(start);
      line.dirty = 0;
    }
    line.store = {core.stamp(PIPE_S), core.number, core.clock.time_for(core.call.site)};
    line.dirty |= bytes_of_line(start, span);
  }
}

void ScalarCaches::copy_write(Core& core, Span span) const {
  for (auto entry = lines_.lower_bound(line_of(span.begin));
       entry != lines_.end() && entry->first < span.end; ++entry) {
    const Line& line = entry->second;
    if (line.dirty != 0 || !line.store.is_before(core))
      return warn_of_sharing(core, span, line.store);
  }
}

void ScalarCaches::read(Core& core, Span span, pipe_t pipe) const {
  for (auto entry = lines_.lower_bound(line_of(span.begin));
       entry != lines_.end() && entry->first < span.end; ++entry) {
    const Touch& store = entry->second.store;
    const bool is_own_cache = store.core == core.number && pipe == PIPE_S;
    if (is_own_cache || (entry->second.dirty & bytes_of_line(entry->first, span)) == 0) continue;
    return core.warn(Check::kCacheLine, [&] {
      return text(
          "this reads {}, but what {} stored there with {} may still be in its cache\ncall "
          "DataCacheCleanAndInvalid after the store",
          core.cluster.global.describe(span), core.cluster.name_of_core(store.core),
          describe(store.stamp.call));
    });
  }
}

void ScalarCaches::flush_line(Core& core, uint64_t address) {
  const auto entry = lines_.find(line_of(address));
  if (entry != lines_.end() && entry->second.store.core == core.number) entry->second.dirty = 0;
}

void ScalarCaches::flush_all(Core& core) {
  std::vector<uint64_t>& dirtied = dirtied_by_core_[core.number];
  for (const uint64_t line : dirtied) flush_line(core, line);
  dirtied.clear();
}

void ScalarCaches::forget_flushed() {
  std::erase_if(lines_, [](const auto& entry) { return entry.second.dirty == 0; });
}

}  // namespace foothill::ascendc
