#include "ops/window/unpooling.h"

#include <algorithm>
#include <vector>

#include "base/arithmetic.h"
#include "base/number_formats.h"
#include "base/parallel.h"
#include "loops/float_or_double.h"
#include "ops/window/greatest.h"

namespace foothill {
namespace {

constexpr int64_t kIndicesAtOnce = 16 << 10;
constexpr double kNanosecondsPerIndex = 1;
constexpr double kNanosecondsPerPlace = 0.2;

// Each of the Rows has a row for each plane.
template <class Index>
class PlaneScatter {
 public:
  PlaneScatter(Unpooling how, int axes, const Operand& values, const Operand& indices,
               const Operand& out, aclDataType as)
      : how_(how),
        values_(Rows::along_last_axes(values, axes, as)),
        indices_(Rows::along_last_axes(indices, axes, indices.dtype)),
        out_(Rows::along_last_axes(out, axes, as)),
        columns_per_index_(sizeof(Index) / bytes_of(indices.dtype)),
        block_planes_(choose_block_planes()) {}

  template <class T>
  void run(const Task& task, double nanoseconds) const {
    const int64_t blocks = ceil_div(out_.rows().count(), block_planes_);
    parallel_for(blocks, nanoseconds / 4, [&](int64_t begin, int64_t end) {
      if (!bad_index(task, begin, end)) return;
      // Every thread names the same one.
      throw Error::of_index(ACLNN_ERR_PARAM_INVALID,
                            text("indices holds {}, but an index must be from 0 to {}",
                                 bad_index(task, 0, end).value_or(0), out_.columns().count() - 1));
    });
    parallel_for(blocks, nanoseconds,
                 [&](int64_t begin, int64_t end) { scatter<T>(task, begin, end); });
  }

 private:
  // Small planes are taken together, and so are those that share cache lines.
  int64_t choose_block_planes() const {
    constexpr int64_t kFirstCacheElements = 4 << 10;
    constexpr int64_t kMostElements = 256 << 10;
    constexpr int64_t kInALine = 16;
    const int64_t size = std::max<int64_t>({out_.columns().count(), values_.columns().count(), 1});
    const bool are_interleaved = out_.rows().run_stride() == 1 && size * kInALine <= kMostElements;
    return std::max(kFirstCacheElements / size, are_interleaved ? kInALine : 1);
  }

  template <class Visit>
  void for_each_part(const Rows& rows, int64_t block, const Visit& visit) const {
    const int64_t plane = block * block_planes_;
    const int64_t planes = std::min(block_planes_, rows.rows().count() - plane);
    const int64_t count = rows.columns().count();
    const int64_t step = kIndicesAtOnce / block_planes_;
    for (int64_t first = 0; first < count; first += step) {
      visit(Tile{plane, planes, first, std::min(step, count - first)});
    }
  }

  // They may not be aligned.
  const std::byte* read_indices(const TileScratch& scratch, Tile part) const {
    part.column *= columns_per_index_;
    part.columns *= columns_per_index_;
    return indices_.read<std::byte>(scratch, part, 0);
  }

  static Index index_at(const std::byte* indices, int64_t i) {
    return load_unaligned<Index>(indices + i * sizeof(Index));
  }

  // An index of these blocks that is out of range.
  std::optional<int64_t> bad_index(const Task& task, int64_t begin, int64_t end) const {
    const TileScratch scratch(task, 1, kIndicesAtOnce / 2);
    const Index least = how_ == Unpooling::kAdd ? kNoPlace : 0;
    const auto most = static_cast<Index>(
        std::min<int64_t>(out_.columns().count() - 1, std::numeric_limits<Index>::max()));
    std::optional<int64_t> found;
    for (int64_t block = begin; block < end && !found; ++block) {
      for_each_part(values_, block, [&](const Tile& part) {
        const std::byte* places = read_indices(scratch, part);
        const auto is_bad = [=](int64_t i) {
          return Index{index_at(places, i) < least} | Index{index_at(places, i) > most};
        };
        // This loop has no early exit, so that the compiler can vectorise it.
        Index any = 0;
        for (int64_t i = 0; i < part.size(); ++i) any |= is_bad(i);
        for (int64_t i = 0; any != 0 && !found; ++i) {
          if (is_bad(i) != 0) found = index_at(places, i);
        }
      });
    }
    return found;
  }

  template <class T>
  void scatter_part(const TileScratch& scratch, const Tile& part, T* results) const {
    const std::byte* places = read_indices(scratch, part);
    const T* terms = values_.read<T>(scratch, part, 1);
    const bool adds = how_ == Unpooling::kAdd;
    for (int64_t row = 0; row < part.rows; ++row) {
      T* plane = results + row * out_.columns().count();
      for (int64_t i = row * part.columns, end = i + part.columns; i < end; ++i) {
        const Index place = index_at(places, i);
        if (place != kNoPlace) plane[place] = adds ? plane[place] + terms[i] : terms[i];
      }
    }
  }

  template <class T>
  void scatter(const Task& task, int64_t begin, int64_t end) const {
    const TileScratch scratch(task, 2, kIndicesAtOnce / 2);
    const int64_t size = out_.columns().count();
    std::vector<T> own;
    for (int64_t block = begin; block < end; ++block) {
      const int64_t plane = block * block_planes_;
      const Tile whole{plane, std::min(block_planes_, out_.rows().count() - plane), 0, size};
      auto* in_place = reinterpret_cast<T*>(out_.dense_place_of(task, whole));
      if (in_place == nullptr) own.resize(block_planes_ * size);
      T* results = in_place != nullptr ? in_place : own.data();
      std::fill_n(results, whole.size(), 0);
      for_each_part(values_, block,
                    [&](const Tile& part) { scatter_part(scratch, part, results); });
      if (in_place != nullptr) continue;
      for_each_part(out_, block, [&](const Tile& part) {
        const T* dense = results + part.column;
        if (part.rows > 1 && part.columns < size) {
          for (int64_t row = 0; row < part.rows; ++row) {
            std::copy_n(dense + row * size, part.columns, scratch.area<T>(1) + row * part.columns);
          }
          dense = scratch.area<T>(1);
        }
        out_.write(scratch, part, dense);
      });
    }
  }

  Unpooling how_;
  Rows values_;
  Rows indices_;
  Rows out_;
  int64_t columns_per_index_;
  int64_t block_planes_;
};

template <class Index>
Work scatter_by(Unpooling how, int axes, const Operand& values, const Operand& indices,
                const Operand& out) {
  const aclDataType as = float_or_double({&values, &out});
  const double nanoseconds = static_cast<double>(values.count()) * kNanosecondsPerIndex +
                             static_cast<double>(out.count()) * kNanosecondsPerPlace;
  const auto run =
      [=, job = PlaneScatter<Index>(how, axes, values, indices, out, as)](const Task& task) {
        if (as == ACL_DOUBLE) return job.template run<double>(task, nanoseconds);
        job.template run<float>(task, nanoseconds);
      };
  return {.nanoseconds = nanoseconds, .run = run};
}

}  // namespace

Work unpool(Unpooling how, int axes, const Operand& values, const Operand& indices,
            const Operand& out) {
  const auto plan = indices.dtype == ACL_INT64 ? scatter_by<int64_t> : scatter_by<int32_t>;
  return plan(how, axes, values, indices, out);
}

}  // namespace foothill
