// The weights along one axis, for both kernels. A source is a position in the gradient that comes
// in, and a target is one in the gradient that goes out.
#ifndef BICUBIC_AXIS_H_
#define BICUBIC_AXIS_H_

#include "kernel_operator.h"

namespace bicubic {

using namespace AscendC;

struct Range {
  int64_t begin;
  int64_t end;

  __aicore__ inline int64_t Size() const { return end - begin; }
};

// The four targets that a source goes to. Those past an edge count as the edge.
struct Taps {
  int64_t targets[4];
  float weights[4];
};

struct Axis {
  int64_t sources;
  int64_t targets;
  float step;  // Targets for each source.
  bool alignCorners;

  // Keys' cubic with a = -0.75.
  __aicore__ inline Taps TapsOf(int64_t source) const {
    const auto index = static_cast<float>(source);
    const float position = alignCorners ? step * index : step * (index + 0.5F) - 0.5F;
    const int64_t last = targets - 1;
    int64_t below = last;
    if (position < static_cast<float>(last)) {
      below = position < 0 ? -1 : static_cast<int64_t>(position);
    }
    const float distance = position - static_cast<float>(below);
    const float t = distance < 1 ? distance : 1;
    const float s = 1 - t;

    Taps taps{{},
              {-0.75F * t * s * s, (1.25F * t - 2.25F) * t * t + 1, (1.25F * s - 2.25F) * s * s + 1,
               -0.75F * s * t * t}};
    for (int32_t i = 0; i < 4; ++i) {
      const int64_t target = below - 1 + i;
      taps.targets[i] = target < 0 ? 0 : min(target, last);
    }
    return taps;
  }

  __aicore__ inline float Weight(int64_t source, int64_t target) const {
    const Taps taps = TapsOf(source);
    float weight = 0;
    for (int32_t i = 0; i < 4; ++i) weight += taps.targets[i] == target ? taps.weights[i] : 0;
    return weight;
  }

  // The targets that some of these sources go to.
  __aicore__ inline Range TargetsOf(Range range) const {
    return {TapsOf(range.begin).targets[0], TapsOf(range.end - 1).targets[3] + 1};
  }

  // The sources that go to some of these targets.
  __aicore__ inline Range SourcesOf(Range range) const {
    return {FirstSource(3, range.begin), FirstSource(0, range.end)};
  }

  // The first source whose given tap is at or after `target`. Taps never move back.
  __aicore__ inline int64_t FirstSource(int32_t tap, int64_t target) const {
    Range open{0, sources};
    while (open.Size() > 0) {
      const int64_t middle = open.begin + open.Size() / 2;
      if (TapsOf(middle).targets[tap] < target) {
        open.begin = middle + 1;
      } else {
        open.end = middle;
      }
    }
    return open.begin;
  }
};

// Part `index` of `parts` that are as equal as they can be.
__aicore__ inline Range Share(int64_t total, int64_t index, int64_t parts) {
  return {total * index / parts, total * (index + 1) / parts};
}

}  // namespace bicubic

#endif
