// The findings that FOOTHILL_CHECKS_OFF can switch off by name.
#pragma once

#include <iterator>
#include <string_view>

#include "base/export.h"

namespace foothill {

enum class Check {
  // The device's rules for kernels: docs/ascendc/rules.md.
  kUbAlignment,
  kCopySize,
  kUbOverflow,
  kUbBounds,
  kGmBounds,
  kGmTail,
  kCompareSize,
  kSelectReserve,
  kRepeatLimit,
  kMaskLimit,
  kCopyLimit,
  kUnsupportedType,
  kPipeHazard,
  kScalarWait,
  kEventFlag,
  kQueueUse,
  kPipeLimit,
  kCacheLine,
  kGmRace,
  kBarrier,
  kEndlessPoll,
  kBlockDim,
  kUninitialisedOutput,
  kAtomicLeftOn,
  kOperandOverlap,
  kWorkspaceSize,
  kTilingKey,
  kBadArgument,
  kAssertion,
  kCrash,
  kUnwrittenOutput,
  kApproximation,
  kDeviceCompiler,
  kDroppedLaunch,

  // The host side of an operator project: docs/ascendc/projects.md.
  kTilingFailure,
  kOutputShape,
  kNeedsContiguous,
  kOverrideSignature,

  // The errors of checking mode: docs/checking.md.
  kHostAccess,
  kHostPointer,
  kCopyKind,
  kWrongDevice,
  kOutOfBounds,
  kUseAfterFree,
  kDoubleFree,
  kBadFree,
  kUninitialisedRead,
  kMissingSync,
  kPinnedInUse,
  kStreamRace,
  kSpentExecutor,
  kBadHandle,
  kIndexOutOfRange,
  kWorkspace,

  // Its warnings.
  kFreeInUse,
  kOutputOverlap,
  kChipRefusal,
  kDeviceHazard,
  kLeak,
  kNan,
};

// In the order of the enumerators.
constexpr std::string_view kCheckNames[] = {"ub-alignment",
                                            "copy-size",
                                            "ub-overflow",
                                            "ub-bounds",
                                            "gm-bounds",
                                            "gm-tail",
                                            "compare-size",
                                            "select-reserve",
                                            "repeat-limit",
                                            "mask-limit",
                                            "copy-limit",
                                            "unsupported-type",
                                            "pipe-hazard",
                                            "scalar-wait",
                                            "event-flag",
                                            "queue-use",
                                            "pipe-limit",
                                            "cache-line",
                                            "gm-race",
                                            "barrier",
                                            "endless-poll",
                                            "block-dim",
                                            "uninitialised-output",
                                            "atomic-left-on",
                                            "operand-overlap",
                                            "workspace-size",
                                            "tiling-key",
                                            "bad-argument",
                                            "assertion",
                                            "crash",
                                            "unwritten-output",
                                            "approximation",
                                            "device-compiler",
                                            "dropped-launch",
                                            "tiling-failure",
                                            "output-shape",
                                            "needs-contiguous",
                                            "override-signature",
                                            "host-access",
                                            "host-pointer",
                                            "copy-kind",
                                            "wrong-device",
                                            "out-of-bounds",
                                            "use-after-free",
                                            "double-free",
                                            "bad-free",
                                            "uninitialised-read",
                                            "missing-sync",
                                            "pinned-in-use",
                                            "stream-race",
                                            "spent-executor",
                                            "bad-handle",
                                            "index-out-of-range",
                                            "workspace",
                                            "free-in-use",
                                            "output-overlap",
                                            "chip-refusal",
                                            "device-hazard",
                                            "leak",
                                            "nan"};
static_assert(std::size(kCheckNames) == static_cast<size_t>(Check::kNan) + 1);

constexpr Check kFirstErrorOfCheckingMode = Check::kHostAccess;
constexpr Check kFirstWarningOfCheckingMode = Check::kFreeInUse;

constexpr std::string_view name_of(Check check) { return kCheckNames[static_cast<int>(check)]; }

FOOTHILL_API bool is_on(Check check);

}  // namespace foothill
