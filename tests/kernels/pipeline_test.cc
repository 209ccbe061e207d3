// The Python tests check values against other libraries. These check that a row's length,
// alignment and kind of store make no difference to them.
#include <gtest/gtest.h>

#include <bit>
#include <cstring>
#include <random>
#include <vector>

#include "base/dtype.h"
#include "kernels/convert.h"
#include "kernels/formula_pipeline.h"
#include "support/guarded_buffer.h"
#include "support/simd_target.h"

namespace foothill::test {
namespace {

using Bytes = std::vector<std::byte>;

constexpr size_t kLongest = 1400;

// Every input is the same row, and there is one output.
void check_every_way(const FormulaPipeline& pipeline, int input_bits, int output_bits) {
  const auto run = [&](std::byte* in, std::byte* out, size_t count, bool stream) {
    const Cursor input{in, input_bits, 0, kUsualLead};
    pipeline.run(std::array{Cursor{out, output_bits, 0, 0}, input, input}, count, 1, stream);
  };
  std::mt19937 random(input_bits);
  Bytes input(kLongest * input_bits / 8);
  for (std::byte& byte : input) byte = static_cast<std::byte>(random());
  Bytes expected(kLongest * output_bits / 8);
  for (size_t i = 0; i < kLongest; i += 2) {
    run(&input[i * input_bits / 8], &expected[i * output_bits / 8], 2, false);
  }

  for (const size_t count : {size_t{62}, size_t{128}, size_t{1030}, kLongest}) {
    const GuardedBuffer in(count * input_bits / 8);
    std::memcpy(in.data(), input.data(), count * input_bits / 8);
    for (const size_t shift : {0, 1, 16, 36}) {
      for (const bool stream : {false, true}) {
        Bytes wanted(shift + count * output_bits / 8 + 64);
        std::memcpy(&wanted[shift], expected.data(), count * output_bits / 8);
        const GuardedBuffer out(wanted.size(), /*guard_start=*/true);
        run(in.data(), out.data() + shift, count, stream);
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
        check_every_way(FormulaPipeline(conversion_pipeline(from, to)), bits_of(from), bits_of(to));
    }
  }
}

// x * scale - y, in INT64. It leaves streaming to its pipeline.
void scaled_difference(const Blocks& blocks) {
  const auto at = [&](int operand, size_t i) {
    const Cursor& cursor = blocks.operands[operand];
    return cursor.data + (cursor.bits == 0 ? i % kRowBlock : i) * sizeof(uint64_t);
  };
  ASSERT_FALSE(blocks.stream);
  for (size_t i = 0; i < blocks.count; ++i) {
    store_unaligned(load_unaligned<uint64_t>(at(1, i)) * load_unaligned<uint64_t>(at(2, i)) -
                        load_unaligned<uint64_t>(at(3, i)),
                    at(0, i));
  }
}

TEST(Pipeline, AFormulaBetweenConversions) {
  const auto conversion = [](aclDataType from, aclDataType to) {
    return from == to ? Pipeline(bits_of(from)) : conversion_pipeline(from, to);
  };
  for (const aclDataType from : {ACL_INT64, ACL_INT8, ACL_COMPLEX128}) {
    for (const aclDataType to : {ACL_INT64, ACL_INT16, ACL_COMPLEX128}) {
      SCOPED_TRACE(name_of(from) + " to " + name_of(to));
      FormulaPipeline pipeline(scaled_difference, false);
      pipeline.add_output(conversion(ACL_INT64, to));
      pipeline.add_input(conversion(from, ACL_INT64));
      pipeline.add_scalar(std::bit_cast<std::array<std::byte, 8>>(int64_t{7}));
      pipeline.add_input(conversion(from, ACL_INT64));
      check_every_way(pipeline, bits_of(from), bits_of(to));
    }
  }
}

}  // namespace
}  // namespace foothill::test
