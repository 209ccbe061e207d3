// The 950's calls on tensors that move elements about.
#include "ascendc/language/ascend950/tensor_calls.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "ascendc/calls/lanes.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(SortValues, PIPE_V, kAnyType);
FOOTHILL_ROW(Interleave, PIPE_V, kAnyType);

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;

namespace {

// False if there is nothing to do.
bool has_elements(Core& core, Element element, int64_t count) {
  core.require_size("the count", count);
  if (element.bits < 8 || element.bits > 64 || element.type == Type::kOther) {
    core.stop(Check::kUnsupportedType,
              [&] { return text("this does not take {}", name_of(element.type)); });
  }
  return count > 0 && !core.skips_vector_work();
}

// NaN comes after every number.
bool is_below(Element element, uint64_t a, uint64_t b) {
  if (element.type == Type::kUint64) return a < b;
  if (!is_real(element.type)) return decoded<int64_t>(element, a) < decoded<int64_t>(element, b);
  const auto x = decoded<float>(element, a);
  const auto y = decoded<float>(element, b);
  return x < y || (std::isnan(y) && !std::isnan(x));
}

// A tensor that has been checked. Making one may stop the kernel, so all come before any vector.
class Elements {
 public:
  Elements(Core& core, const char* name, Element element, const Local& tensor, int64_t count,
           Use use)
      : memory_(core.memory),
        size_(element.bits / 8),
        count_(size_ > 0 ? count : 0),
        address_(count_ > 0 ? vector_access(core, name, tensor, count * size_, use) : 0) {}

  void append_to(std::vector<Value>& values) const {
    for (int64_t i = 0; i < count_; ++i)
      values.push_back(memory_.value_at(address_ + i * size_, size_));
  }
  void fill(FunctionRef<Value(int64_t)> value_of) const {
    for (int64_t i = 0; i < count_; ++i)
      memory_.set_value(address_ + i * size_, size_, value_of(i));
  }

 private:
  LocalMemory& memory_;
  int64_t size_;
  int64_t count_;
  int64_t address_;
};

}  // namespace

void sort_values(const Operand& sorted, const Operand& sorted_indices, const Operand& values,
                 const Operand& indices, int64_t count, bool descends) {
  Core& core = enter({rows::kSortValues, "Sort"});
  if (!has_elements(core, values.element, count)) return;
  const auto checked = [&](const char* name, const Operand& operand, Use use) {
    return Elements(core, name, operand.element, operand.tensor, count, use);
  };
  const Elements from = checked("src", values, Use::kRead);
  const Elements from_indices = checked("srcIndex", indices, Use::kRead);
  const Elements to = checked("dst", sorted, Use::kWrite);
  const Elements to_indices = checked("dstIndex", sorted_indices, Use::kWrite);

  std::vector<Value> keys;
  std::vector<Value> given;
  from.append_to(keys);
  from_indices.append_to(given);
  std::vector<uint64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](uint64_t a, uint64_t b) {
    return is_below(values.element, keys[descends ? b : a].bits, keys[descends ? a : b].bits);
  });
  to.fill([&](int64_t i) { return keys[order[i]]; });
  to_indices.fill([&](int64_t i) { return given.empty() ? Value{order[i]} : given[order[i]]; });
}

void interleave_tensors(bool undoes, Element element, const Local (&dst)[2], const Local (&src)[2],
                        int64_t count) {
  Core& core = enter({rows::kInterleave, undoes ? "DeInterleave" : "Interleave"});
  if (!has_elements(core, element, count)) return;
  const Elements from[] = {{core, "src0", element, src[0], count, Use::kRead},
                           {core, "src1", element, src[1], count, Use::kRead}};
  const Elements to[] = {{core, "dst0", element, dst[0], count, Use::kWrite},
                         {core, "dst1", element, dst[1], count, Use::kWrite}};
  std::vector<Value> both;
  for (const Elements& source : from) source.append_to(both);
  for (int64_t which = 0; which < 2; ++which) {
    to[which].fill([&](int64_t i) {
      const int64_t place = which * count + i;
      return both[undoes ? 2 * i + which : place % 2 * count + place / 2];
    });
  }
}

}  // namespace foothill::kernel
