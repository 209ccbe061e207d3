// For tests of raw cube code. Inputs are small whole numbers, so that every sum is exact.
#pragma once

#include <cmath>

#include "support/kernel_session.h"

namespace foothill::test::cube {

using namespace AscendC;

constexpr int padded(int size, int multiple = 16) {
  return (size + multiple - 1) / multiple * multiple;
}

template <class T>
constexpr int kLine = std::is_same_v<T, int4b_t> ? 64 : 32 / sizeof(T);

inline Numbers scattered(int count, int seed) {
  return numbers(count, [&](int i) { return (i * i * 7 + i * seed + i / 5) % 15 - 7; });
}

inline Numbers transposed(const Numbers& matrix, int rows, int columns) {
  return numbers(rows * columns, [&](int i) { return matrix[i % rows * columns + i / rows]; });
}

struct Problem {
  Numbers product() const {
    return numbers(m * n, [&](int i) {
      double sum = 0;
      for (int term = 0; term < k; ++term) sum += a[i / n * k + term] * b[term * n + i % n];
      return sum;
    });
  }

  int m;
  int n;
  int k;
  Numbers a = scattered(m * k, 3);
  Numbers b = scattered(k * n, 4);
};

// The steps of a product. Each waits for the last.
class CubeSteps {
 public:
  template <class T, TPosition position>
  LocalTensor<T> buffer(int count) {
    PipeBarrier<PIPE_ALL>();
    TBuf<position> made;
    pipe_.InitBuffer(made, count * sizeof(T));
    return made.template Get<T>();
  }

  template <class T>
  LocalTensor<T> nz(const GlobalArray<T>& matrix, int rows, int columns, int height = 0) {
    height = height > 0 ? height : padded(rows);
    const auto l1 = buffer<T, TPosition::A1>(height * padded(columns, std::max(16, kLine<T>)));
    DataCopy(l1, matrix.tensor(), Nd2NzParams(1, rows, columns, 0, columns, height, 1, 0));
    return l1;
  }

  template <class T>
  LocalTensor<T> left(const GlobalArray<T>& a, int m, int k) {
    const auto l1 = nz(a, m, k);
    const int pitch = padded(k, kLine<T>);
    const auto l0 = buffer<T, TPosition::A2>(padded(m) * pitch);
    for (int i = 0; i < padded(m) / 16; ++i)
      LoadData(l0[i * 16 * pitch], l1,
               LoadData2DParams(i, pitch / kLine<T>, padded(m) / 16, 0, 0, false, 0));
    return l0;
  }

  // From B's transpose, whose NZ is B's ZN.
  template <class T>
  LocalTensor<T> right(const GlobalArray<T>& b_transposed, int n, int k) {
    const auto l1 = nz(b_transposed, n, k);
    const int count = padded(n) * padded(k, kLine<T>);
    const auto l0 = buffer<T, TPosition::B2>(count);
    LoadData(l0, l1, LoadData2DParams(0, count / 16 / kLine<T>, 1, 0, 0, false, 0));
    return l0;
  }

  template <class Sum, class T>
  LocalTensor<Sum> multiply(const LocalTensor<T>& a, const LocalTensor<T>& b,
                            const Problem& problem) {
    const auto c = buffer<Sum, TPosition::CO1>(padded(problem.m) * padded(problem.n));
    Mmad(c, a, b, MmadParams(problem.m, problem.n, problem.k, 0, false, true));
    PipeBarrier<PIPE_ALL>();
    return c;
  }

  template <class Sum>
  static void store(const GlobalArray<Sum>& to, const LocalTensor<Sum>& c, const Problem& problem) {
    PipeBarrier<PIPE_ALL>();
    Fixpipe(to.tensor(), c,
            FixpipeParamsV220(problem.n, problem.m, padded(problem.m), problem.n, false));
  }

 private:
  TPipe pipe_;
};

template <class Body>
void on_cube(const Body& body) {
  on_cores(1, [&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
    CubeSteps steps;
    body(steps);
  });
}

template <class T>
using SumOf = std::conditional_t<std::is_integral_v<T>, int32_t, float>;

// Gives `finish` the product in L0C, and returns the `count` results that it stores.
template <class T, class Result = SumOf<T>, class Finish>
Numbers results_of(const Problem& problem, int count, const Finish& finish) {
  const GlobalArray<T> a(problem.a);
  const GlobalArray<T> b(transposed(problem.b, problem.k, problem.n));
  const GlobalArray<Result> results(count);
  on_cube([&](CubeSteps& steps) {
    const auto c = steps.multiply<SumOf<T>>(steps.left(a, problem.m, problem.k),
                                            steps.right(b, problem.n, problem.k), problem);
    finish(steps, results.tensor(), c);
  });
  return results.values();
}

template <class T>
Numbers product_of(const Problem& problem) {
  return results_of<T>(problem, problem.m * problem.n, [&](CubeSteps&, auto to, auto c) {
    Fixpipe(to, c, FixpipeParamsV220(problem.n, problem.m, padded(problem.m), problem.n, false));
  });
}

// `load` gives A and B in L0.
template <class Sum, class Load>
Numbers product_from(const Problem& problem, const Load& load) {
  const GlobalArray<Sum> c(problem.m * problem.n);
  on_cube([&](CubeSteps& steps) {
    const auto [a, b] = load(steps);
    CubeSteps::store(c, steps.multiply<Sum>(a, b, problem), problem);
  });
  return c.values();
}

// The matrix in strips of `width` columns.
inline Numbers in_strips(const Numbers& matrix, int rows, int columns, int width) {
  return numbers(rows * columns, [&](int i) {
    return matrix[i / width % rows * columns + i / (width * rows) * width + i % width];
  });
}

template <class Change>
Numbers changed(const Numbers& values, const Change& change) {
  return numbers(values.size(), [&](int i) { return change(values[i], i); });
}

inline uint64_t scale_word(float scale, int offset = 0, bool is_signed = false) {
  return std::bit_cast<uint32_t>(scale) | static_cast<uint64_t>(offset & 0x1FF) << 37 |
         static_cast<uint64_t>(is_signed) << 46;
}

}  // namespace foothill::test::cube
