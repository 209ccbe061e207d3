// Packs the factors of a TileProduct. Both are seen as lines that run in depth: the rows of the
// left factor, and the columns of the right one.
#include <algorithm>

#include "kernels/dispatch.h"
#include "kernels/tile_product.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/tile_packing.cc"
#include <hwy/foreach_target.h>

#include "kernels/codecs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// A format loads neighbouring words: along one line, or across lines whose elements are adjacent.
template <class Codec>
struct FloatWords {
  static constexpr int64_t kPerWord = 1;

  template <class D>
  static HWY_INLINE hn::Vec<D> along(D d, const std::byte* from) {
    return hn::BitCast(d, Codec::load(from, hn::Rebind<float, D>()));
  }
  template <class D>
  static HWY_INLINE hn::Vec<D> across(D d, const std::byte* from, int64_t /*depth_pitch*/) {
    return along(d, from);
  }
  static HWY_INLINE uint32_t element(const std::byte* from) {
    if constexpr (Codec::kBytes == 4) return load_unaligned<uint32_t>(from);
    return hn::GetLane(along(hn::CappedTag<uint32_t, 1>(), from));
  }
};

struct PairWords {
  static constexpr int64_t kPerWord = 2;

  template <class D>
  static HWY_INLINE hn::Vec<D> along(D d, const std::byte* from) {
    return load(d, from);
  }
  template <class D>
  static HWY_INLINE hn::Vec<D> across(D d, const std::byte* from, int64_t depth_pitch) {
#if HWY_TARGET != HWY_SCALAR
    if constexpr (hn::MaxLanes(D()) == 4) {
      const hn::Repartition<uint16_t, D> block;
      const hn::Half<decltype(block)> half;
      return hn::BitCast(
          d, hn::InterleaveLower(block, hn::ZeroExtendVector(block, load(half, from)),
                                 hn::ZeroExtendVector(block, load(half, from + depth_pitch))));
    }
#endif
    return load_widened<uint16_t>(d, from) |
           hn::ShiftLeft<16>(load_widened<uint16_t>(d, from + depth_pitch));
  }
  static HWY_INLINE uint32_t element(const std::byte* from) {
    return load_unaligned<uint16_t>(from);
  }
};

// Finds the range of bfloat16 values, which come singly or in vectors of pairs.
class RangeFinder {
 public:
  HWY_INLINE RangeFinder()
      : below_least_(hn::Set(Halves(), UINT16_MAX)), greatest_(hn::Zero(Halves())) {}

  HWY_INLINE void include(uint32_t element) {
    const auto magnitude = static_cast<uint16_t>(element & kMagnitudeBits);
    singles_.include({static_cast<uint16_t>(magnitude - 1), magnitude});
  }

#if HWY_TARGET != HWY_SCALAR
  HWY_INLINE void include(VBits pairs) {
    const auto magnitudes = hn::BitCast(Halves(), pairs) & hn::Set(Halves(), kMagnitudeBits);
    below_least_ = hn::Min(below_least_, magnitudes - hn::Set(Halves(), 1));
    greatest_ = hn::Max(greatest_, magnitudes);
  }
#endif

  HWY_INLINE MagnitudeRange range() const {
    constexpr size_t kCount = hn::MaxLanes(Halves());
    uint16_t below_least[kCount];
    uint16_t greatest[kCount];
    hn::StoreU(below_least_, Halves(), below_least);
    hn::StoreU(greatest_, Halves(), greatest);
    MagnitudeRange range = singles_;
    for (size_t i = 0; i < kCount; ++i) range.include({below_least[i], greatest[i]});
    return range;
  }

 private:
  using Halves = hn::ScalableTag<uint16_t>;
  static constexpr uint16_t kMagnitudeBits = 0x7FFF;

  MagnitudeRange singles_;
  hn::Vec<Halves> below_least_;
  hn::Vec<Halves> greatest_;
};

struct Stretch {
  int64_t begin;
  int64_t end;

  // Its first whole steps that lie before `limit`.
  Stretch whole(int64_t step, int64_t limit) const {
    return {begin, begin + std::max<int64_t>(std::min(end, limit) - begin, 0) / step * step};
  }
};

// Where packed words go. On the left, a line's words are adjacent, and lines are `pitch` bytes
// apart. On the right it is the other way round.
template <bool kIsLeft>
struct PackedPlaces {
  std::byte* data;  // Of the first word of `first_line`.
  int64_t first_line;
  int64_t pitch;

  HWY_INLINE std::byte* at(int64_t line, int64_t word) const {
    line -= first_line;
    return data + (kIsLeft ? line * pitch + word * kPackedWordBytes
                           : word * pitch + line * kPackedWordBytes);
  }
};

// With kAlong, a line's elements are adjacent in the source. If the packed words are adjacent in
// the same direction, a move copies one vector. Otherwise it transposes a block, which has four
// adjacent words from each of kLanes places. What whole moves leave is packed word by word.
template <class Format, bool kAlong, bool kIsLeft>
class Packer {
 public:
  using Places = PackedPlaces<kIsLeft>;

  // The rows of `source` are the lines.
  HWY_INLINE Packer(const InputMatrix& source, int64_t lines, int64_t depth)
      : data_(source.data),
        line_pitch_(source.row_stride * source.element_bytes()),
        depth_pitch_(source.column_stride * source.element_bytes()),
        lines_(lines),
        depth_(depth),
        has_vectors_(kLanes > 1 && (kAlong ? source.column_stride : source.row_stride) == 1) {}

  // Lines and words beyond the source are padding.
  HWY_INLINE void pack(Stretch lines, Stretch words, const Places& to) {
    // Moves along lines also fill the surplus ones, with the last line. Their sums are dropped.
    const int64_t line_limit = kAlong ? lines.end : lines_;
    const Stretch moved_lines = lines.whole(kLineStep, has_vectors_ ? line_limit : 0);
    const Stretch moved_words = words.whole(kWordStep, depth_ / Format::kPerWord);
    pack_by_moves(moved_lines, moved_words, to);
    if (moved_words.end < words.end) pack_by_words(moved_lines, {moved_words.end, words.end}, to);
    pack_by_words({moved_lines.end, lines.end}, words, to);
  }

  HWY_INLINE MagnitudeRange range() const {
    return kFindsRange ? finder_.range() : MagnitudeRange();
  }

 private:
  static constexpr bool kFindsRange = Format::kPerWord == 2;
  static constexpr bool kTransposes = kAlong != kIsLeft;
  // What one move takes from the source: adjacent words, and places that are apart.
  static constexpr int64_t kAdjacentStep = kTransposes ? 4 : kLanes;
  static constexpr int64_t kApartStep = kTransposes ? kLanes : 1;
  static constexpr int64_t kLineStep = kAlong ? kApartStep : kAdjacentStep;
  static constexpr int64_t kWordStep = kAlong ? kAdjacentStep : kApartStep;

  // In the order of the source's memory.
  HWY_INLINE void pack_by_moves(Stretch lines, Stretch words, const Places& to) {
    if constexpr (kAlong) {
      for (int64_t line = lines.begin; line < lines.end; line += kLineStep) {
        for (int64_t word = words.begin; word < words.end; word += kWordStep) {
          move(line, word, to.at(line, word), to.pitch);
        }
      }
    } else {
      for (int64_t word = words.begin; word < words.end; word += kWordStep) {
        for (int64_t line = lines.begin; line < lines.end; line += kLineStep) {
          move(line, word, to.at(line, word), to.pitch);
        }
      }
    }
  }

  HWY_INLINE void pack_by_words(Stretch lines, Stretch words, const Places& to) {
    for (int64_t line = lines.begin; line < lines.end; ++line) {
      for (int64_t word = words.begin; word < words.end; ++word) {
        store_unaligned(word_at(line, word), to.at(line, word));
      }
    }
  }

  HWY_INLINE uint32_t word_at(int64_t line, int64_t word) {
    uint32_t value = 0;
    for (int64_t i = 0, k = word * Format::kPerWord; i < Format::kPerWord; ++i, ++k) {
      if (line >= lines_ || k >= depth_) break;
      const uint32_t element = Format::element(data_ + line * line_pitch_ + k * depth_pitch_);
      value |= element << 16 * i;
      if constexpr (kFindsRange) finder_.include(element);
    }
    return value;
  }

#if HWY_TARGET == HWY_SCALAR
  void move(int64_t /*line*/, int64_t /*word*/, std::byte* /*to*/, int64_t /*pitch*/) {}
#else
  // Adjacent words, from the place that is `apart` on in the other direction.
  template <class D>
  HWY_INLINE hn::Vec<D> read(D d, int64_t line, int64_t word, int64_t apart) const {
    if constexpr (kAlong) {
      return Format::along(d, data_ + std::min(line + apart, lines_ - 1) * line_pitch_ +
                                  word * Format::kPerWord * depth_pitch_);
    } else {
      return Format::across(
          d, data_ + line * line_pitch_ + (word + apart) * Format::kPerWord * depth_pitch_,
          depth_pitch_);
    }
  }

  // Four words from every fourth place. The loads cross the 16-byte blocks, so no shuffle has to.
  template <class D>
  HWY_INLINE hn::Vec<D> read_blocks(D d, int64_t line, int64_t word, int64_t apart) const {
    constexpr int64_t kCount = hn::MaxLanes(D());
    if constexpr (kCount == 4) {
      return read(d, line, word, apart);
    } else {
      const hn::Half<D> half;
      return hn::Combine(d, read_blocks(half, line, word, apart + kCount / 2),
                         read_blocks(half, line, word, apart));
    }
  }

  HWY_INLINE void write(VBits words, std::byte* to) {
    store(words, to);
    if constexpr (kFindsRange) finder_.include(words);
  }

  HWY_INLINE void move(int64_t line, int64_t word, std::byte* to, [[maybe_unused]] int64_t pitch) {
    const Bits d;
    if constexpr (kTransposes) {
      const VBits first = read_blocks(d, line, word, 0);
      const VBits second = read_blocks(d, line, word, 1);
      const VBits third = read_blocks(d, line, word, 2);
      const VBits fourth = read_blocks(d, line, word, 3);
      const VBits low_even = hn::InterleaveLower(d, first, third);
      const VBits low_odd = hn::InterleaveLower(d, second, fourth);
      const VBits high_even = hn::InterleaveUpper(d, first, third);
      const VBits high_odd = hn::InterleaveUpper(d, second, fourth);
      write(hn::InterleaveLower(d, low_even, low_odd), to);
      write(hn::InterleaveUpper(d, low_even, low_odd), to + pitch);
      write(hn::InterleaveLower(d, high_even, high_odd), to + 2 * pitch);
      write(hn::InterleaveUpper(d, high_even, high_odd), to + 3 * pitch);
    } else {
      write(read(d, line, word, 0), to);
    }
  }
#endif

  const std::byte* data_;
  int64_t line_pitch_;
  int64_t depth_pitch_;
  int64_t lines_;
  int64_t depth_;
  bool has_vectors_;
  RangeFinder finder_;
};

template <class Format, bool kAlong, bool kIsLeft>
HWY_NOINLINE MagnitudeRange pack_as(const TileKernels& kernels, const InputMatrix& source,
                                    int64_t lines, int64_t depth, std::byte* to) {
  Packer<Format, kAlong, kIsLeft> packer(source, lines, depth);
  const int64_t words = kernels.words(depth);
  if constexpr (kIsLeft) {
    packer.pack({0, lines}, {0, words}, {to, 0, kernels.left_pitch(depth)});
  } else {
    // The source is read a few of its runs at a time, each from end to end.
    const int64_t slab = kAlong ? words : 8;
    const int64_t padded = round_up(lines, kernels.column_step);
    const int64_t panel = kernels.panel_columns;
    for (int64_t word = 0; word < words; word += slab) {
      for (int64_t line = 0; line < padded; line += panel) {
        const int64_t width = std::min(panel, padded - line);
        packer.pack({line, line + width}, {word, std::min(word + slab, words)},
                    {to + line * words * kPackedWordBytes, line, width * kPackedWordBytes});
      }
    }
  }
  return packer.range();
}

template <class Format, bool kIsLeft>
auto packer_for(const InputMatrix& source) {
  return kLanes == 1 || source.column_stride == 1 ? pack_as<Format, true, kIsLeft>
                                                  : pack_as<Format, kLanes == 1, kIsLeft>;
}

template <bool kIsLeft>
MagnitudeRange pack(const TileKernels& kernels, const InputMatrix& source, int64_t lines,
                    int64_t depth, std::byte* to) {
  const auto packer = kernels.dtype == ACL_BF16   ? packer_for<PairWords, kIsLeft>(source)
                      : source.dtype == ACL_FLOAT ? packer_for<FloatWords<Float32>, kIsLeft>(source)
                      : source.dtype == ACL_BF16 ? packer_for<FloatWords<BFloat16>, kIsLeft>(source)
                                                 : packer_for<FloatWords<Float16>, kIsLeft>(source);
  return packer(kernels, source, lines, depth, to);
}

constexpr auto kPackLeft = pack<true>;
constexpr auto kPackRight = pack<false>;

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

MagnitudeRange TileKernels::pack_left(const InputMatrix& left, int64_t rows, int64_t depth,
                                      std::byte* to) const {
  return (*FOOTHILL_DISPATCH(kPackLeft))(*this, left, rows, depth, to);
}

MagnitudeRange TileKernels::pack_right(const InputMatrix& right, int64_t depth, int64_t columns,
                                       std::byte* to) const {
  return (*FOOTHILL_DISPATCH(kPackRight))(*this, right.transposed(), columns, depth, to);
}

}  // namespace foothill
#endif
