// In each CASE, a comment gives the one report that the faulty kernel must get at the line after
// it. The correct twin must get none. test_rules.py reads those comments.
#pragma once

#include <map>
#include <string>

#include "lib/matmul_intf.h"

using namespace AscendC;

constexpr int kElements = 252;  // Of x and y, so that each ends inside a block.
constexpr int64_t kSystemBytes = 16 << 20;

inline bool faulty = false;

struct Kernel {
  template <class T = float>
  LocalTensor<T> buffer(int count) {
    TBuf<> made;
    pipe.InitBuffer(made, count * sizeof(T));
    return made.Get<T>();
  }

  template <class T = float>
  LocalTensor<T> zeros(int count) {
    const LocalTensor<T> tensor = buffer<T>(count);
    Duplicate(tensor.template ReinterpretCast<uint16_t>(), 0, count * sizeof(T) / 2);
    PipeBarrier<PIPE_ALL>();
    return tensor;
  }

  TPipe pipe;
  GlobalTensor<float> x;
  GlobalTensor<float> y;
  GM_ADDR workspace = nullptr;
};

struct Case {
  int faulty_blocks;
  int correct_blocks;
  void (*body)(Kernel&);
};
inline std::map<std::string, Case> cases;

#define CASE_ON(name, faulty_blocks, correct_blocks)                                             \
  void name([[maybe_unused]] Kernel& k);                                                         \
  const bool name##_known = cases.insert({#name, {faulty_blocks, correct_blocks, name}}).second; \
  void name([[maybe_unused]] Kernel& k)
#define CASE(name, blocks) CASE_ON(name, blocks, blocks)

inline void finish_pipes_if(bool condition) {
  if (condition) PipeBarrier<PIPE_ALL>();
}

template <HardEvent event>
void flag_if(bool condition) {
  if (!condition) return;
  SetFlag<event>(EVENT_ID0);
  WaitFlag<event>(EVENT_ID0);
}

inline void flush(const GlobalTensor<float>& place) {
  DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(place);
}
