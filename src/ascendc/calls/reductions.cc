// Sums are a tree of pairs, rounded to the element type at each step. The first of equals wins.
#include "ascendc/language/reductions.h"

#include <algorithm>
#include <cmath>

#include "ascendc/calls/lanes.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(ReduceSum, PIPE_V, kProbablyReal);
FOOTHILL_ROW(ReduceMax, PIPE_V, kProbablyReal);
FOOTHILL_ROW(ReduceMin, PIPE_V, kProbablyReal);
FOOTHILL_ROW(Sum, PIPE_V, kProbablyReal);
FOOTHILL_ROW(Mean, PIPE_V, kProbablyReal);
FOOTHILL_ROW(ReduceMean, PIPE_V, kProbablyReal);
FOOTHILL_ROW(ReduceProd, PIPE_V, kProbablyReal);
FOOTHILL_ROW(ReduceAny, PIPE_V, unconfirmed({kUint8, kFloat}));
FOOTHILL_ROW(ReduceAll, PIPE_V, kReduceAny.types);
FOOTHILL_ROW(ReduceXorSum, PIPE_V, unconfirmed({kInt16}));
FOOTHILL_ROW(WholeReduceSum, PIPE_V, confirmed(kRealTypes));
FOOTHILL_ROW(WholeReduceMax, PIPE_V, confirmed(kRealTypes));
FOOTHILL_ROW(WholeReduceMin, PIPE_V, confirmed(kRealTypes));
FOOTHILL_ROW(BlockReduceSum, PIPE_V, confirmed(kRealTypes));
FOOTHILL_ROW(BlockReduceMax, PIPE_V, confirmed(kRealTypes));
FOOTHILL_ROW(BlockReduceMin, PIPE_V, confirmed(kRealTypes));
FOOTHILL_ROW(PairReduceSum, PIPE_V, confirmed(kRealTypes));

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;
using AscendC::ReduceOrder;

namespace {

// Takes values one by one, in constant space.
class Reducer {
 public:
  Reducer(Reduction how, Element element) : how_(how), element_(element) {}

  bool is_empty() const { return count_ == 0; }

  void add(const Value& value, int64_t index) {
    if (value.is_garbage && !garbage_) garbage_ = value.origin;
    double number = is_real(element_.type)
                        ? decoded<float>(element_, value.bits)
                        : static_cast<double>(decoded<int64_t>(element_, value.bits));
    if (!picks()) {
      if (how_ == Reduction::kAny || how_ == Reduction::kAll) number = number != 0 ? 1 : 0;
      int level = 0;
      for (; ((count_ >> level) & 1) != 0; ++level) number = combined(partial_[level], number);
      partial_[level] = number;
    } else if (count_ == 0 || (!std::isnan(best_) &&
                               (std::isnan(number) ||
                                (how_ == Reduction::kMax ? number > best_ : number < best_)))) {
      best_ = number;
      best_bits_ = value.bits;
      best_index_ = index;
    }
    ++count_;
  }

  Value value() const {
    if (picks()) return with_garbage(best_bits_);
    std::optional<double> total;
    for (int level = 0; (count_ >> level) != 0; ++level) {
      if (((count_ >> level) & 1) != 0)
        total = total ? combined(partial_[level], *total) : partial_[level];
    }
    const bool is_mean = how_ == Reduction::kMean || how_ == Reduction::kMeanInFloat;
    return with_garbage(bits_of(total.value_or(0) / (is_mean ? static_cast<double>(count_) : 1)));
  }

  Value index() const { return with_garbage(best_index_); }

  void leave_in(CoreRegisters& registers) const {
    (picks() ? registers.extreme : registers.sum) = {element_, value(), index().bits};
  }

 private:
  uint64_t bits_of(double number) const {
    if (is_real(element_.type)) return encoded(element_, static_cast<float>(number));
    return encoded(element_, static_cast<int64_t>(std::clamp(number, -0x1p62, 0x1p62)));
  }
  bool picks() const { return how_ == Reduction::kMax || how_ == Reduction::kMin; }
  double combined(double a, double b) const {
    if (how_ == Reduction::kAny) return std::max(a, b);
    const double exact = how_ == Reduction::kProduct || how_ == Reduction::kAll ? a * b : a + b;
    if (how_ == Reduction::kMeanInFloat) return static_cast<float>(exact);
    return is_real(element_.type) ? decoded<float>(element_, bits_of(exact)) : exact;
  }
  Value with_garbage(uint64_t bits) const {
    return {bits, garbage_.has_value(), garbage_.value_or(0)};
  }

  Reduction how_;
  Element element_;
  int64_t count_ = 0;
  double partial_[40];  // At each level, the sum of 2^level values if the count has that bit.
  double best_ = 0;
  uint64_t best_bits_ = 0;
  int64_t best_index_ = 0;
  std::optional<OriginId> garbage_;
};

// Adds the lanes that are on, from `first` up to `end`.
void add_lanes(Reducer& reducer, const Core& core, const Track& track, const Chunk& chunk,
               int first, int end, int64_t index_of_lane_zero = 0) {
  for (int lane = first; lane < std::min(end, chunk.lanes); ++lane) {
    if (!chunk.is_on(lane)) continue;
    reducer.add(
        core.memory.value_at(track.address_of(chunk.repeat, lane), bytes_in(track.element, 1)),
        index_of_lane_zero + lane);
  }
}

// Results need only their element's alignment.
void put(Core& core, const Local& dst, Element element, int64_t place, const Value& value) {
  const int64_t size = bytes_in(element, 1);
  core.memory.require_aligned("dst", dst, size);
  core.memory.set_value(
      core.memory.access("dst", dst, place * size, size, core.pipe(), Use::kWrite), size, value);
}

// A device is thought to leave each repeat's result there.
void use_work(Core& core, const Local& work, int64_t bytes) {
  const Buffer* buffer = core.memory.buffer_of(work);
  const int64_t room = buffer != nullptr
                           ? std::max<int64_t>(0, buffer->begin + buffer->bytes - work.address)
                           : bytes;
  if (bytes > room) {
    core.warn(Check::kUbBounds, [&] {
      return text("work has {} bytes, but is thought to need {}, for a result from each repeat{}",
                  room, bytes, core.memory.note_on("work", work));
    });
    bytes = room;
  }
  const OriginId origin = core.origin_here("what a reduction left in its work tensor, at");
  core.memory.write_garbage(vector_access(core, "work", work, bytes, Use::kWrite), bytes, origin);
}

}  // namespace

void reduce_all(Callee callee, Reduction how, const Extent& extent, const Local& dst,
                const Operand& src, const Local& work, bool with_index) {
  Core& core = enter(callee);
  core.require_type("src", src.element);
  if (with_index && how == Reduction::kSum)
    core.stop(Check::kBadArgument, [] { return "a sum has no index"; });
  const Sweep sweep(core, extent, src.element.bits);
  if (sweep.is_empty()) return;
  const Track track = sweep.track("src", src, Use::kRead);

  Reducer reducer(how, src.element);
  sweep.for_each_repeat([&](const Chunk& chunk) {
    add_lanes(reducer, core, track, chunk, 0, chunk.lanes, chunk.repeat * sweep.lanes_per_repeat());
  });
  use_work(core, work, bytes_in(src.element, sweep.repeats() * (with_index ? 2 : 1)));
  put(core, dst, src.element, 0, reducer.value());
  reducer.leave_in(core.registers);
  if (with_index) put(core, dst, src.element, 1, reducer.index());
}

void reduce_groups(Callee callee, Reduction how, Group group, const Extent& extent,
                   const Operand& dst, const Operand& src, ReduceOrder order) {
  Core& core = enter(callee);
  core.require_type("src", src.element);
  core.require_size("dstRepStride", dst.repeat_stride);
  if (how == Reduction::kSum && order != ReduceOrder::ORDER_ONLY_VALUE)
    core.stop(Check::kBadArgument, [] { return "a sum has no index"; });
  const Sweep sweep(core, extent, src.element.bits);
  const Track track = sweep.track("src", src, Use::kRead);
  const int lanes_each = group == Group::kRepeat  ? sweep.lanes_per_repeat()
                         : group == Group::kBlock ? kBlockBytes * 8 / src.element.bits
                                                  : 2;
  const int groups = sweep.lanes_per_repeat() / lanes_each;
  // An index alone takes four bytes.
  const Element result =
      order == ReduceOrder::ORDER_ONLY_INDEX ? Element{Type::kUint32, 32} : src.element;
  const bool is_pair =
      order == ReduceOrder::ORDER_VALUE_INDEX || order == ReduceOrder::ORDER_INDEX_VALUE;
  const bool starts_with_value =
      order == ReduceOrder::ORDER_VALUE_INDEX || order == ReduceOrder::ORDER_ONLY_VALUE;

  Reducer overall(how, src.element);
  sweep.for_each_repeat([&](const Chunk& chunk) {
    // All of a repeat is read before any of it is written.
    std::optional<std::pair<Value, Value>> results[kMostRepeatLanes / 2];
    for (int i = 0; i < groups; ++i) {
      Reducer reducer(how, src.element);
      add_lanes(reducer, core, track, chunk, i * lanes_each, (i + 1) * lanes_each);
      if (!reducer.is_empty()) results[i] = {reducer.value(), reducer.index()};
    }
    for (int i = 0; i < groups; ++i) {
      if (!results[i]) continue;
      if (group == Group::kRepeat)
        overall.add(results[i]->first,
                    chunk.repeat * lanes_each + static_cast<int64_t>(results[i]->second.bits));
      if (dst.is_scalar) continue;
      const int64_t place = (chunk.repeat * dst.repeat_stride * groups + i) * (is_pair ? 2 : 1);
      put(core, dst.tensor, result, place,
          starts_with_value ? results[i]->first : results[i]->second);
      if (is_pair)
        put(core, dst.tensor, result, place + 1,
            starts_with_value ? results[i]->second : results[i]->first);
    }
  });
  if (!overall.is_empty()) overall.leave_in(core.registers);
}

void sum_of_xors(const Extent& extent, const Local& dst, const Operand& a, const Operand& b) {
  Core& core = enter(rows::kReduceXorSum);
  const Element element = a.element;
  core.require_type("src0", element);
  const Sweep sweep(core, extent, element.bits);
  if (sweep.is_empty()) return;
  Source first(sweep, "src0", a);
  Source second(sweep, "src1", b);
  Value sum;  // It wraps.
  sweep.for_each_chunk([&](const Chunk& chunk) {
    const Shadowed x = first.load(chunk);
    const Shadowed y = second.load(chunk);
    for (int lane = 0; lane < chunk.lanes; ++lane)
      sum.bits += lane_at(x.data, lane, element.bits) ^ lane_at(y.data, lane, element.bits);
    if (x.shadow != nullptr || y.shadow != nullptr)
      sum = {sum.bits, true, x.shadow != nullptr ? x.origin : y.origin};
  });
  put(core, dst, element, 0, sum);
}

void reduce_matrix(Callee callee, Reduction how, const Local& dst, const Operand& src, Matrix shape,
                   bool along_rows) {
  Core& core = enter(callee);
  core.require_type("src", src.element);
  for (const int64_t size : {shape.rows, shape.columns, shape.pitch})
    core.require_size("a size of the matrix", size);
  if (core.skips_vector_work() || shape.rows == 0 || shape.columns == 0) return;
  if (shape.columns > shape.pitch) {
    core.stop(Check::kBadArgument, [&] {
      return text("n is {}, but must be at most inner, which is {}", shape.columns, shape.pitch);
    });
  }
  const int64_t size = bytes_in(src.element, 1);
  vector_access(core, "src", src.tensor, 0, Use::kRead);
  for (int64_t row = 0; row < shape.rows; ++row) {
    core.memory.note_source("src", src.tensor, row * shape.pitch * size, shape.columns * size,
                            core.pipe());
  }
  const int64_t source = core.memory.source_address(
      "src", src.tensor, 0, ((shape.rows - 1) * shape.pitch + shape.columns) * size);

  for (int64_t kept = 0; kept < (along_rows ? shape.rows : shape.columns); ++kept) {
    Reducer reducer(how, src.element);
    for (int64_t i = 0; i < (along_rows ? shape.columns : shape.rows); ++i) {
      const int64_t place = along_rows ? kept * shape.pitch + i : i * shape.pitch + kept;
      reducer.add(core.memory.value_at(source + place * size, size), i);
    }
    put(core, dst, src.element, kept, reducer.value());
  }
}

}  // namespace foothill::kernel
