// The norms' weights and statistics, which are small enough to hold as doubles while a task runs.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/task.h"

namespace foothill {

// A copy that a plan can keep.
inline std::optional<Operand> kept(const Operand* operand) {
  return operand != nullptr ? std::optional(*operand) : std::nullopt;
}

// These two use the thread's scratch memory.
std::vector<double> read_doubles(const Task& task, const Operand& operand);
// The values go to the elements from number `first` on.
void write_doubles(const Task& task, const Operand& operand, std::span<const double> values,
                   int64_t first = 0);

inline std::vector<double> read_doubles(const Task& task, const std::optional<Operand>& operand,
                                        int64_t count, double otherwise) {
  return operand ? read_doubles(task, *operand) : std::vector<double>(count, otherwise);
}

// Values for an output that may be absent, from several threads.
class SmallOutput {
 public:
  explicit SmallOutput(const std::optional<Operand>& operand)
      : operand_(operand), values_(operand ? operand->count() : 0) {}

  double& operator[](int64_t i) { return values_[i]; }
  void set(int64_t i, double value) {
    if (operand_) values_[i] = value;
  }
  explicit operator bool() const { return operand_.has_value(); }

  void read(const Task& task) {
    if (operand_) values_ = read_doubles(task, *operand_);
  }
  void write(const Task& task) const {
    if (operand_) write_doubles(task, *operand_, values_);
  }

 private:
  const std::optional<Operand>& operand_;
  std::vector<double> values_;
};

}  // namespace foothill
