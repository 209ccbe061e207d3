#include <algorithm>
#include <numeric>

#include "support/kernel_session.h"

namespace foothill::test {
namespace {

using namespace AscendC;

// With many ties.
Numbers scores(int count) {
  return numbers(count, [](int i) { return i * 37 % 101 - 50; });
}

// The places of the values, downward within each group and with ties in their order.
Numbers order_of(const Numbers& values, int group) {
  Numbers places = counting(values.size());
  for (auto first = places.begin(); first != places.end(); first += group)
    std::stable_sort(first, first + group, [&](int a, int b) { return values[a] > values[b]; });
  return places;
}

template <class T>
void expect_two_merges_of_four_runs() {
  const Numbers values = scores(256);
  Numbers places;
  Numbers sorted;
  on_cores(1, [&] {
    Locals locals;
    const auto keys = locals.of<T>(values);
    const auto indices = locals.of<uint32_t>(counting(256));
    const auto runs = locals.empty<T>(GetSortLen<T>(256));
    const auto merged = locals.empty<T>(GetSortLen<T>(256));
    Sort32(runs, keys, indices, 8);
    const int step = GetSortOffset<T>(32);
    const uint16_t lengths[4] = {32, 32, 32, 32};
    MrgSort<T>(merged, {runs, runs[step], runs[2 * step], runs[3 * step]},
               {lengths, false, 0b1111, 2});
    Extract(keys, indices, merged, 8);
    places = values_of(indices);
    sorted = values_of(keys);
  });
  const Numbers expected = order_of(values, 128);
  EXPECT_EQ(places, expected);
  EXPECT_EQ(sorted, numbers(256, [&](int i) { return values[expected[i]]; }));
}

TEST(Merging, EachRepeatMergesFourRuns) {
  expect_two_merges_of_four_runs<float>();
  expect_two_merges_of_four_runs<half>();
}

TEST(Merging, ItSkipsRunsThatAreNotValidAndCanStopEarly) {
  std::vector<Numbers> found;
  on_cores(1, [&] {
    Locals locals;
    const auto a = locals.of<float>(Numbers{9, 0, 5, 1, 1, 2});
    const auto b = locals.of<float>(Numbers{8, 3, 5, 4});
    const auto c = locals.of<float>(Numbers{7, 5, 2, 6});
    const auto merged = locals.filled<float>(16, -1);
    const MrgSortSrcList list(a, b, c, LocalTensor<float>());
    const uint16_t lengths[4] = {3, 2, 2, 9};
    uint32_t taken[4] = {};
    MrgSort<float, true>(merged, list, lengths, taken, 0b0111, 1);
    found = {values_of(merged, 12), Numbers(taken, taken + 4)};
    MrgSort(merged, list, MrgSort4Info(lengths, false, 0b0011, 1));
    GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
    found.push_back(values_of(merged, 12));
    found.emplace_back(taken, taken + 4);
  });
  EXPECT_EQ(found, (std::vector<Numbers>{{9, 0, 8, 3, 7, 5, 5, 1, 5, 4, -1, -1},
                                         {2, 2, 1, 0},
                                         {9, 0, 8, 3, 5, 1, 5, 4, 1, 2, -1, -1},
                                         {3, 2, 0, 0}}));
}

TEST(Merging, ProposalsAreSortedByScoreAndWarnedOfOnAChipWithoutThem) {
  const Numbers values = scores(64);
  Numbers labels;
  const auto body = [&] {
    Locals locals;
    const auto fields = locals.of<half>(values);
    const auto places = locals.of<half>(counting(64));
    const auto a = locals.empty<half>(512);
    const auto b = locals.empty<half>(512);
    ProposalConcat(a, fields, 4, 4);
    Concat(a, places, 4, 5);
    RpSort16(b, a, 4);
    const uint16_t lengths[4] = {16, 16, 16, 16};
    MrgSort4(a, {b, b[128], b[256], b[384]}, {lengths, false, 15, 1});
    ProposalExtract(fields, a, 4, 5);
    labels = values_of(fields);
  };
  testing::internal::CaptureStderr();
  ICPU_RUN_KF(body, 1);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("not to have this call"),
            std::string::npos);
  EXPECT_EQ(labels, order_of(values, 64));
}

}  // namespace
}  // namespace foothill::test
