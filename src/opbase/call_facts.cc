#include "opbase/call_facts.h"

#include <algorithm>
#include <limits>

namespace foothill {
namespace {

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

template <class Read>
double of_tensor(const Binder& given, int parameter, Read read) {
  const auto* tensor = given.get<Operand>(parameter);
  return tensor != nullptr ? static_cast<double>(read(*tensor)) : kNoValue;
}

template <class Read>
double of_array(const Binder& given, int parameter, Read read) {
  const auto* array = given.get<IntArray>(parameter);
  return array != nullptr && !array->empty() ? static_cast<double>(read(*array)) : kNoValue;
}

double value_at(std::span<const int64_t> values, int64_t place) {
  return place >= 0 && place < std::ssize(values) ? static_cast<double>(values[place]) : kNoValue;
}

}  // namespace

OperandList CallFacts::tensors(int parameter) const {
  if (given_.spec().parameters[parameter].kind == ParameterKind::kTensorList) {
    return given_.list(parameter);
  }
  const auto* tensor = given_.get<Operand>(parameter);
  return {tensor, tensor != nullptr ? 1U : 0U};
}

double CallFacts::number(int parameter) const { return given_.number<double>(parameter); }

double CallFacts::dtype(int parameter) const {
  return of_tensor(given_, parameter, [](const View& view) { return view.dtype; });
}

double CallFacts::format(int parameter) const {
  if (tags_ == FormatTags::kAbsent) return kNoValue;
  return of_tensor(given_, parameter, [](const View& view) { return view.format; });
}

double CallFacts::rank(int parameter) const {
  return of_tensor(given_, parameter, [](const View& view) { return view.rank; });
}

double CallFacts::shape(int parameter, int axis) const {
  return of_tensor(given_, parameter, [axis](const View& view) {
    return value_at(view.shape(), axis < 0 ? view.rank + axis : axis);
  });
}

double CallFacts::longest_axis(int parameter) const {
  return of_tensor(given_, parameter, [](const View& view) {
    return view.rank > 0 ? std::ranges::max(view.shape()) : 1;
  });
}

double CallFacts::elements(int parameter) const {
  return of_tensor(given_, parameter, [](const View& view) { return view.count(); });
}

double CallFacts::strided(int parameter) const {
  return of_tensor(given_, parameter, [](const View& view) { return !view.is_contiguous(); });
}

double CallFacts::length(int parameter) const {
  return static_cast<double>(tensors(parameter).size());
}

double CallFacts::entry(int parameter, int place) const {
  return of_array(given_, parameter, [place](const IntArray& array) {
    return value_at(array, array.size() == 1 ? 0 : place);
  });
}

double CallFacts::greatest(int parameter) const {
  return of_array(given_, parameter, [](const IntArray& array) { return std::ranges::max(array); });
}

double CallFacts::entries_above_one(int parameter) const {
  return of_array(given_, parameter, [](const IntArray& array) {
    return std::ranges::count_if(array, [](int64_t value) { return value > 1; });
  });
}

}  // namespace foothill
