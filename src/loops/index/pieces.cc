#include "loops/index/pieces.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "base/arithmetic.h"
#include "base/machine.h"
#include "base/parallel.h"
#include "loops/axes.h"
#include "loops/elementwise/copy.h"
#include "loops/elementwise/fill.h"
#include "loops/scalars.h"
#include "opbase/steps.h"
#include "runtime/task.h"

namespace foothill {
namespace {

constexpr int kConstant = std::numeric_limits<int>::max();

// A part of all the pieces fits the second cache, unless that would leave little of each.
constexpr int64_t kPartBytes = 96 << 10;
constexpr int64_t kPartBytesOfAPiece = 16 << 10;
constexpr int64_t kShortestStreamedRun = 1 << 10;
// A run of fewer elements is never shared among parts.
constexpr int64_t kShortestCutRun = 1 << 10;

constexpr double kNanosecondsPerCopiedByte = 0.04;
constexpr double kNanosecondsPerRun = 1;

}  // namespace

Pieces::Pieces(const Operand& out, size_t count)
    : to_slot_(out.slot),
      bytes_(bytes_of(out.dtype)),
      streams_(exceeds_cache(2.0 * static_cast<double>(out.count()) * bytes_)) {
  pieces_.reserve(count);
}

// Its axes follow the output's memory, and are merged where both views allow it.
Pieces::Piece Pieces::piece_of(const View& from, int from_slot, const View& to) const {
  Piece piece{from_slot, 0, to.count(), from.offset * bytes_, to.offset * bytes_, {}, {}};
  auto& axes = piece.axes;
  int rank = 0;
  for (int axis = to.rank - 1; axis >= 0; --axis) {
    if (to.dims[axis] == 1) continue;
    axes[rank] = {to.dims[axis], to.strides[axis] * bytes_, from.strides[axis] * bytes_};
    for (int i = rank++; i > 0 && std::abs(axes[i].to_stride) < std::abs(axes[i - 1].to_stride);
         --i) {
      std::swap(axes[i], axes[i - 1]);
    }
  }
  for (int i = 1; i < rank; ++i) {
    const BoxAxis next = std::exchange(axes[i], {});
    BoxAxis& last = axes[piece.rank];
    if (next.to_stride == last.to_stride * last.length &&
        next.from_stride == last.from_stride * last.length) {
      last.length *= next.length;
    } else {
      axes[++piece.rank] = next;
    }
  }
  ++piece.rank;
  return piece;
}

// The kernel neither transposes nor writes past the cache.
bool Pieces::suits_kernel(const Piece& piece) const {
  const BoxAxis& inner = piece.axes[0];
  if (streams_ && inner.to_stride == bytes_ && inner.from_stride >= 0 &&
      inner.length * bytes_ >= kShortestStreamedRun) {
    return false;
  }
  return std::none_of(&inner + 1, &inner + piece.rank, [&](const BoxAxis& outer) {
    return outer.from_stride != 0 && std::abs(outer.from_stride) < std::abs(inner.from_stride);
  });
}

// A long run that is repeated goes in stretches, each of which stays in the first cache for all its
// copies.
void Pieces::add_copy(Piece piece) {
  constexpr int64_t kStretchBytes = 4 << 10;
  const BoxAxis run = piece.axes[0];
  const int64_t length = kStretchBytes / bytes_;
  if (piece.rank < 2 || piece.rank == kMaxRank || piece.axes[1].from_stride != 0 ||
      run.length < 4 * length) {
    return pieces_.push_back(piece);
  }
  const int64_t runs = piece.count / run.length;
  const int64_t whole = run.length - run.length % length;
  if (whole < run.length) {
    Piece& rest = pieces_.emplace_back(piece);
    rest.axes[0].length -= whole;
    rest.count -= runs * whole;
    rest.to_offset += whole * run.to_stride;
    rest.from_offset += whole * run.from_stride;
  }
  std::shift_right(piece.axes.begin() + 2, piece.axes.end(), 1);
  piece.axes[0].length = length;
  piece.axes[2] = {whole / length, length * run.to_stride, length * run.from_stride};
  piece.count = runs * whole;
  ++piece.rank;
  pieces_.push_back(piece);
}

void Pieces::copy(const Operand& from, const Operand& to) {
  if (from.dtype == to.dtype && bits_of(to.dtype) >= 8) {
    if (to.count() == 0) return;
    const Piece piece = piece_of(from, from.slot, to);
    if (suits_kernel(piece)) return add_copy(piece);
  }
  others_.push_back(plan_copy(from, to));
}

void Pieces::fill(const Operand& to, const Scalar& value) {
  if (to.count() == 0) return;
  Piece piece = piece_of(View(), kConstant, to);
  if (!suits_kernel(piece)) return others_.push_back(fill_with(to, value));
  piece.constant = converted(value, to.dtype).bytes;
  pieces_.push_back(piece);
}

// Any copy of whole rows then suits the kernel, has a row as its run, and is cut between rows.
bool Pieces::suits_margins(const Operand& self, const Operand& out, int64_t before,
                           int64_t after) const {
  const int last = out.rank - 1;
  if (self.dtype != out.dtype || bits_of(out.dtype) < 8 || stride_of(self, last) != 1 ||
      stride_of(out, last) != 1) {
    return false;
  }
  for (int axis = 0; axis < last; ++axis) {
    if (out.dims[axis] > 1 && std::abs(out.strides[axis]) < out.dims[last]) return false;
  }
  const int64_t row_bytes = self.dims[last] * bytes_;
  const int64_t wider = std::max(before, after);
  return row_bytes >= Margin::kWindow &&
         row_bytes < std::min(kShortestStreamedRun, kShortestCutRun) &&
         std::min(before, after) >= 0 && wider > 0 && wider <= Margin::kWindow / bytes_;
}

bool Pieces::pad_rows(const Operand& self, const Operand& out, int64_t before, int64_t after,
                      const Scalar& value) {
  if (!suits_margins(self, out, before, after)) return false;
  const Scalar element = converted(value, out.dtype);
  Margin margin;
  margin.picks.fill(Margin::kNoPick);
  for (int64_t i = 0; i < Margin::kWindow; ++i) {
    margin.constant[i] = static_cast<uint8_t>(element.bytes[i % bytes_]);
  }
  margins_ = {margin, margin};
  margins_->before.bytes = before * bytes_;
  margins_->after.bytes = after * bytes_;
  return true;
}

bool Pieces::pad_rows(const Operand& self, const Operand& out, int64_t before, int64_t after,
                      FunctionRef<int64_t(int64_t)> source_of) {
  if (!suits_margins(self, out, before, after)) return false;
  const int64_t window = Margin::kWindow / bytes_;
  // The margin's window starts at `first` in a row of `out`, and the run's own at `own_first`.
  const auto find_picks = [&](Margin& margin, int64_t first, int64_t own_first) {
    for (int64_t i = 0; i < Margin::kWindow; ++i) {
      const int64_t place = source_of(first + i / bytes_) - own_first;
      if (place < 0 || place >= window) return false;
      margin.picks[i] = static_cast<uint8_t>(place * bytes_ + i % bytes_);
    }
    return true;
  };
  const int64_t last = self.dims[self.rank - 1] - window;
  Margins margins{{before * bytes_}, {after * bytes_}};
  if (find_picks(margins.before, 0, 0) && find_picks(margins.after, before + last + after, last)) {
    margins_ = margins;
  }
  return margins_.has_value();
}

// A part is cut between whole planes or runs, if those are small. It is then a few boxes.
template <class Kernel>
void Pieces::copy_part(const Piece& piece, const Kernel& kernel, std::byte* to,
                       const std::byte* from, int64_t part, int64_t parts) {
  const auto& axes = piece.axes;
  if (parts == 1 && piece.rank <= 3) return kernel(to, from, {axes[0], axes[1], axes[2]});
  const std::array<int64_t, 3> sizes{1, axes[0].length, axes[0].length * axes[1].length};
  const int64_t share = piece.count / parts;
  const bool keeps_runs = sizes[1] <= share / 2 || sizes[1] < kShortestCutRun;
  const int64_t unit = sizes[2] <= share / 2 ? sizes[2] : keeps_runs ? sizes[1] : 1;
  const int64_t units = piece.count / unit;
  const auto start_of = [&](int64_t i) {
    return static_cast<int64_t>(static_cast<__uint128_t>(units) * i / parts) * unit;
  };
  for (int64_t at = start_of(part), end = start_of(part + 1); at < end;) {
    std::array<int64_t, kMaxRank> place{};
    int64_t to_offset = 0;
    int64_t from_offset = 0;
    for (int64_t axis = 0, rest = at; rest > 0; rest /= axes[axis++].length) {
      place[axis] = rest % axes[axis].length;
      to_offset += place[axis] * axes[axis].to_stride;
      from_offset += place[axis] * axes[axis].from_stride;
    }
    Box box;
    int top = 0;
    for (; top < 2 && place[top] == 0 && end - at >= sizes[top + 1]; ++top) box[top] = axes[top];
    box[top] = axes[top];
    box[top].length = std::min(axes[top].length - place[top], (end - at) / sizes[top]);
    kernel(to + to_offset, from + from_offset, box);
    at += box[top].length * sizes[top];
  }
}

Work Pieces::finish() {
  if (pieces_.empty()) return in_turn(std::move(others_));
  int64_t bytes = 0;
  double nanoseconds = 0;
  for (const Piece& piece : pieces_) {
    bytes += piece.count * bytes_;
    const int64_t runs =
        piece.count / (piece.axes[0].to_stride == bytes_ ? piece.axes[0].length : 1);
    nanoseconds += static_cast<double>(runs) * kNanosecondsPerRun;
  }
  nanoseconds += static_cast<double>(bytes) * kNanosecondsPerCopiedByte;
  const int64_t least_parts =
      ceil_div(bytes, std::max(kPartBytes, std::ssize(pieces_) * kPartBytesOfAPiece));
  auto run = [=, pieces = std::move(pieces_), to_slot = to_slot_, margins = margins_,
              kernel = copy_box_kernel(bytes_)](const Task& task) {
    const int64_t parts = bytes > kPartBytes ? round_up<int64_t>(least_parts, thread_count()) : 1;
    const auto copy_box = [&](const Piece& piece) {
      const bool pads = margins && piece.from_slot != kConstant;
      return [&, pads](std::byte* to, const std::byte* from, const Box& box) {
        pads ? copy_padded_box_kernel()(to, from, box, *margins) : kernel(to, from, box);
      };
    };
    parallel_for(parts, nanoseconds, [&](int64_t begin, int64_t end) {
      for (int64_t part = begin; part < end; ++part) {
        for (const Piece& piece : pieces) {
          const std::byte* from =
              piece.from_slot == kConstant ? piece.constant.data() : task.data(piece.from_slot);
          copy_part(piece, copy_box(piece), task.data(to_slot) + piece.to_offset,
                    from + piece.from_offset, part, parts);
        }
      }
    });
  };
  Work work{.nanoseconds = nanoseconds, .run = std::move(run)};
  if (others_.empty()) return work;
  others_.push_back(std::move(work));
  return in_turn(std::move(others_));
}

Work copy_of_view(const Operand& view, const Operand& out) {
  Pieces pieces(out, 1);
  pieces.copy(view, out);
  return pieces.finish();
}

}  // namespace foothill
