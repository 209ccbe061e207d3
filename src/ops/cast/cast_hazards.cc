#include "ops/cast/cast_hazards.h"

#include <atomic>

#include "base/arithmetic.h"
#include "base/footprint.h"
#include "base/parallel.h"
#include "runtime/findings.h"
#include "runtime/task.h"

namespace foothill {
namespace {

constexpr double kNanosecondsPerElement = 0.2;

struct WideInteger {
  using Number = int32_t;
  static constexpr const char* kRule = "is outside (-2048, 1920)";
  static bool is_hazard(int32_t value) {
    return static_cast<uint32_t>(value) + 2047 >= 2047 + 1920;
  }
};

template <class Real>
struct Negative {
  using Number = Real;
  static constexpr const char* kRule = "is negative";
  static bool is_hazard(Real value) { return value < 0; }
};

// It has no early exit, so that it can use vectors.
template <class Hazard, class Step>
bool has_hazard(const std::byte* first, int64_t count, Step step) {
  using Number = typename Hazard::Number;
  int32_t found = 0;
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) {
    found |= Hazard::is_hazard(load_unaligned<Number>(first + i * step)) ? -1 : 0;
  }
  return found != 0;
}

// Of a complex number it looks at the real part, which is all that the cast keeps.
template <class Hazard, int kElementBytes>
void look_for(const Task& task, const Operand& self, aclDataType to) {
  std::optional<typename Hazard::Number> found;
  const auto search = [&](int64_t offset, int64_t count, auto step) {
    const std::byte* first = task.data(self.slot) + offset;
    std::atomic<bool> any = false;
    parallel_for(count, count * kNanosecondsPerElement, [&](int64_t begin, int64_t end) {
      if (has_hazard<Hazard>(first + begin * step, end - begin, step)) any = true;
    });
    for (; any && !found; first += step) {
      const auto value = load_unaligned<typename Hazard::Number>(first);
      if (Hazard::is_hazard(value)) found = value;
      if (--count == 0) break;
    }
  };
  Footprint(self, 0).for_each_row([&](const Footprint::Row& row) {
    const int64_t in_run = row.bytes / kElementBytes;
    for (int64_t i = 0; i < std::min(in_run, row.count) && !found; ++i) {
      if (in_run < row.count) {
        search(row.begin + i * kElementBytes, row.count, row.step);
      } else {
        search(row.begin + i * row.step, in_run, std::integral_constant<int, kElementBytes>());
      }
    }
    return !found;
  });
  if (!found) return;
  report_finding(
      Check::kDeviceHazard,
      text("self holds {}, which {}, so an A2 chip may not cast it from {} to {} as Foothill does",
           *found, Hazard::kRule, name_of(self.dtype), name_of(to)));
}

using Look = void (*)(const Task&, const Operand&, aclDataType);

Look look_for_pair(aclDataType from, aclDataType to) {
  if (from == ACL_INT32 && to == ACL_INT8) return look_for<WideInteger, 4>;
  if (to != ACL_UINT8) return nullptr;
  if (from == ACL_DOUBLE) return look_for<Negative<double>, 8>;
  if (from == ACL_COMPLEX64) return look_for<Negative<float>, 8>;
  return from == ACL_COMPLEX128 ? look_for<Negative<double>, 16> : nullptr;
}

}  // namespace

Work watching_for_hazards(Work cast, const Rules& rules, const Operand& self, aclDataType to) {
  const bool may_be_a2 = rules.chip == nullptr || rules.chip_is_in({ChipFamily::kA2});
  const Look look =
      is_checked(Check::kDeviceHazard) && may_be_a2 ? look_for_pair(self.dtype, to) : nullptr;
  if (look == nullptr) return cast;
  cast.run = [look, self, to, run = std::move(cast.run)](const Task& task) {
    if (task.submission() != nullptr) look(task, self, to);
    run(task);
  };
  return cast;
}

}  // namespace foothill
