// The benchmark's native half, loaded by api.py.
#include <omp.h>

#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "acl/acl.h"
#include "support/operator_calls.h"

namespace {

using foothill::test::OperatorCall;
using foothill::test::Value;

// Laid out as api.py's _Call.
struct Call {
  const OperatorCall* functions;
  const Value* arguments;
  aclrtStream stream;
};

constexpr size_t kLine = 64;

#ifdef __x86_64__
__attribute__((target("avx"))) void copy_past_cache(char* to, const char* from, size_t bytes) {
  for (size_t i = 0; i < bytes; i += kLine) {
    __builtin_prefetch(from + i + 2048);
    for (const size_t half : {i, i + kLine / 2}) {
      _mm256_stream_ps(reinterpret_cast<float*>(to + half),
                       _mm256_load_ps(reinterpret_cast<const float*>(from + half)));
    }
  }
  _mm_sfence();
}
#else
void copy_past_cache(char* to, const char* from, size_t bytes) { std::memcpy(to, from, bytes); }
#endif

// Enough independent sums to hide the instruction's latency.
constexpr int kChains = 12;

using Floats4 [[gnu::vector_size(16)]] = float;
using Floats8 [[gnu::vector_size(32)]] = float;
using Floats16 [[gnu::vector_size(64)]] = float;

template <class Vector>
[[gnu::always_inline]] inline float run_chains(int64_t count) {
  constexpr int64_t kLanes = sizeof(Vector) / sizeof(float);
  Vector sums[kChains];
  for (int i = 0; i < kChains; ++i) sums[i] = Vector{} + static_cast<float>(count + i);
  for (int64_t left = count; left > 0; left -= kChains * kLanes) {
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = sum * 0.5F + 3;
  }
  float total = 0;
  for (const Vector& sum : sums) total += sum[0] + sum[kLanes - 1];
  return total;
}

#ifdef __x86_64__
[[gnu::target("avx2,fma")]] float multiply_adds(int64_t count) {
  return run_chains<Floats8>(count);
}
[[gnu::target("avx512f")]] float wide_multiply_adds(int64_t count) {
  return run_chains<Floats16>(count);
}
#else
float multiply_adds(int64_t count) { return run_chains<Floats4>(count); }
float wide_multiply_adds(int64_t count) { return multiply_adds(count); }
#endif

}  // namespace

FOOTHILL_BEGIN_C_API

const void* bench_find_operator(const char* name) { return &foothill::test::operator_call(name); }

// All that a client does for one operator, through the public API.
int bench_call(const void* erased) {
  const Call& call = *static_cast<const Call*>(erased);
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  int status = call.functions->plan(call.arguments, &workspace_size, &executor);
  if (status == 0) status = call.functions->launch(nullptr, workspace_size, executor, call.stream);
  return status != 0 ? status : aclrtSynchronizeStream(call.stream);
}

void bench_repeat(const void* call, int times) {
  for (int i = 0; i < times; ++i) bench_call(call);
}

// What the memory system can do, with none of Foothill's code. Both ends start a cache line.
void bench_copy(char* to, const char* from, size_t bytes, bool streaming) {
#pragma omp parallel
  {
    const size_t share = bytes / omp_get_num_threads() / kLine * kLine;
    const size_t start = share * omp_get_thread_num();
    if (streaming) {
      copy_past_cache(to + start, from + start, share);
    } else {
      std::memcpy(to + start, from + start, share);
    }
  }
}

// Reads one word of each cache line, and writes nothing.
uint64_t bench_read(const uint64_t* words, size_t bytes) {
  uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (size_t line = 0; line < bytes / kLine; ++line) {
    const uint64_t* word = words + line * kLine / sizeof(*words);
    __builtin_prefetch(word + 1024 / sizeof(*words));
    sum += *word;
  }
  return sum;
}

float bench_multiply_adds(int64_t count, bool has_avx512) {
  float sum = 0;
#pragma omp parallel reduction(+ : sum)
  sum += (has_avx512 ? wide_multiply_adds : multiply_adds)(count / omp_get_num_threads());
  return sum;
}

FOOTHILL_END_C_API
