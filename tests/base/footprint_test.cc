#include "base/footprint.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace foothill {
namespace {

using Bytes = std::set<int64_t>;

// Element by element, from the definition of a view.
void add_bytes(const View& view, int axis, int64_t element, int64_t origin, Bytes& bytes) {
  if (axis == view.rank) {
    const int bits = bits_of(view.dtype);
    for (int bit = 0; bit < bits; bit += 4) bytes.insert(origin + ((element * bits + bit) >> 3));
    return;
  }
  for (int64_t i = 0; i < view.dims[axis]; ++i) {
    add_bytes(view, axis + 1, element + i * view.strides[axis], origin, bytes);
  }
}

std::pair<Footprint, Bytes> random_footprint(std::mt19937& random) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  constexpr aclDataType kTypes[] = {ACL_INT4, ACL_UINT8, ACL_FLOAT16, ACL_FLOAT};
  View view{.dtype = kTypes[below(4)], .rank = below(5), .offset = below(20) - 10};
  for (int axis = 0; axis < view.rank; ++axis) {
    view.dims[axis] = below(40) == 0 ? 0 : 1 + below(4);
    view.strides[axis] = below(36) - 8;
  }
  const int64_t origin = below(60);
  Bytes bytes;
  add_bytes(view, 0, view.offset, origin, bytes);
  return {Footprint(view, origin), bytes};
}

TEST(Footprint, AgreesWithCountingEveryElement) {
  std::mt19937 random(1);
  int interleaved = 0;
  for (int round = 0; round < 20'000; ++round) {
    const auto one = random_footprint(random);
    const auto other = random_footprint(random);
    Bytes visited;
    one.first.for_each_run([&](ByteRange run) {
      for (int64_t byte = run.begin; byte < run.end; ++byte) visited.insert(byte);
      return true;
    });
    ASSERT_EQ(visited, one.second) << round;
    const bool share =
        std::ranges::any_of(one.second, [&](int64_t byte) { return other.second.contains(byte); });
    ASSERT_EQ(one.first.overlaps(other.first), share) << round;
    if (!share && Footprint(one.first.extent()).overlaps(Footprint(other.first.extent())))
      ++interleaved;
  }
  EXPECT_GT(interleaved, 1000);
}

TEST(Footprint, TellsHugeViewsApartWithoutVisitingThem) {
  constexpr int64_t kRows = int64_t{1} << 36;
  const View columns{ACL_FLOAT, ACL_FORMAT_ND, 2, {kRows, 3}, {12, 2}};
  const View sparse{ACL_FLOAT, ACL_FORMAT_ND, 1, {kRows}, {18}};
  EXPECT_FALSE(Footprint(columns, 0).overlaps(Footprint(columns, 4)));
  EXPECT_FALSE(Footprint(columns, 0).overlaps(Footprint(sparse, 4)));
  EXPECT_TRUE(Footprint(columns, 0).overlaps(Footprint(sparse, 40)));
}

}  // namespace
}  // namespace foothill
