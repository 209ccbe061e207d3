#pragma once

#include <cstdint>

#include "tiling/platform/platform_ascendc.h"

namespace Ops::Base {

// The bytes in a block of the Unified Buffer, which is the same on every chip.
template <class Context>
constexpr uint32_t GetUbBlockSize(const Context* /*context*/) {
  return 32;
}

// The bytes in a vector register.
template <class Context>
constexpr uint32_t GetVRegSize(const Context* /*context*/) {
  return 256;
}

template <class Context>
uint32_t GetAicCoreNum(const Context* context) {
  return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAic();
}

template <class Context>
uint32_t GetWorkspaceSize(const Context* context) {
  return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetLibApiWorkSpaceSize();
}

template <class Context>
uint32_t GetAivCoreNum(const Context* context) {
  return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
}

template <class Context>
uint64_t GetUbSize(const Context* context) {
  uint64_t bytes = 0;
  context->GetPlatformInfo()->GetLocalMemSize(fe::LocalMemType::UB, bytes);
  return bytes;
}

}  // namespace Ops::Base
