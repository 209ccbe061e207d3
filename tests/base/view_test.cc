#include "base/view.h"

#include <gtest/gtest.h>

#include <random>
#include <set>
#include <vector>

namespace foothill {
namespace {

View random_view(std::mt19937& random) {
  const auto between = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  View view{.dtype = between(0, 1) == 0 ? ACL_INT4 : ACL_FLOAT16,
            .rank = between(0, 4),
            .offset = between(-3, 3)};
  for (int i = 0; i < view.rank; ++i) {
    view.dims[i] = between(1, 4);
    view.strides[i] = between(-6, 12);
  }
  return view;
}

std::vector<int64_t> places_of(const View& view) {
  std::vector<int64_t> places = {view.offset};
  for (int i = 0; i < view.rank; ++i) {
    std::vector<int64_t> more;
    for (const int64_t place : places) {
      for (int64_t j = 0; j < view.dims[i]; ++j) more.push_back(place + j * view.strides[i]);
    }
    places = more;
  }
  return places;
}

TEST(View, AgreesWithListingEveryElement) {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    std::mt19937 random(seed);
    const View view = random_view(random);
    SCOPED_TRACE(view.describe());
    const std::vector<int64_t> places = places_of(view);
    std::set<int64_t> bytes;
    for (const int64_t place : places) {
      const int64_t bit = place * bits_of(view.dtype);
      bytes.insert({bit >> 3, (bit + bits_of(view.dtype) - 1) >> 3});
    }

    const ByteRange extent = view.extent().value();
    EXPECT_EQ(extent.begin, *bytes.begin());
    EXPECT_EQ(extent.end, *bytes.rbegin() + 1);

    std::set<int64_t> visited;
    view.for_each_run([&](ByteRange run) {
      for (int64_t byte = run.begin; byte < run.end; ++byte) visited.insert(byte);
    });
    EXPECT_EQ(visited, bytes);

    const bool overlaps = std::set(places.begin(), places.end()).size() < places.size();
    EXPECT_TRUE(view.may_overlap_itself() || !overlaps);
    bool in_order = true;
    for (int64_t i = 0; i < std::ssize(places); ++i)
      in_order = in_order && places[i] == view.offset + i;
    EXPECT_EQ(view.is_contiguous(), in_order);
  }
}

TEST(View, PermutedAndSlicedViewsAreKnownNotToOverlap) {
  EXPECT_FALSE((View{.dtype = ACL_FLOAT, .rank = 3, .dims = {2, 3, 4}, .strides = {-2, 40, 5}})
                   .may_overlap_itself());
}

}  // namespace
}  // namespace foothill
