#include "base/view_index.h"

#include <gtest/gtest.h>

#include <bitset>
#include <functional>
#include <random>
#include <set>

namespace foothill {
namespace {

constexpr int64_t kOrigin = 1024;
using Bytes = std::bitset<4 * kOrigin>;

Stripes stripes_of(const View& view) {
  return Stripes::of_view(reinterpret_cast<const void*>(kOrigin), view);
}

Bytes bytes_in(const View& view) {
  Bytes bytes;
  const int64_t size = bytes_of(view.dtype);
  for (int64_t i = 0; i < view.count(); ++i) {
    int64_t element = view.offset;
    for (int64_t axis = 0, rest = i; axis < view.rank; rest /= view.dims[axis++]) {
      element += rest % view.dims[axis] * view.strides[axis];
    }
    for (int64_t byte = 0; byte < size; ++byte) bytes.set(kOrigin + element * size + byte);
  }
  return bytes;
}

ViewIndex index_of(const std::vector<View>& views) {
  std::vector<ViewIndex::Item> items;
  items.reserve(views.size());
  for (const View& view : views) items.push_back({stripes_of(view), items.size()});
  return ViewIndex(items);
}

std::set<size_t> near(const ViewIndex& index, const View& view) {
  std::set<size_t> found;
  index.for_each_near(stripes_of(view), [&](size_t number) { return found.insert(number).second; });
  return found;
}

TEST(ViewIndex, MissesNoViewThatSharesAByte) {
  constexpr int64_t kStrides[] = {-24, -1, 0, 1, 2, 8, 12, 24, 24, 24};
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::vector<View> views(1 + random() % 12);
    std::vector<Bytes> bytes;
    for (View& view : views) {
      view.dtype = random() % 2 == 0 ? ACL_UINT8 : ACL_FLOAT;
      view.rank = static_cast<int>(random() % 4);
      view.offset = static_cast<int64_t>(random() % 60);
      for (int axis = 0; axis < view.rank; ++axis) {
        view.dims[axis] = static_cast<int64_t>(random() % 20 == 0 ? 0 : 1 + random() % 4);
        view.strides[axis] = kStrides[random() % std::size(kStrides)];
      }
      bytes.push_back(bytes_in(view));
    }
    const ViewIndex index = index_of(views);
    for (size_t one = 0; one < views.size(); ++one) {
      const std::set<size_t> found = near(index, views[one]);
      for (size_t other = 0; other < views.size(); ++other) {
        ASSERT_TRUE((bytes[one] & bytes[other]).none() || found.contains(other))
            << "round " << round << ": " << views[one].describe() << " and "
            << views[other].describe();
      }
    }
  }
}

View part(int64_t rows, int64_t row_step, int64_t columns, int64_t column_step, int64_t offset) {
  return {ACL_FLOAT, ACL_FORMAT_ND, 2, {rows, columns}, {row_step, column_step}, offset};
}

TEST(ViewIndex, TellsApartThePartsOfATensor) {
  const std::function<View(int64_t)> layouts[] = {
      [](int64_t i) { return part(1, 0, 7, 1, 7 * i); },                            // Rows.
      [](int64_t i) { return part(7, 1000, 1, 0, i); },                             // Columns.
      [](int64_t i) { return part(7, 8000, 4, 2, 8 * i); },                         // x[:, i, ::2]
      [](int64_t i) { return part(3, 100, 2, 1, i / 50 * 300 + i % 50 * 2); },      // Tiles.
      [](int64_t i) { return part(3, 100 + i / 50, 1, 0, i / 50 * 400 + i % 50); }  // 20 matrices.
  };
  for (const auto& layout : layouts) {
    std::vector<View> views(1000);
    for (size_t i = 0; i < views.size(); ++i) views[i] = layout(static_cast<int64_t>(i));
    const ViewIndex index = index_of(views);
    for (size_t i = 0; i < views.size(); ++i) {
      ASSERT_EQ(near(index, views[i]), std::set{i}) << views[i].describe();
    }
  }
}

}  // namespace
}  // namespace foothill
