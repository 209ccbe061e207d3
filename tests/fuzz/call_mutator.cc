#include "fuzz/call_mutator.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <random>
#include <utility>

#include "fuzz/written_call.h"

namespace foothill::test {
namespace {

template <class T>
std::string bytes_of_value(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

class Mutator {
 public:
  Mutator(WrittenCall& call, unsigned seed) : call_(call), all_(call.arguments), random_(seed) {}

  void mutate() {
    do {
      if (all_.empty() || below(24) == 0) {
        add_argument();
      } else {
        change(below(all_.size()));
      }
    } while (below(3) == 0);
  }

 private:
  size_t below(size_t count) { return random_() % count; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  template <class Enum>
  int member_of(EnumSet<Enum> allowed) {
    const std::vector<Enum> members = allowed.members();
    if (members.empty() || below(16) == 0) return static_cast<int>(below(64));
    return members[below(members.size())];
  }

  int64_t integer() {
    constexpr int64_t kOne = 1;
    switch (below(8)) {
      case 0:
        return one_of<int64_t>({INT32_MAX, kOne << 31, kOne << 32, kOne << 53, kOne << 62,
                                INT64_MAX, INT64_MAX - 1, INT64_MIN, INT32_MIN, kOne << 20});
      case 1:
        return one_of<int64_t>({-1, -1, -2, -3, -4, -9, -100});
      case 2:
      case 3:
        return one_of<int64_t>({8, 16, 32, 64, 128, 256, 1024}) + one_of({-1, 0, 0, 1});
      default:
        return static_cast<int64_t>(below(8));
    }
  }

  double real() {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    return one_of({0.0,        -0.0,
                   0.5,        1.0,
                   2.0,        3.0,
                   1.3,        -1.0,
                   -2.5,       1e-3,
                   1e-40,      1e-300,
                   65504.0,    0x1p31,
                   0x1p63,     -0x1p63,
                   3e38,       -3e38,
                   1e300,      kInfinity,
                   -kInfinity, std::numeric_limits<double>::quiet_NaN()});
  }

  // The bytes of one element.
  std::string element_of(int dtype) {
    std::string single = bytes_of_value(static_cast<float>(real()));
    switch (dtype) {
      case ACL_FLOAT:
      case ACL_COMPLEX64:
        return single;
      case ACL_DOUBLE:
      case ACL_COMPLEX128:
        return bytes_of_value(real());
      case ACL_BF16:
        return single.substr(2);
      case ACL_FLOAT16:
        return bytes_of_value(
            one_of<uint16_t>({0, 1, 0x3c00, 0xbc00, 0x7bff, 0x7c00, 0xfc00, 0x7e00}));
      default:
        return bytes_of_value(integer()).substr(
            0, std::max(1, bytes_of(static_cast<aclDataType>(dtype & 63))));
    }
  }

  void change_elements(std::string& bytes, int dtype) {
    const std::string element = element_of(dtype);
    const size_t count = bytes.size() / element.size();
    if (count == 0 || below(3) == 0) {
      bytes = element;
    } else {
      bytes.replace(below(count) * element.size(), element.size(), element);
    }
  }

  // A size, an axis or an attribute: in one place, or wherever that number stands.
  void change_number(WrittenArgument& argument) {
    if (argument.numbers.empty()) return change_length(argument);
    const int64_t after = integer();
    const int64_t before = std::exchange(argument.numbers[below(argument.numbers.size())], after);
    if (below(3) == 0) return;
    const bool only_shapes = argument.is_tensor() && below(2) == 0;
    for (WrittenArgument& other : all_) {
      if (other.is_tensor() || (!only_shapes && other.parameter->kind != ParameterKind::kValue)) {
        std::ranges::replace(other.numbers, before, after);
      }
    }
  }

  // Adds or removes an axis or an array's element, often in all that are like it.
  void change_length(WrittenArgument& argument) {
    const size_t length = argument.numbers.size();
    const bool removes = length > 0 && below(2) == 0;
    const auto place = static_cast<ptrdiff_t>(below(length + (removes ? 0 : 1)));
    const int64_t added = below(2) == 0 ? 1 : integer();
    const bool everywhere = below(3) != 0;
    for (WrittenArgument& other : all_) {
      const bool is_alike = other.numbers.size() == length &&
                            other.parameter->kind != ParameterKind::kValue &&
                            other.is_tensor() == argument.is_tensor();
      if (&other != &argument && !(everywhere && is_alike)) continue;
      if (removes) {
        other.numbers.erase(other.numbers.begin() + place);
      } else {
        other.numbers.insert(other.numbers.begin() + place, added);
      }
    }
  }

  void change_tag(WrittenArgument& argument, int WrittenArgument::*tag, int value) {
    const int before = std::exchange(argument.*tag, value);
    if (below(3) == 0) return;
    for (WrittenArgument& other : all_) {
      if (other.is_tensor() && other.*tag == before) other.*tag = value;
    }
  }

  void change_tensor(WrittenArgument& tensor) {
    switch (below(12)) {
      case 0:
      case 1:
        return change_tag(tensor, &WrittenArgument::dtype, member_of(tensor.parameter->dtypes));
      case 2:
        return change_tag(tensor, &WrittenArgument::format, member_of(tensor.parameter->formats));
      case 3:
        return change_tag(tensor, &WrittenArgument::layout,
                          static_cast<int>(below(static_cast<size_t>(Layout::kEnd))));
      case 4:
        tensor.shares = static_cast<int>(below(&tensor - all_.data() + 1));
        return;
      case 5:
      case 6:
        return change_elements(tensor.bytes, tensor.dtype);
      case 7:
        return change_length(tensor);
      default:
        return change_number(tensor);
    }
  }

  // A foreach operator needs its lists to stay of one length.
  void change_count(size_t place) {
    const bool removes = below(2) == 0;
    const Parameter* chosen = all_[place].parameter;
    const bool in_every_list = is_list(*chosen) && below(4) != 0;
    for (const Parameter& parameter : call_.spec->parameters) {
      if (&parameter != chosen && !(in_every_list && is_list(parameter))) continue;
      const auto first = std::ranges::find(all_, &parameter, &WrittenArgument::parameter);
      if (first == all_.end()) continue;
      if (removes || !is_list(parameter)) {
        all_.erase(first);
      } else {
        all_.insert(first, WrittenArgument(*first));
      }
    }
  }

  // An optional argument that the call lacked starts as a copy of another.
  void add_argument() {
    const Parameter& parameter = call_.spec->parameters[below(call_.spec->parameters.size())];
    if (std::ranges::count(all_, &parameter, &WrittenArgument::parameter) > 0) return;
    WrittenArgument added = all_.empty() ? WrittenArgument() : all_[below(all_.size())];
    added.parameter = &parameter;
    if (!parameter.dtypes.contains(static_cast<aclDataType>(added.dtype & 63))) {
      added.dtype = member_of(parameter.dtypes);
    }
    all_.push_back(added);
  }

  void change(size_t place) {
    if (below(16) == 0) return change_count(place);
    WrittenArgument& argument = all_[place];
    switch (argument.parameter->kind) {
      case ParameterKind::kTensor:
      case ParameterKind::kTensorList:
        return change_tensor(argument);
      case ParameterKind::kScalar:
      case ParameterKind::kScalarList:
        if (below(2) == 0) argument.dtype = member_of(argument.parameter->dtypes);
        argument.bytes = element_of(argument.dtype);
        return;
      case ParameterKind::kIntArray:
      case ParameterKind::kBoolArray:
        return below(5) == 0 ? change_length(argument) : change_number(argument);
      case ParameterKind::kFloatArray:
        if (below(4) == 0) argument.bytes.resize(below(5) * sizeof(float));
        return change_elements(argument.bytes, ACL_FLOAT);
      case ParameterKind::kString:
        argument.bytes = one_of<const char*>({"BSH", "SBH", "BSND", "BNSD", "BNSD_BSND", "TND",
                                              "same_as_input", "tanh", "none", "{}%s", ""});
        return;
      case ParameterKind::kValue:
        argument.numbers = {integer()};
        argument.bytes = bytes_of_value(real());
        return;
    }
  }

  WrittenCall& call_;
  std::vector<WrittenArgument>& all_;
  std::minstd_rand random_;
};

}  // namespace

std::string mutate_call(std::string_view input, unsigned seed) {
  std::optional<WrittenCall> call = read_call(input);
  if (!call) return std::string(input);
  Mutator(*call, seed).mutate();
  return text_of(*call);
}

}  // namespace foothill::test
