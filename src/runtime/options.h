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
    std::atomic<State>& state = states_[index_of(option)];
    if (value != 0 && value != 1) refuse("value is {}, but must be 0 or 1", value);
    state = value == 1 ? State::kOn : State::kOff;
  }

  std::optional<bool> get(aclSysParamOpt option) const {
    const State state = states_[index_of(option)];
    return state == State::kUnset ? std::nullopt : std::optional(state == State::kOn);
  }

 private:
  enum class State { kUnset, kOff, kOn };

  static int index_of(aclSysParamOpt option) {
    if (option < ACL_OPT_DETERMINISTIC || option > ACL_OPT_STRONG_CONSISTENCY) {
      refuse("opt is {}, which is no aclSysParamOpt", static_cast<int>(option));
    }
    return option;
  }

  std::array<std::atomic<State>, ACL_OPT_STRONG_CONSISTENCY + 1> states_{};
};

}  // namespace foothill
