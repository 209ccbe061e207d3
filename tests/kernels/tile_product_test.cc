// The bfloat16 kernels also run here with plain code in place of their instructions.
#include "kernels/tile_product.h"

#include <gtest/gtest.h>

#include <bit>
#include <cstring>
#include <random>
#include <vector>

#include "kernels/amx_product.h"
#include "kernels/block_product.h"
#include "kernels/rounded_sums.h"
#include "kernels/tile_product-inl.h"
#include "support/guarded_buffer.h"
#include "support/whole_matrix.h"

namespace foothill::test {
namespace {

[[gnu::always_inline]] inline float dot_of_pairs(uint32_t left, uint32_t right) {
  return __builtin_bit_cast(float, left << 16) * __builtin_bit_cast(float, right << 16) +
         __builtin_bit_cast(float, left >> 16 << 16) * __builtin_bit_cast(float, right >> 16 << 16);
}

// For the target that the tests are compiled for.
struct PlainDot {
  static constexpr int64_t kPerWord = 2;
  using Vector = HWY_NAMESPACE::VFloat;

  static Vector add(Vector sums, Vector left, Vector right) {
    using Words = std::array<uint32_t, HWY_NAMESPACE::kLanes>;
    auto totals = std::bit_cast<std::array<float, HWY_NAMESPACE::kLanes>>(sums);
    for (size_t i = 0; i < totals.size(); ++i) {
      totals[i] += dot_of_pairs(std::bit_cast<Words>(left)[i], std::bit_cast<Words>(right)[i]);
    }
    return std::bit_cast<Vector>(totals);
  }
};

// Eight tiles that check their shapes as the processor does.
struct PlainUnit {
  static inline std::array<uint8_t, 8> rows;
  static inline uint32_t tiles[8][16][16];

  static void configure(const std::array<uint8_t, 8>& given) {
    rows = given;
    std::memset(tiles, 0, sizeof(tiles));
  }
  static void release() { rows = {}; }

  template <int kTile>
  static void zero() {
    std::memset(tiles[kTile], 0, sizeof(tiles[kTile]));
  }
  template <int kTile>
  static void load(const void* from, int64_t pitch) {
    for (int row = 0; row < rows[kTile]; ++row) {
      std::memcpy(tiles[kTile][row], static_cast<const std::byte*>(from) + row * pitch, 64);
    }
  }
  template <int kTile>
  static void load_once(const void* from, int64_t pitch) {
    load<kTile>(from, pitch);
  }
  template <int kTile>
  static void store(void* to, int64_t pitch) {
    for (int row = 0; row < rows[kTile]; ++row) {
      std::memcpy(static_cast<std::byte*>(to) + row * pitch, tiles[kTile][row], 64);
    }
  }
  template <int kSums, int kLeft, int kRight>
  static void add_product() {
    ASSERT_TRUE(rows[kSums] > 0 && rows[kSums] == rows[kLeft] && rows[kRight] == 16);
    for (int row = 0; row < rows[kSums]; ++row) {
      float sums[16];
      std::memcpy(sums, tiles[kSums][row], sizeof(sums));
      for (int k = 0; k < 16; ++k) {
        const uint32_t left = tiles[kLeft][row][k];
        for (int column = 0; column < 16; ++column) {
          sums[column] += dot_of_pairs(left, tiles[kRight][k][column]);
        }
      }
      std::memcpy(tiles[kSums][row], sums, sizeof(sums));
    }
  }
};

constexpr TileKernels kPlainAmx = AmxProduct<PlainUnit>::kernels();
constexpr TileKernels kPlainDots = HWY_NAMESPACE::register_tile_kernels<PlainDot>();

std::vector<const TileKernels*> every_set_of_kernels() {
  std::vector<const TileKernels*> sets{&float_tile_kernels(), bf16_dot_kernels(), amx_kernels(),
                                       &kPlainAmx, &kPlainDots};
  std::erase(sets, nullptr);
  return sets;
}

void check_tile(const TileKernels& kernels, int64_t rows, int64_t depth, int64_t columns,
                std::minstd_rand& random) {
  const auto type = [&] { return kernels.dtype == ACL_BF16 ? ACL_BF16 : any_float_type(random); };
  const WholeMatrix left(rows, depth, type(), any_layout(random), random);
  const WholeMatrix right(depth, columns, type(), any_layout(random), random);
  const WholeMatrix sums(rows, columns, ACL_FLOAT, Layout::kRows, random);
  const GuardedBuffer packed_left(rows * kernels.left_pitch(depth));
  const GuardedBuffer packed_right(kernels.right_bytes(depth, columns));
  std::memset(packed_left.data(), 0xFF, rows * kernels.left_pitch(depth));
  std::memset(packed_right.data(), 0xFF, kernels.right_bytes(depth, columns));
  kernels.pack_left(left.input(), rows, depth, packed_left.data());
  kernels.pack_right(right.input(), depth, columns, packed_right.data());
  const bool adds = random() % 2 == 0;
  auto* floats = reinterpret_cast<float*>(sums.output().data);
  kernels.multiply({rows, columns, depth, packed_left.data(), kernels.left_pitch(depth),
                    packed_right.data(), floats, columns, adds ? floats : nullptr, columns});
  EXPECT_EQ(sums.read(), product_of(left, right, adds ? &sums : nullptr))
      << rows << " x " << depth << " x " << columns << " in panels of " << kernels.panel_columns;
}

TEST(TileProduct, IsExactForWholeNumbersOfAnyShapeAndLayout) {
  std::minstd_rand random(1);
  for (const TileKernels* kernels : every_set_of_kernels()) {
    for (const int64_t rows : {1, 2, 3, 10, 16, 17, 32, 42}) {
      for (const int64_t columns : {1, 16, 29, 32, 48, 64, 83}) {
        check_tile(*kernels, rows, 1 + static_cast<int64_t>(random() % 70), columns, random);
      }
    }
  }
}

// The sums are small enough for every type to hold them.
void check_blocks(TileKernels kernels, int64_t rows, int64_t depth, int64_t columns, Layout of_left,
                  Layout of_right, std::minstd_rand& random) {
  kernels.best_depth = 32;
  const auto type = [&] { return kernels.dtype == ACL_BF16 ? ACL_BF16 : any_float_type(random); };
  const WholeMatrix left(rows, depth, type(), of_left, random);
  const WholeMatrix right(depth, columns, type(), of_right, random);
  const WholeMatrix bias(rows, columns, any_float_type(random), any_layout(random), random);
  const aclDataType result = depth > 100 ? ACL_FLOAT : any_float_type(random);
  const WholeMatrix out(rows, columns, result, any_layout(random), random);
  const bool adds = random() % 2 == 0;
  const MatrixProduct product{rows,
                              columns,
                              depth,
                              left.input(),
                              right.input(),
                              out.output(),
                              adds ? bias.input() : InputMatrix{}};
  ProductMethod(product, kernels).multiply(product);
  EXPECT_EQ(out.read(), product_of(left, right, adds ? &bias : nullptr))
      << rows << " x " << depth << " x " << columns << " in panels of " << kernels.panel_columns;
}

TEST(BlockProduct, JoinsStripsAndBlocksInAnyLayout) {
  std::minstd_rand random(2);
  for (const TileKernels* kernels : every_set_of_kernels()) {
    for (const auto [rows, depth, columns] :
         {std::array{51, 70, 37}, {100, 33, 70}, {9, 40, 1061}}) {
      for (const Layout layout : {Layout::kRows, Layout::kColumns}) {
        check_blocks(*kernels, rows, depth, columns, layout, any_layout(random), random);
      }
    }
  }
}

TEST(BlockProduct, HoldsSumsAndPackedRowsForSomeRowsAtATime) {
  std::minstd_rand random(3);
  TileKernels kernels = float_tile_kernels();
  kernels.best_depth = 32;
  const auto check = [&](int64_t rows, int64_t depth, int64_t columns, Layout layout) {
    const WholeMatrix left(rows, depth, ACL_BF16, layout, random);
    const WholeMatrix right(depth, columns, ACL_BF16, Layout::kRows, random);
    const WholeMatrix out(rows, columns, ACL_BF16, Layout::kRows, random);
    const MatrixProduct product{rows, columns, depth, left.input(), right.input(), out.output()};
    ProductMethod(product, kernels).multiply(product);
    EXPECT_EQ(out.read(), product_of(left, right, nullptr)) << rows;
  };
  check(661, 33, 1000, Layout::kRows);
  check(101, 70, 1030, Layout::kColumns);
}

TEST(BlockProduct, ReadsTheRightFactorOfFewRowsInPlace) {
  std::minstd_rand random(4);
  for (int64_t rows = 1; rows <= 8; ++rows) {
    for (const auto [depth, columns] : {std::array{3, 2}, {61, 93}, {4133, 5}, {9, 4200}}) {
      for (const Layout layout : {Layout::kRows, Layout::kColumns}) {
        check_blocks(float_tile_kernels(), rows, depth, columns, any_layout(random), layout,
                     random);
      }
    }
  }
}

TEST(BlockProduct, RoundsToBf16WithTiesToEvenAndKeepsSubnormalNumbers) {
  constexpr int64_t kCount = 144;
  for (const auto [sum, code] : {std::array<uint32_t, 2>{0x3F80'8000, 0x3F80},
                                 {0xBF81'8000, 0xBF82},
                                 {0x3F80'8001, 0x3F81},
                                 {0x7F7F'FFFF, 0x7F80},
                                 {0x8003'8000, 0x8004}}) {
    for (int64_t place = 0; place < kCount; place += 13) {
      std::vector<float> sums(kCount, 2);
      std::vector<uint16_t> expected(kCount, 0x4000);
      sums[place] = std::bit_cast<float>(sum);
      expected[place] = code;
      std::vector<uint16_t> codes(kCount);
      write_rounded({1, kCount, sums.data(), kCount},
                    {reinterpret_cast<std::byte*>(codes.data()), ACL_BF16, kCount, 1});
      ASSERT_EQ(codes, expected);
    }
  }
}

TEST(TileProduct, PackingFindsAnExtremeValueAnywhere) {
  constexpr int64_t kSide = 35;
  std::vector<std::byte> packed(kSide * kPlainAmx.left_pitch(kSide) * 2);
  for (int64_t place = 0; place < kSide * kSide; place += 3) {
    std::vector<uint16_t> values(kSide * kSide, 0x3F80);
    values[place] = 0x8003;
    values[(place + 1) % values.size()] = 0xFF00;
    values[(place + 2) % values.size()] = 0x8000;
    const InputMatrix by_rows{reinterpret_cast<std::byte*>(values.data()), ACL_BF16, kSide, 1};
    for (const InputMatrix& matrix : {by_rows, by_rows.transposed()}) {
      for (const MagnitudeRange range :
           {kPlainAmx.pack_left(matrix, kSide, kSide, packed.data()),
            kPlainAmx.pack_right(matrix, kSide, kSide, packed.data())}) {
        ASSERT_EQ(range.below_least, 2) << place;
        ASSERT_EQ(range.greatest, 0x7F00) << place;
      }
    }
  }
}

TEST(TileProduct, Bf16InstructionsSuitOnlySumsThatStayNormal) {
  const auto only = [](float value) {
    const auto bits = static_cast<uint16_t>(std::bit_cast<uint32_t>(value) >> 16);
    return MagnitudeRange{static_cast<uint16_t>(bits - 1), bits};
  };
  EXPECT_TRUE(suits_bf16_instructions(only(1), only(0), 1000));
  EXPECT_TRUE(suits_bf16_instructions(only(0x1p-56F), only(0x1p-56F), 1000));
  EXPECT_FALSE(suits_bf16_instructions(only(0x1p-56F), only(0x1p-57F), 1000));
  EXPECT_FALSE(suits_bf16_instructions(only(0x1p100F), only(0x1p-127F), 1));
  EXPECT_TRUE(suits_bf16_instructions(only(0x1p60F), only(0x1p60F), 4));
  EXPECT_FALSE(suits_bf16_instructions(only(0x1p60F), only(0x1p60F), 256));
  EXPECT_FALSE(suits_bf16_instructions(only(HUGE_VALF), only(0x1p-50F), 1));
}

}  // namespace
}  // namespace foothill::test
