// The findings that FOOTHILL_CHECKS_OFF can switch off by name.
#pragma once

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

  // The host side of an operator project: docs/ascendc/projects.md.
  kTilingFailure,
  kOutputShape,
  kNeedsContiguous,
  kOverrideSignature,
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
                                            "tiling-failure",
                                            "output-shape",
                                            "needs-contiguous",
                                            "override-signature"};

constexpr std::string_view name_of(Check check) { return kCheckNames[static_cast<int>(check)]; }

FOOTHILL_API bool is_on(Check check);

}  // namespace foothill
