#include "ops/window/unpooling.h"

#include <algorithm>
#include <vector>

#include "base/parallel.h"
#include "loops/float_or_double.h"
#include "ops/window/greatest.h"

namespace foothill {
namespace {

constexpr int64_t kIndicesAtOnce = 4 << 10;
constexpr double kNanosecondsPerIndex = 1;
constexpr double kNanosecondsPerPlace = 0.2;

// Each has a row for each plane.
struct PlaneScatter {
  Unpooling how;
  Rows values;
  Rows indices;
  Rows out;

  template <class Visit>
  static void for_each_part(const Rows& rows, int64_t plane, const Visit& visit) {
    const int64_t count = rows.columns().count();
    for (int64_t first = 0; first < count; first += kIndicesAtOnce) {
      visit(Tile{plane, 1, first, std::min(kIndicesAtOnce, count - first)});
    }
  }

  // The first index of these planes that is out of range.
  std::optional<int64_t> bad_index(const Task& task, int64_t begin, int64_t end) const {
    const TileScratch scratch(task, 1, kIndicesAtOnce);
    const int64_t least = how == Unpooling::kAdd ? kNoPlace : 0;
    const auto is_bad = [=, size = out.columns().count()](int64_t index) {
      return index < least || index >= size;
    };
    std::optional<int64_t> found;
    for (int64_t plane = begin; plane < end && !found; ++plane) {
      for_each_part(indices, plane, [&](const Tile& part) {
        const std::span places(indices.read<int64_t>(scratch, part, 0), part.columns);
        const auto bad = std::ranges::find_if(places, is_bad);
        if (!found && bad != places.end()) found = *bad;
      });
    }
    return found;
  }

  void check(const Task& task, double nanoseconds) const {
    const int64_t planes = out.rows().count();
    parallel_for(planes, nanoseconds, [&](int64_t begin, int64_t end) {
      if (!bad_index(task, begin, end)) return;
      // Every thread names the same one.
      throw Error::of_index(ACLNN_ERR_PARAM_INVALID,
                            text("indices holds {}, but an index must be from 0 to {}",
                                 bad_index(task, 0, end).value_or(0), out.columns().count() - 1));
    });
  }

  template <class T>
  void scatter(const Task& task, int64_t begin, int64_t end) const {
    const TileScratch scratch(task, 2, kIndicesAtOnce);
    std::vector<T> results(out.columns().count());
    for (int64_t plane = begin; plane < end; ++plane) {
      std::ranges::fill(results, 0);
      for_each_part(indices, plane, [&](const Tile& part) {
        const auto* places = indices.read<int64_t>(scratch, part, 0);
        const T* terms = values.read<T>(scratch, part, 1);
        for (int64_t i = 0; i < part.columns; ++i) {
          if (places[i] == kNoPlace) continue;
          T& result = results[places[i]];
          result = how == Unpooling::kAdd ? result + terms[i] : terms[i];
        }
      });
      for_each_part(out, plane,
                    [&](const Tile& part) { out.write(scratch, part, &results[part.column]); });
    }
  }
};

}  // namespace

Work unpool(Unpooling how, int axes, const Operand& values, const Operand& indices,
            const Operand& out) {
  const aclDataType as = float_or_double({&values, &out});
  const PlaneScatter job{how, Rows::along_last_axes(values, axes, as),
                         Rows::along_last_axes(indices, axes, ACL_INT64),
                         Rows::along_last_axes(out, axes, as)};
  const auto scatter =
      as == ACL_DOUBLE ? &PlaneScatter::scatter<double> : &PlaneScatter::scatter<float>;
  const double nanoseconds = static_cast<double>(indices.count()) * kNanosecondsPerIndex +
                             static_cast<double>(out.count()) * kNanosecondsPerPlace;
  const auto run = [=](const Task& task) {
    job.check(task, nanoseconds / 2);
    parallel_for(job.out.rows().count(), nanoseconds,
                 [&](int64_t begin, int64_t end) { (job.*scatter)(task, begin, end); });
  };
  return {.nanoseconds = nanoseconds, .run = run};
}

}  // namespace foothill
