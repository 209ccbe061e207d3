// An operator's call as text. The first line names the operator, and may add "succeeds". Each other
// line is an argument, or a member of a list:
//
//     PARAMETER DTYPE FORMAT LAYOUT SHARES xBYTES NUMBER...
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "opbase/operator_spec.h"

namespace foothill::test {

enum class Layout { kRowMajor, kColumnMajor, kChannelsLast, kStepped, kReversed, kRepeated, kEnd };

inline bool is_list(const Parameter& parameter) {
  return parameter.kind == ParameterKind::kTensorList ||
         parameter.kind == ParameterKind::kScalarList;
}

struct WrittenArgument {
  const Parameter* parameter = nullptr;
  int dtype = 0;
  int format = 0;
  int layout = 0;
  int shares = 0;     // The line of an earlier tensor whose memory this one uses, or 0.
  std::string bytes;  // Repeated to fill a tensor. Also a scalar, floats, a double or a string.
  std::vector<int64_t> numbers;  // A shape, integers, truth values or one integer.

  bool is_tensor() const {
    return parameter->kind == ParameterKind::kTensor ||
           parameter->kind == ParameterKind::kTensorList;
  }
};

struct WrittenCall {
  const OperatorSpec* spec = nullptr;
  bool must_succeed = false;
  std::vector<WrittenArgument> arguments = {};
};

// Nothing if no operator is named. Lines that name no parameter are left out.
std::optional<WrittenCall> read_call(std::string_view input);

// Without "succeeds".
std::string text_of(const WrittenCall& call);

}  // namespace foothill::test
