#include "ops/window/unpooling.h"

#include <algorithm>
#include <limits>
#include <memory>
#include <type_traits>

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

// Planes are taken in blocks. A block's values and results lie in the order that `out` has: one
// plane after another, or with channels last one place after another.
template <class Index>
class PlaneScatter {
 public:
  PlaneScatter(Unpooling how, int axes, const Operand& values, const Operand& indices,
               const Operand& out, aclDataType as)
      : how_(how),
        values_(Rows::along_last_axes(values, axes, as)),
        indices_(Rows::along_last_axes(indices, axes, indices.dtype)),
        out_(Rows::along_last_axes(out, axes, as)),
        planes_(out_.rows().count()),
        places_(out_.columns().count()),
        windows_(values_.columns().count()),
        columns_per_index_(sizeof(Index) / bytes_of(indices.dtype)),
        block_planes_(kFirstCacheElements /
                      std::clamp<int64_t>(std::max(places_, windows_), 1, kFirstCacheElements)) {
    const int64_t channels = out_.rows().run_length();
    // A block is a whole sample, unless that is too large or leaves the threads nothing to share.
    const bool takes_samples = channels < planes_ && channels <= kMostPlanes &&
                               places_ <= kMostElements / std::max<int64_t>(channels, 1);
    const int64_t together = takes_samples ? channels : kLinePlanes;
    if (out_.rows().run_stride() == 1 && channels >= kLinePlanes &&
        places_ <= kMostElements / together) {
      has_channels_last_ = true;
      block_planes_ = together;
      values_ = Rows(values, values_.columns(), values_.rows(), as);
      out_ = Rows(out, out_.columns(), out_.rows(), as);
    }
  }

  template <class T>
  void run(const Task& task, double nanoseconds) const {
    parallel_for(planes_, nanoseconds / 4, [&](int64_t begin, int64_t end) {
      if (!bad_index(task, begin, end)) return;
      // Every thread names the same one.
      throw Error::of_index(ACLNN_ERR_PARAM_INVALID,
                            text("indices holds {}, but an index must be from 0 to {}",
                                 bad_index(task, 0, planes_).value_or(0), places_ - 1));
    });
    const int64_t blocks = ceil_div(planes_, block_planes_);
    parallel_for(blocks, nanoseconds, [&](int64_t begin, int64_t end) {
      how_ == Unpooling::kAdd ? scatter<Unpooling::kAdd, T>(task, begin, end)
                              : scatter<Unpooling::kReplace, T>(task, begin, end);
    });
  }

 private:
  static constexpr int64_t kFirstCacheElements = 4 << 10;
  static constexpr int64_t kMostElements = 1 << 20;
  static constexpr int64_t kLinePlanes = 16;  // With channels last, they share a cache line.
  static constexpr int64_t kMostPlanes = 512;
  static constexpr int64_t kLongRun = 64;
  static constexpr int64_t kClearedAtOnce = 2 << 10;

  // A part has a row for each plane of the block, and some of `count` columns.
  template <class Visit>
  void for_each_part(int64_t count, int64_t block, const Visit& visit) const {
    const int64_t plane = block * block_planes_;
    const int64_t planes = std::min(block_planes_, planes_ - plane);
    const int64_t step = kIndicesAtOnce / block_planes_;
    for (int64_t first = 0; first < count; first += step) {
      visit(Tile{plane, planes, first, std::min(step, count - first)});
    }
  }

  // They may not be aligned, and the pitch counts indices.
  SpacedRows read_indices(const TileScratch& scratch, Tile part) const {
    part.column *= columns_per_index_;
    part.columns *= columns_per_index_;
    SpacedRows rows = indices_.read_spaced(scratch, part, 0);
    if (rows.pitch % columns_per_index_ != 0) {
      rows = {indices_.read<std::byte>(scratch, part, 0), part.columns};
    }
    return {rows.data, rows.pitch / columns_per_index_};
  }

  static Index index_at(const std::byte* indices, int64_t i) {
    return load_unaligned<Index>(indices + i * sizeof(Index));
  }

  // One of some indices that is out of range.
  std::optional<int64_t> bad_index_in(const std::byte* places, int64_t first, int64_t count) const {
    using Unsigned = std::make_unsigned_t<Index>;
    const Index least = how_ == Unpooling::kAdd ? kNoPlace : 0;
    const auto most =
        static_cast<Index>(std::min<int64_t>(places_ - 1, std::numeric_limits<Index>::max()));
    // It would make one of its differences negative. This loop has no comparison and no early exit,
    // so that the compiler can vectorise it.
    Unsigned signs = 0;
#pragma GCC unroll 4
    for (int64_t i = first; i < first + count; ++i) {
      const auto place = static_cast<Unsigned>(index_at(places, i));
      signs |= (place - static_cast<Unsigned>(least)) | (static_cast<Unsigned>(most) - place);
    }
    for (int64_t i = first; static_cast<Index>(signs) < 0 && i < first + count; ++i) {
      const Index place = index_at(places, i);
      if (place < least || place > most) return place;
    }
    return std::nullopt;
  }

  // The same for some planes. Long runs of the indices are read whole, and where they lie.
  std::optional<int64_t> bad_index(const Task& task, int64_t begin, int64_t end) const {
    const TileScratch scratch(task, 1, kIndicesAtOnce / 2);
    const int64_t run = indices_.columns().run_length() / columns_per_index_;
    const int64_t columns =
        std::clamp<int64_t>(run >= kLongRun ? run : windows_, 1, kIndicesAtOnce);
    const int64_t rows = kIndicesAtOnce / columns;
    for (int64_t plane = begin; plane < end; plane += rows) {
      for (int64_t first = 0; first < windows_; first += columns) {
        const Tile part{plane, std::min(rows, end - plane), first,
                        std::min(columns, windows_ - first)};
        const auto [places, pitch] = read_indices(scratch, part);
        const int64_t together = pitch == part.columns ? part.rows : 1;
        for (int64_t row = 0; row < part.rows; row += together) {
          if (const auto bad = bad_index_in(places, row * pitch, together * part.columns))
            return bad;
        }
      }
    }
    return std::nullopt;
  }

  template <Unpooling kHow, class T>
  static void put(T& result, T term) {
    result = kHow == Unpooling::kAdd ? result + term : term;
  }

  template <Unpooling kHow, class T>
  void scatter_by_planes(const TileScratch& scratch, int64_t block, const Tile& whole,
                         T* results) const {
    std::fill_n(results, whole.size(), 0);
    for_each_part(windows_, block, [&](const Tile part) {
      const auto [places, pitch] = read_indices(scratch, part);
      const T* terms = values_.read<T>(scratch, part, 1);
      for (int64_t plane = 0; plane < part.rows; ++plane, terms += part.columns) {
        T* own = results + plane * places_;
        for (int64_t i = 0; i < part.columns; ++i) {
          const Index place = index_at(places, plane * pitch + i);
          if (place != kNoPlace) put<kHow>(own[place], terms[i]);
        }
      }
    });
  }

  // A term for each plane goes to the row of `results` for its place, from plane `first` on. It
  // stops at a place that is not below `end`, as kNoPlace is not, and returns that plane.
  template <Unpooling kHow, class T>
  [[gnu::noinline]] static int64_t scatter_window(const std::byte* places, const T* terms,
                                                  int64_t first, int64_t planes, uint64_t end,
                                                  T* results) {
#pragma GCC unroll 4
    for (int64_t plane = first; plane < planes; ++plane) {
      const int64_t place = index_at(places, plane);
      if (static_cast<uint64_t>(place) >= end) [[unlikely]]
        return plane;
      put<kHow>((results + plane)[place * planes], terms[plane]);
    }
    return planes;
  }

  // Each window clears its share of the places, and more if a term goes beyond those. So the
  // results are still in the cache when terms reach them, and memory works alongside the additions.
  template <Unpooling kHow, class T>
  void scatter_by_places(const TileScratch& scratch, int64_t block, const Tile& whole,
                         T* results) const {
    const int64_t planes = whole.rows;
    const int64_t share = places_ / std::max<int64_t>(windows_, 1);
    int64_t cleared = 0;
    const auto clear_up_to = [&](int64_t end) {
      end = std::min(end, places_);
      std::fill(results + cleared * planes, results + end * planes, 0);
      cleared = end;
    };
    for_each_part(windows_, block, [&](const Tile part) {
      const auto [given, pitch] = read_indices(scratch, part);
      const T* terms = values_.read<T>(scratch, as_laid_out(part), 1);
      auto* places = scratch.area<std::byte>(2);
      copy_plane_kernel(8 * sizeof(Index))({places, 0, 1, planes},
                                           {const_cast<std::byte*>(given), 0, pitch, 1}, planes,
                                           part.columns);
      for (int64_t i = 0; i < part.columns;
           ++i, places += planes * sizeof(Index), terms += planes) {
        clear_up_to(cleared + share);
        for (int64_t plane = 0; plane < planes;) {
          plane = scatter_window<kHow>(places, terms, plane, planes, cleared, results);
          if (plane == planes) break;
          const int64_t place = index_at(places, plane);
          if (place == kNoPlace) {
            ++plane;
          } else {
            clear_up_to(place + ceil_div(kClearedAtOnce, planes));
          }
        }
      }
    });
    clear_up_to(places_);
  }

  Tile as_laid_out(const Tile& part) const {
    return has_channels_last_ ? Tile{part.column, part.columns, part.row, part.rows} : part;
  }

  template <Unpooling kHow, class T>
  void scatter(const Task& task, int64_t begin, int64_t end) const {
    const TileScratch scratch(task, 3, kIndicesAtOnce / 2);
    std::unique_ptr<T[]> own;
    for (int64_t block = begin; block < end; ++block) {
      const int64_t plane = block * block_planes_;
      const Tile whole{plane, std::min(block_planes_, planes_ - plane), 0, places_};
      auto* in_place = reinterpret_cast<T*>(out_.dense_place_of(task, as_laid_out(whole)));
      if (in_place == nullptr && !own)
        own = std::make_unique_for_overwrite<T[]>(block_planes_ * places_);
      T* results = in_place != nullptr ? in_place : own.get();
      has_channels_last_ ? scatter_by_places<kHow>(scratch, block, whole, results)
                         : scatter_by_planes<kHow>(scratch, block, whole, results);
      if (in_place != nullptr) continue;
      // Several planes that follow each other are never cut, so each part is dense.
      for_each_part(places_, block, [&](const Tile& part) {
        out_.write(scratch, as_laid_out(part), results + part.column * part.rows);
      });
    }
  }

  Unpooling how_;
  Rows values_;
  Rows indices_;
  Rows out_;
  int64_t planes_;
  int64_t places_;  // In a plane, as the windows are.
  int64_t windows_;
  int64_t columns_per_index_;
  int64_t block_planes_;
  bool has_channels_last_ = false;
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
