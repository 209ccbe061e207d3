#include "python/plain_call.h"

#include <bit>
#include <cstdlib>
#include <forward_list>

#include "base/settings.h"
#include "python/lent_array.h"
#include "python/operators.h"

namespace foothill::python {
namespace {

// Under this, getting the lock back from a busy thread would cost far more than the work.
constexpr double kLongestNanosecondsWithGil = 5000;

Object tuple_of(std::span<const int64_t> values) {
  Object tuple = own(in_python(PyTuple_New, std::ssize(values)));
  for (Py_ssize_t i = 0; i < std::ssize(values); ++i) {
    PyTuple_SetItem(tuple.get(), i, own(PyLong_FromLongLong(values[i])).release());
  }
  return tuple;
}

// `items` is a tuple.
template <class Convert>
auto each_of(PyObject* items, const Convert& convert) {
  const Py_ssize_t size = PyTuple_Size(items);
  if (size < 0) throw PythonError();
  std::vector<decltype(convert(items))> values;
  values.reserve(size);
  for (Py_ssize_t i = 0; i < size; ++i) values.push_back(convert(PyTuple_GetItem(items, i)));
  return values;
}

std::vector<PyObject*> members_of(PyObject* items) {
  return each_of(items, [](PyObject* item) { return item; });
}

template <class Convert>
std::shared_ptr<const void> array_of(PyObject* items, const Convert& convert) {
  auto values = each_of(items, convert);
  return std::make_shared<decltype(values)>(std::move(values));
}

// In the widest type of its kind.
Scalar scalar_from(PyObject* number) {
  if (PyBool_Check(number)) return scalar_of(number == Py_True);
  if (PyFloat_Check(number)) return scalar_of(PyFloat_AsDouble(number));
  if (!PyComplex_Check(number)) return scalar_of(integer_of(number));
  const std::array parts{PyComplex_RealAsDouble(number), PyComplex_ImagAsDouble(number)};
  return {ACL_COMPLEX128, std::bit_cast<decltype(Scalar::bytes)>(parts)};
}

size_t most_tensors(const OperatorSpec& spec, ArgumentList arguments) {
  if (arguments.size() != spec.parameters.size()) {
    refuse("it takes {} arguments", spec.parameters.size());
  }
  size_t count = 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (spec.parameters[i].kind == ParameterKind::kTensor) ++count;
    if (spec.parameters[i].kind != ParameterKind::kTensorList || arguments[i] == Py_None) continue;
    count += members_of(arguments[i]).size();
  }
  return count;
}

// Axes that do not move keep their places.
AxisOrder order_in_memory(const View& view) {
  AxisOrder order = kRowMajor;
  const auto step = [&](int axis) {
    return view.dims[axis] > 1 ? std::abs(view.strides[axis]) : 0;
  };
  for (int outer = 0; outer < view.rank; ++outer) {
    for (int inner = outer + 1; inner < view.rank; ++inner) {
      if (step(order[outer]) > 0 && step(order[outer]) < step(order[inner])) {
        std::swap(order[outer], order[inner]);
      }
    }
  }
  return order;
}

bool has_layout_of(const LentArray& array, const View& view) {
  if (array.dtype != view.dtype || !std::ranges::equal(array.shape, view.shape())) return false;
  for (int axis = 0; axis < view.rank; ++axis) {
    if (view.dims[axis] > 1 && array.strides[axis] != view.strides[axis]) return view.count() == 0;
  }
  return true;
}

class PlainCall {
 public:
  PlainCall(const OperatorSpec& spec, ArgumentList arguments)
      : parameters_(spec.parameters),
        call_(spec, {.chip = settings().chip, .clamps_indices = false},
              most_tensors(spec, arguments)) {
    for (int i = 0; i < std::ssize(parameters_); ++i) give(i, arguments[i]);
  }

  void run(PyObject* allocate) {
    // Planning comes first, so that a refused call allocates nothing.
    const double nanoseconds =
        call_.plan([&](const View& result) { return laid_out_like_inputs(result); });
    for (const auto& [place, output] : open_outputs_) {
      if (output->dtype != ACL_DT_UNDEFINED) get_memory(place, *output, allocate);
    }
    if (nanoseconds < kLongestNanosecondsWithGil) return call_.run();
    without_gil([&] { call_.run(); });
  }

 private:
  void give_tensor(int i, PyObject* loan) {
    const bool written = is_output(parameters_[i].access);
    if (loan != Py_None) {
      const LentArray& array = arrays_.emplace_front(loan, parameters_[i].name, written);
      call_.add_tensor(i, array.dtype, array.shape, array.strides, array.data);
    } else if (written) {
      open_outputs_.emplace_back(outputs_, &call_.binder().add_open_output(i));
    }
    if (written) ++outputs_;
  }

  void give(int i, PyObject* argument) {
    Binder& binder = call_.binder();
    if (argument == Py_None && parameters_[i].kind != ParameterKind::kTensor) return;
    switch (parameters_[i].kind) {
      case ParameterKind::kTensor:
        return give_tensor(i, argument);
      case ParameterKind::kTensorList:
        binder.start_list(i);
        for (PyObject* loan : members_of(argument)) give_tensor(i, loan);
        return;
      case ParameterKind::kScalar:
        return binder.set_scalar(i, scalar_from(argument));
      case ParameterKind::kScalarList:
        return binder.set_scalars(i, each_of(argument, scalar_from));
      case ParameterKind::kIntArray:
        return binder.set_array(i, array_of(argument, integer_of));
      case ParameterKind::kFloatArray:
        return binder.set_array(i, array_of(argument, [](PyObject* item) {
                                  return static_cast<float>(PyFloat_AsDouble(item));
                                }));
      case ParameterKind::kBoolArray:
        return binder.set_array(i,
                                array_of(argument, [](PyObject* item) { return item == Py_True; }));
      case ParameterKind::kString:
        // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it ends in a null.
        return binder.set_text(i, text_of(argument).data());
      case ParameterKind::kValue:
        return binder.set_number(i, PyFloat_Check(argument) ? Number(PyFloat_AsDouble(argument))
                                                            : Number(integer_of(argument)));
    }
  }

  // In the order of the first input of its rank, so that channels-last stays so.
  View laid_out_like_inputs(const View& result) const {
    for (const Operand& input : call_.operands()) {
      if (!is_output(input.access) && input.rank == result.rank && bits_of(result.dtype) >= 8) {
        return laid_out(result, order_in_memory(input));
      }
    }
    return laid_out(result, kRowMajor);
  }

  void get_memory(int place, const Operand& output, PyObject* allocate) {
    const Object shape = tuple_of(output.shape());
    const Object strides = tuple_of(std::span(output.strides).first(output.rank));
    const Object loan = own(in_python(PyObject_CallFunction, allocate, "iiOO", place,
                                      static_cast<int>(output.dtype), shape.get(), strides.get()));
    const LentArray& array = arrays_.emplace_front(loan.get(), output.name, true);
    // One of PyTorch's modes may have changed what was asked for.
    if (!has_layout_of(array, output)) {
      refuse("the array made for {} is not the {} that was asked for", output.name,
             output.describe());
    }
    call_.set_data(output, array.data);
  }

  std::span<const Parameter> parameters_;
  std::forward_list<LentArray> arrays_;
  DirectCall call_;
  int outputs_ = 0;
  std::vector<std::pair<int, const Operand*>>
      open_outputs_;  // With their places among the outputs.
};

}  // namespace

Object plain_call(PyObject* /*module*/, ArgumentList arguments) {
  const std::string_view name = text_of(arguments[0]);
  try {
    PlainCall(operator_named(name), arguments.subspan(3)).run(arguments[1]);
  } catch (Error& error) {
    if (!std::string_view(error.what()).starts_with(name)) {
      static_cast<std::runtime_error&>(error) =
          std::runtime_error(text("{}: {}", name, error.what()));
    }
    throw;
  }
  for (Py_ssize_t i = 0; i < PyList_Size(arguments[2]); ++i) {
    own(in_python(PyObject_CallNoArgs, PyList_GetItem(arguments[2], i)));
  }
  return none();
}

}  // namespace foothill::python
