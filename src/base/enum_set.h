#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

namespace foothill {

// A constant set of enumerators with values 0 to 63. It contains no value outside that range.
template <class Enum>
class EnumSet {
 public:
  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> members) {
    for (const Enum member : members) insert(member);
  }

  constexpr void insert(Enum member) { bits_ |= uint64_t{1} << static_cast<unsigned>(member); }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr bool contains(Enum value) const {
    const auto bit = static_cast<unsigned>(value);
    return bit < kCapacity && ((bits_ >> bit) & 1U) != 0;
  }

  std::vector<Enum> members() const {
    std::vector<Enum> found;
    for (unsigned bit = 0; bit < kCapacity; ++bit) {
      if (contains(static_cast<Enum>(bit))) found.push_back(static_cast<Enum>(bit));
    }
    return found;
  }

 private:
  static constexpr unsigned kCapacity = 64;
  uint64_t bits_ = 0;
};

}  // namespace foothill
