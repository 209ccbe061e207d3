// Reading and writing the lanes of registers, with their garbage.
#pragma once

#include "ascendc/ascend950/vector_functions.h"

namespace foothill::ascendc {

using kernel::Gate;
using kernel::kRegisterBytes;
using kernel::Lanes;
using kernel::Register;

// Fills a register that nothing has written with garbage.
const Register& settled(Core& core, Register& held);

// Two 4-bit values are one lane of 8 bits here.
constexpr int lane_bits(const Lanes& lanes) {
  return lanes.element.type == Type::kBool ? lanes.element.bits : std::max(lanes.element.bits, 8);
}
constexpr int size_of(const Lanes& lanes) { return lanes.count * lane_bits(lanes) / 8; }

// A register or a scalar. An absent operand reads as 0.
class LaneReader {
 public:
  LaneReader(Core& core, const Lanes& lanes) : LaneReader(core, lanes, lane_bits(lanes)) {}
  LaneReader(Core& core, const Lanes& lanes, int bits);

  Value operator[](int lane) const {
    if (held_ == nullptr) return scalar_;
    return {lane_at(held_->data, lane, bits_), lane_at(held_->shadow, lane, bits_) != 0,
            held_->origin};
  }

 private:
  const Register* held_ = nullptr;
  int bits_;
  Value scalar_;
};

// Whether each of `count` lanes is on, as 0 or 1. With no mask, all are.
class MaskReader {
 public:
  MaskReader(Core& core, Register* mask, int count)
      : bits_(core, {mask, {Type::kBool, 1}, kRegisterBytes, 1}), stride_(kRegisterBytes / count) {}

  Value operator[](int lane) const { return bits_[lane * stride_]; }
  bool is_on(int lane) const { return (*this)[lane].bits != 0; }

 private:
  LaneReader bits_;
  int stride_;
};

// Builds a result apart from its register, which may also be a source. Its lanes start as 0.
class LaneWriter {
 public:
  explicit LaneWriter(const Lanes& dst) : LaneWriter(dst, lane_bits(dst)) {}
  LaneWriter(const Lanes& dst, int bits);

  // Makes the lanes start as the register has them.
  void keep(Core& core) { result_ = settled(core, *dst_); }

  void set(int lane, const Value& value) {
    set_lane(result_.data, lane, bits_, value.bits);
    set_lane(result_.shadow, lane, bits_, value.is_garbage ? ~uint64_t{0} : 0);
    if (value.is_garbage) result_.origin = value.origin;
  }

  void finish() const { *dst_ = result_; }

 private:
  Register* dst_;
  int bits_;
  Register result_;
};

// Sets each lane that the gate has on to value_of(lane).
void fill_lanes(Core& core, const Gate& gate, const Lanes& dst, FunctionRef<Value(int)> value_of);

// The row's formula for two values.
Value combined(const Row& row, Element element, const Value& a, const Value& b);

}  // namespace foothill::ascendc
