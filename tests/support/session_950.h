// For tests that run on an Ascend 950. It must come before any other header of the language.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __CCE_AICORE__ 310
#define __NPU_ARCH__ 3510
// NOLINTEND(bugprone-reserved-identifier)
#define FOOTHILL_CHIP "Ascend950PR_9589"

#include "support/kernel_session.h"

namespace foothill::test {

// One core, with registers that are filled and read through plain loads and stores.
class Bench : public Locals {
 public:
  template <class T>
  T* memory(const Numbers& values) {
    const AscendC::LocalTensor<T> tensor = of<T>(values);
    return tensor.GetPhyAddr();
  }

  template <class T>
  AscendC::Reg::RegTensor<T> holding(const Numbers& values) {
    AscendC::Reg::RegTensor<T> result;
    AscendC::Reg::LoadAlign(result, memory<T>(values));
    return result;
  }

  template <class R>
  Numbers read(const R& source) {
    using T = typename R::ActualT;
    constexpr int kCount = R::REG_NUM * 256 / sizeof(T);
    T* const place = memory<T>(Numbers(kCount));
    AscendC::Reg::StoreAlign(place, source, AscendC::Reg::CreateMask<uint8_t>());
    return {place, place + kCount};
  }

  // 1 for each lane of T that is on.
  template <class T>
  Numbers read_mask(const AscendC::Reg::MaskReg& mask) {
    uint8_t* const bits = memory<uint8_t>(Numbers(32));
    AscendC::Reg::StoreAlign(bits, mask);
    return numbers(256 / sizeof(T), [&](int lane) {
      return bits[lane * sizeof(T) / 8] >> (lane * sizeof(T) % 8) & 1;
    });
  }

  template <class T, class IsOn>
  AscendC::Reg::MaskReg mask_where(const IsOn& is_on) {
    Numbers bytes(32);
    for (size_t lane = 0; lane < 256 / sizeof(T); ++lane)
      bytes[lane * sizeof(T) / 8] += is_on(lane) ? 1 << (lane * sizeof(T) % 8) : 0;
    AscendC::Reg::MaskReg mask;
    AscendC::Reg::LoadAlign(mask, memory<uint8_t>(bytes));
    return mask;
  }
};

// Runs body(bench), and fails if it does not get to its end.
template <class Body>
void on_bench(const Body& body) {
  bool has_ended = false;
  on_cores(1, [&] {
    Bench bench;
    body(bench);
    has_ended = true;
  });
  EXPECT_TRUE(has_ended);
}

}  // namespace foothill::test
