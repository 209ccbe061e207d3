#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "acl/acl_rt.h"
#include "base/error.h"

namespace foothill {

// The aclSysParamOpt switches of a context or of the process. Any thread may use them.
class Options {
 public:
  void set(aclSysParamOpt option, int64_t value) {
    std::atomic<int>& stored = values_[index_of(option)];
    const int most = option == ACL_OPT_DETERMINISTIC ? kHighestDeterminism : 1;
    if (value < 0 || value > most) refuse("value is {}, but must be from 0 to {}", value, most);
    stored = static_cast<int>(value) + 1;
  }

  std::optional<int64_t> get(aclSysParamOpt option) const {
    const int stored = values_[index_of(option)];
    return stored == 0 ? std::nullopt : std::optional<int64_t>(stored - 1);
  }

 private:
  static constexpr int kHighestDeterminism = 3;

  static int index_of(aclSysParamOpt option) {
    if (option < ACL_OPT_DETERMINISTIC || option > ACL_OPT_STRONG_CONSISTENCY) {
      refuse("opt is {}, which is no aclSysParamOpt", static_cast<int>(option));
    }
    return option;
  }

  // One more than each value, so that 0 means unset.
  std::array<std::atomic<int>, ACL_OPT_STRONG_CONSISTENCY + 1> values_{};
};

}  // namespace foothill
