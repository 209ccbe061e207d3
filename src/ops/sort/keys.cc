#include "ops/sort/keys.h"

#include <bit>
#include <limits>

#include "base/arithmetic.h"

namespace foothill {
namespace {

constexpr Key kTopBit = Key{1} << 63;

Key key_of(uint64_t value) { return value; }
Key key_of(int64_t value) { return static_cast<Key>(value) ^ kTopBit; }

// A negative float's magnitude is negated, which keeps the trailing zeros of a narrow type. The
// sort skips those.
template <class Bits, class T>
Key key_of_float(T value) {
  constexpr int kWidth = 8 * sizeof(Bits);
  constexpr Bits kSign = Bits{1} << (kWidth - 1);
  const auto bits = std::bit_cast<Bits>(value);
  const Bits negation = Bits{0} - (bits >> (kWidth - 1));
  const Bits key = (((bits & ~kSign) ^ negation) - negation) ^ kSign;
  const Bits of_nan = kNanKey >> (64 - kWidth);
  const bool is_nan = (bits & ~kSign) > std::bit_cast<Bits>(std::numeric_limits<T>::infinity());
  return Key{is_nan ? of_nan : key} << (64 - kWidth);
}

Key key_of(float value) { return key_of_float<uint32_t>(value); }
Key key_of(double value) { return key_of_float<uint64_t>(value); }

template <class T>
void write_keys_of(const std::byte* values, std::span<Key> keys, Key reversal) {
  for (size_t i = 0; i < keys.size(); ++i) {
    keys[i] = key_of(load_unaligned<T>(values + i * sizeof(T))) ^ reversal;
  }
}

}  // namespace

void make_keys(aclDataType type, const std::byte* values, std::span<Key> keys, bool descending) {
  const Key reversal = descending ? ~Key{0} : 0;
  with_ordered_type(type, [=]<class T>(T /*zero*/) { write_keys_of<T>(values, keys, reversal); });
}

void copy_picked(aclDataType type, const std::byte* values, std::span<const int64_t> positions,
                 std::byte* to) {
  with_ordered_type(type, [=]<class T>(T /*zero*/) {
    for (size_t i = 0; i < positions.size(); ++i) {
      store_unaligned(load_unaligned<T>(values + positions[i] * sizeof(T)), to + i * sizeof(T));
    }
  });
}

}  // namespace foothill
