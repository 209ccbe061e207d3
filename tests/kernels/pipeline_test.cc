// The Python tests check values against other libraries. These check that a row's length,
// alignment and kind of store make no difference to them.
#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <vector>

#include "base/dtype.h"
#include "kernels/convert.h"
#include "kernels/shrink.h"
#include "support/guarded_buffer.h"
#include "support/simd_target.h"

namespace foothill::test {
namespace {

using Bytes = std::vector<std::byte>;

constexpr size_t kLongest = 1400;

void check_every_way(const Pipeline& pipeline, int input_bits, int output_bits) {
  std::mt19937 random(input_bits);
  Bytes input(kLongest * input_bits / 8);
  for (std::byte& byte : input) byte = static_cast<std::byte>(random());
  Bytes expected(kLongest * output_bits / 8);
  for (size_t i = 0; i < kLongest; i += 2) {
    const std::byte* pair = &input[i * input_bits / 8];
    pipeline.run({.in = {pair, pair}, .out = &expected[i * output_bits / 8], .count = 2});
  }

  for (const size_t count : {size_t{62}, size_t{128}, size_t{1030}, kLongest}) {
    const GuardedBuffer in(count * input_bits / 8);
    std::memcpy(in.data(), input.data(), count * input_bits / 8);
    for (const size_t shift : {0, 1, 16, 36}) {
      for (const bool stream : {false, true}) {
        Bytes wanted(shift + count * output_bits / 8 + 64);
        std::memcpy(&wanted[shift], expected.data(), count * output_bits / 8);
        const GuardedBuffer out(wanted.size(), /*guard_start=*/true);
        pipeline.run({.in = {in.data(), in.data()},
                      .out = out.data() + shift,
                      .count = count,
                      .stream = stream});
        finish_streaming();
        ASSERT_EQ(std::memcmp(out.data(), wanted.data(), wanted.size()), 0)
            << count << " elements, shifted " << shift << (stream ? ", streamed" : "");
      }
    }
  }
}

TEST(Pipeline, EveryConversion) {
  constexpr DTypeSet kTypes = {ACL_FLOAT,       ACL_FLOAT16,     ACL_BF16,          ACL_DOUBLE,
                               ACL_INT8,        ACL_UINT8,       ACL_INT16,         ACL_UINT16,
                               ACL_INT32,       ACL_UINT32,      ACL_INT64,         ACL_UINT64,
                               ACL_BOOL,        ACL_COMPLEX32,   ACL_COMPLEX64,     ACL_COMPLEX128,
                               ACL_HIFLOAT8,    ACL_FLOAT8_E5M2, ACL_FLOAT8_E4M3FN, ACL_FLOAT4_E2M1,
                               ACL_FLOAT4_E1M2, ACL_INT4};
  for (const aclDataType from : kTypes.members()) {
    for (const aclDataType to : kTypes.members()) {
      SCOPED_TRACE(name_of(from) + " to " + name_of(to));
      if (from != ACL_INT4)
        check_every_way(conversion_pipeline(from, to), bits_of(from), bits_of(to));
    }
  }
}

TEST(Pipeline, Shrinks) {
  for (const aclDataType dtype : {ACL_FLOAT, ACL_FLOAT16, ACL_BF16}) {
    SCOPED_TRACE(name_of(dtype));
    check_every_way(softshrink_pipeline(dtype, 0.3F), bits_of(dtype), bits_of(dtype));
    check_every_way(pass_outside_band_pipeline(dtype, 0.3F), bits_of(dtype), bits_of(dtype));
  }
}

}  // namespace
}  // namespace foothill::test
