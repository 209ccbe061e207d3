// For tests that run a few lines on simulated cores.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "support/global_array.h"

namespace foothill::test {

// Runs `body` as a kernel, which must break no rule.
template <class Body>
void on_cores(int block_dim, const Body& body) {
  testing::internal::CaptureStderr();
  ICPU_RUN_KF(body, block_dim);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

// Local tensors that are filled and read with the scalar unit.
class Locals {
 public:
  template <class T>
  AscendC::LocalTensor<T> empty(size_t count) {
    AscendC::TBuf<> buffer;
    pipe.InitBuffer(buffer, count * sizeof(T));
    return buffer.Get<T>(count);
  }

  template <class T, class Number>
  AscendC::LocalTensor<T> of(const std::vector<Number>& values) {
    const AscendC::LocalTensor<T> tensor = empty<T>(values.size());
    for (size_t i = 0; i < values.size(); ++i) tensor.SetValue(i, values[i]);
    AscendC::PipeBarrier<PIPE_ALL>();
    return tensor;
  }

  template <class T>
  AscendC::LocalTensor<T> filled(size_t count, double value) {
    return of<T>(std::vector<double>(count, value));
  }

  AscendC::TPipe pipe;
};

template <class T>
Numbers values_of(const AscendC::LocalTensor<T>& tensor, size_t count = 0) {
  AscendC::PipeBarrier<PIPE_ALL>();
  Numbers values(count > 0 ? count : tensor.GetSize());
  for (size_t i = 0; i < values.size(); ++i) values[i] = tensor.GetValue(i);
  return values;
}

// formula(0), formula(1) and so on.
template <class Formula>
Numbers numbers(int count, const Formula& formula) {
  Numbers values(count);
  for (int i = 0; i < count; ++i) values[i] = formula(i);
  return values;
}

inline Numbers counting(int count, int first = 0) {
  return numbers(count, [&](int i) { return first + i; });
}

}  // namespace foothill::test
