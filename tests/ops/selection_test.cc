// What the gather and scatter loops offer beyond the operators that use them.
#include "loops/index/selection.h"

#include <gtest/gtest.h>

#include <random>

#include "base/error.h"
#include "support/direct_work.h"
#include "support/session.h"

namespace foothill::test {
namespace {

constexpr int kIndexed = Selection::kIndexed;

using Indices = std::vector<int64_t>;

Indices random_indices(size_t count, int64_t length) {
  std::mt19937 random(count);
  Indices indices(count);
  for (int64_t& index : indices) index = static_cast<int64_t>(random() % length);
  return indices;
}

// Their sums depend on the order of addition.
Floats random_floats(size_t count) {
  std::mt19937 random(count);
  Floats values(count);
  for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
  return values;
}

// Holds gather and both kinds of scatter to plain loops. `place_of` gives the place in the table
// for each element of the dense tensor.
void expect_places(const Indices& table_shape, const Indices& dense_shape,
                   const std::function<Selection(DirectWork&, const Operand&)>& select,
                   const std::function<int64_t(int64_t)>& place_of) {
  const Floats start = random_floats(contiguous_view(table_shape, ACL_FLOAT).count());
  Floats source = random_floats(contiguous_view(dense_shape, ACL_FLOAT).count());
  Floats gathered(source.size());
  Floats replaced = start;
  Floats added = start;
  for (int64_t i = 0; i < std::ssize(source); ++i) {
    gathered[i] = start[place_of(i)];
    replaced[place_of(i)] = source[i];
    added[place_of(i)] += source[i];
  }
  for (const int threads : {1, 2, 7}) {
    Floats table = start;
    Floats out(source.size());
    DirectWork work;
    const Selection selection =
        select(work, work.tensor("table", table, table_shape, Access::kScatter));
    const Operand from = work.tensor("source", source, dense_shape);
    work.run(gather(selection, work.tensor("out", out, dense_shape, Access::kWrite)), threads);
    EXPECT_TRUE(out == gathered) << threads;
    work.run(scatter(selection, from, Combine::kAdd), threads);
    EXPECT_TRUE(table == added) << threads;
    std::ranges::copy(start, table.begin());
    work.run(scatter(selection, from, Combine::kReplace), threads);
    EXPECT_TRUE(table == replaced) << threads;
  }
}

TEST(Selection, RowsAsInAnEmbedding) {
  Indices rows = random_indices(200, 9);
  expect_places(
      {9, 1100}, {10, 20, 1100},
      [&](DirectWork& work, const Operand& table) {
        return slices_along(table, 0, work.tensor("index", rows, {10, 20}));
      },
      [&](int64_t i) { return rows[i / 1100] * 1100 + i % 1100; });
}

TEST(Selection, AnIndexForEachElementOfARow) {
  Indices columns = random_indices(300 * 200, 50);
  expect_places(
      {310, 50}, {300, 200},
      [&](DirectWork& work, const Operand& table) {
        return Selection{table, {0, kIndexed}, {{work.tensor("index", columns, {300, 200}), 0b10}}};
      },
      [&](int64_t i) { return i / 200 * 50 + columns[i]; });
}

TEST(Selection, AnIndexForEachElementOfAColumn) {
  Indices rows = random_indices(300 * 200, 5);
  expect_places(
      {5, 200}, {300, 200},
      [&](DirectWork& work, const Operand& table) {
        return Selection{table, {kIndexed, 1}, {{work.tensor("index", rows, {300, 200}), 0b01}}};
      },
      [&](int64_t i) { return rows[i] * 200 + i % 200; });
}

TEST(Selection, TwoIndicesThatBroadcastAroundAFreeAxis) {
  Indices first = random_indices(40, 6);
  Indices last = random_indices(30, 7);
  Indices last_from_end = last;
  for (int64_t& index : last_from_end) index -= 7;
  expect_places(
      {6, 20, 7}, {40, 30, 20},
      [&](DirectWork& work, const Operand& table) {
        return Selection{table,
                         {kIndexed, kIndexed, 1},
                         {{work.tensor("first", first, {40, 1, 1}), 0b001},
                          {work.tensor("last", last_from_end, {1, 30, 1}), 0b100, true}}};
      },
      [&](int64_t i) { return (first[i / 600] * 20 + i % 20) * 7 + last[i / 20 % 30]; });
}

// As the gradient of max pooling has it. The image is the 4 by 5 corner of one that is 4 by 8.
TEST(Selection, OneIndexForTwoAxes) {
  Indices pixels = random_indices(900 * 6, 20);
  expect_places(
      {900, 4, 8}, {900, 6},
      [&](DirectWork& work, Operand table) {
        table.dims[2] = 5;
        return Selection{table, {0, kIndexed}, {{work.tensor("index", pixels, {900, 6}), 0b110}}};
      },
      [&](int64_t i) { return i / 6 * 32 + pixels[i] / 5 * 8 + pixels[i] % 5; });
}

TEST(Selection, ReportsTheFirstBadEntryAndWritesNothing) {
  Indices rows(3);
  Indices columns(50'000);
  columns[20'000] = -1;
  columns[45'000] = 4;
  Floats table(8);
  Floats source(150'000, 1);
  DirectWork work;
  const Selection selection{work.tensor("table", table, {2, 4}, Access::kScatter),
                            {kIndexed, kIndexed},
                            {{work.tensor("rows", rows, {3, 1}), 0b01},
                             {work.tensor("columns", columns, {1, 50'000}), 0b10}}};
  try {
    work.run(scatter(selection, work.tensor("source", source, {3, 50'000}), Combine::kAdd), 7);
    ADD_FAILURE() << "the indices were accepted";
  } catch (const Error& error) {
    EXPECT_TRUE(error.is_index_error());
    EXPECT_STREQ(error.what(), "columns[20000] is -1, but must be from 0 to 3");
  }
  EXPECT_EQ(table, Floats(8));
}

TEST(Selection, AnnouncesThatAddingReadsAndWritesOnlyTheSelectedRows) {
  Indices rows{3, 1};
  Floats values(10);
  Floats source(4);
  DirectWork work;
  const Operand table = work.tensor("table", values, {5, 2}, Access::kScatter);
  const Selection selection = slices_along(table, 0, work.tensor("index", rows, {2}));
  const std::vector<Touch> touches = work.announced(
      scatter(selection, work.tensor("source", source, {2, 2}), Combine::kAdd), table);
  ASSERT_EQ(touches.size(), 2);
  EXPECT_EQ(touches[0].use, Usage::kRead);
  EXPECT_EQ(touches[1].use, Usage::kWrite);
  for (const Touch& touch : touches) {
    Indices bounds;
    touch.bytes.for_each_run([&](ByteRange run) {
      bounds.insert(bounds.end(), {run.begin, run.end});
      return true;
    });
    EXPECT_EQ(bounds, (Indices{24, 32, 8, 16}));
  }
}

// Adds both elements of `source` to the one of `table`.
template <class T, class Source = T>
std::vector<T> sum_in(aclDataType dtype, std::vector<T> table, std::vector<Source> source) {
  Indices index(2);
  DirectWork work;
  const Selection selection =
      slices_along(work.tensor("table", table, {1}, Access::kScatter, dtype), 0,
                   work.tensor("index", index, {2}));
  const aclDataType from = std::is_same_v<T, Source> ? dtype : kDTypeOf<Source>;
  work.run(
      scatter(selection, work.tensor("source", source, {2}, Access::kRead, from), Combine::kAdd));
  return table;
}

TEST(Selection, AddsInEveryTypeThatHasAddition) {
  using Bytes = std::vector<uint8_t>;
  using Shorts = std::vector<uint16_t>;
  using Doubles = std::vector<double>;
  EXPECT_EQ(sum_in<uint8_t>(ACL_BOOL, {0}, {1, 1}), Bytes{1});
  EXPECT_EQ(sum_in<uint8_t>(ACL_UINT8, {200}, {50, 10}), Bytes{4});
  EXPECT_EQ(sum_in<uint16_t>(ACL_INT16, {200}, {50, 10}), Shorts{260});
  EXPECT_EQ(sum_in<int32_t>(ACL_INT32, {INT32_MAX}, {2, -1}), std::vector<int32_t>{INT32_MIN});
  EXPECT_EQ(sum_in<int64_t>(ACL_INT64, {INT64_MAX}, {-1, -1}), Indices{INT64_MAX - 2});
  EXPECT_EQ(sum_in<double>(ACL_DOUBLE, {1}, {0.5, 0x1p-40}), Doubles{1.5 + 0x1p-40});
  EXPECT_EQ(sum_in<float>(ACL_COMPLEX64, {1, 2}, {10, 20, 100, 200}), (Floats{111, 222}));
  EXPECT_EQ(sum_in<double>(ACL_COMPLEX128, {1, 2}, {10, 20, 100, 200}), (Doubles{111, 222}));
  // The codes are those of 1, 2 and 4.
  EXPECT_EQ(sum_in<uint16_t>(ACL_FLOAT16, {0x3C00}, {0x3C00, 0x4000}), Shorts{0x4400});
  EXPECT_EQ(sum_in<uint16_t>(ACL_BF16, {0x3F80}, {0x3F80, 0x4000}), Shorts{0x4080});
  EXPECT_EQ(sum_in<uint16_t>(ACL_COMPLEX32, {0x3C00, 0}, {0x3C00, 0x3C00, 0x4000, 0x3C00}),
            (Shorts{0x4400, 0x4000}));
  EXPECT_EQ((sum_in<float, int32_t>(ACL_FLOAT, {0.5}, {2, 3})), Floats{5.5});
  EXPECT_THROW(sum_in<uint8_t>(ACL_FLOAT8_E5M2, {0}, {0, 0}), Error);
}

}  // namespace
}  // namespace foothill::test
