// The first operator that turns finite inputs into NaN or inf.
#include "base/arithmetic.h"
#include "base/number_formats.h"
#include "check/finding.h"
#include "check/observers.h"
#include "runtime/task.h"

namespace foothill::check {
namespace {

// The offset of the first number in `bytes` that has all the bits of `mask`.
template <class Bits>
std::optional<int64_t> find_bits(const std::byte* data, const Footprint& bytes, Bits mask) {
  std::optional<int64_t> found;
  bytes.for_each_run([&](ByteRange run) {
    const auto count = run.size() / static_cast<int64_t>(sizeof(Bits));
    const auto matches = [&](int64_t i) {
      return (load_unaligned<Bits>(data + run.begin + i * sizeof(Bits)) & mask) == mask;
    };
    Bits any = 0;  // With no early exit, this loop uses vectors.
    for (int64_t i = 0; i < count; ++i) any |= matches(i) ? 1 : 0;
    for (int64_t i = 0; any != 0 && !found; ++i) {
      if (matches(i)) found = run.begin + i * sizeof(Bits);
    }
    return !found;
  });
  return found;
}

std::optional<int64_t> find_in_hifloat8(const std::byte* data, const Footprint& bytes) {
  std::optional<int64_t> found;
  bytes.for_each_run([&](ByteRange run) {
    const std::byte* const code =
        std::find_if(data + run.begin, data + run.end, [](std::byte bits) {
          return bits == std::byte{kHiFloat8Nan} ||
                 (bits & std::byte{0x7F}) == std::byte{kHiFloat8Infinity};
        });
    if (code != data + run.end) found = code - data;
    return !found;
  });
  return found;
}

std::optional<int64_t> find_non_finite(const OperandUse& operand, const Footprint& bytes) {
  const std::byte* data = operand.home.data;
  if (operand.home.id == 0) data = static_cast<const std::byte*>(operand.address);
  switch (operand.view.dtype) {
    case ACL_FLOAT16:
    case ACL_COMPLEX32:
      return find_bits<uint16_t>(data, bytes, 0x7C00);
    case ACL_BF16:
      return find_bits<uint16_t>(data, bytes, 0x7F80);
    case ACL_FLOAT:
    case ACL_COMPLEX64:
      return find_bits<uint32_t>(data, bytes, kFloatInfinityBits);
    case ACL_DOUBLE:
    case ACL_COMPLEX128:
      return find_bits<uint64_t>(data, bytes, uint64_t{0x7FF} << 52);
    case ACL_FLOAT8_E5M2:
      return find_bits<uint8_t>(data, bytes, 0x7C);
    case ACL_FLOAT8_E4M3FN:
      return find_bits<uint8_t>(data, bytes, 0x7F);
    case ACL_HIFLOAT8:
      return find_in_hifloat8(data, bytes);
    default:
      return std::nullopt;
  }
}

bool reads_non_finite(const Submission& task, bool as_announced) {
  return std::ranges::any_of(task.operand_uses, [&](const OperandUse& operand) {
    return operand.is_only_bound() == as_announced &&
           std::ranges::any_of(operand.touches(), [&](const Touch& touch) {
             return (touch.use == Usage::kRead || operand.reads_all()) &&
                    find_non_finite(operand, touch.bytes);
           });
  });
}

// A task starts and finishes on one thread, with no operator between.
thread_local bool started_finite = false;

class NanCheck : public Observer {
  void on_start(const Task& task, StreamId /*stream*/) override {
    const Submission& started = *task.submission();
    started_finite =
        started.kind == TaskKind::kOperator && !has_reported_ && !reads_non_finite(started, false);
  }

  void on_finish(const Task& task, StreamId /*stream*/) override {
    const Submission& finished = *task.submission();
    if (!std::exchange(started_finite, false) || std::uncaught_exceptions() > 0) return;
    for (const OperandUse& operand : finished.operand_uses) {
      for (const Touch& touch : operand.touches()) {
        if (touch.use == Usage::kRead) continue;
        if (const std::optional<int64_t> offset = find_non_finite(operand, touch.bytes)) {
          if (!reads_non_finite(finished, true)) report_first(finished, operand, *offset);
          return;
        }
      }
    }
  }

  void report_first(const Submission& task, const OperandUse& output, int64_t offset) {
    // One that is suppressed must not hide the next.
    has_reported_ = report({Check::kNan, task.site}, [&] {
      return Finding{text("its inputs are finite, but {} has NaN or inf, first at byte {}",
                          describe(output), offset)}
          .about(output.home);
    });
  }

  std::atomic<bool> has_reported_{false};
};

}  // namespace

Observer& nan_check() {
  static Observer& instance = *new NanCheck;
  return instance;
}

}  // namespace foothill::check
