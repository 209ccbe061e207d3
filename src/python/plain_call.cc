#include "python/plain_call.h"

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
  Object tuple = own(PyTuple_New(std::ssize(values)));
  for (Py_ssize_t i = 0; i < std::ssize(values); ++i) {
    PyTuple_SetItem(tuple.get(), i, own(PyLong_FromLongLong(values[i])).release());
  }
  return tuple;
}

IntArray integers_of(PyObject* tuple) {
  const Py_ssize_t size = PyTuple_Size(tuple);
  if (size < 0) throw PythonError();
  IntArray values(size);
  for (Py_ssize_t i = 0; i < size; ++i) values[i] = integer_of(PyTuple_GetItem(tuple, i));
  return values;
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

class PlainCall {
 public:
  PlainCall(const DirectOperator& callee, ArgumentList arguments)
      : parameters_(callee.spec->parameters),
        arguments_(arguments),
        call_(callee, {.chip = settings().chip, .clamps_indices = false}) {}

  void run(PyObject* allocate) {
    if (arguments_.size() != parameters_.size())
      refuse("it takes {} arguments", parameters_.size());
    for (int i = 0; i < std::ssize(parameters_); ++i) {
      if (arguments_[i] != Py_None) give(i);
    }
    for (int i = 0; i < std::ssize(parameters_); ++i) {
      if (needs_memory(i)) call_.set_tensor(i, laid_out_like_inputs(call_.result(i)), nullptr);
    }
    // Planning comes first, so that a refused call allocates nothing.
    const double nanoseconds = call_.plan();
    for (int i = 0; i < std::ssize(parameters_); ++i) {
      if (needs_memory(i)) get_memory(i, allocate);
    }
    if (nanoseconds < kLongestNanosecondsWithGil) return call_.run();
    without_gil([&] { call_.run(); });
  }

 private:
  bool needs_memory(int i) const {
    return parameters_[i].access == Access::kWrite && arguments_[i] == Py_None;
  }

  const LentArray& borrow(int i, PyObject* loan) {
    return arrays_.emplace_front(loan, parameters_[i].name,
                                 parameters_[i].access == Access::kWrite);
  }

  void give(int i) {
    PyObject* argument = arguments_[i];
    if (parameters_[i].kind == ParameterKind::kTensor) {
      const LentArray& array = borrow(i, argument);
      call_.set_tensor(i, array.dtype, array.shape, array.strides, array.data);
    } else if (parameters_[i].kind == ParameterKind::kIntArray) {
      call_.set_integers(i, integers_of(argument));
    } else if (PyFloat_Check(argument)) {
      call_.set_number(i, PyFloat_AsDouble(argument));
    } else {
      call_.set_number(i, integer_of(argument));
    }
  }

  // In the order of the first input of its rank, so that channels-last stays so.
  View laid_out_like_inputs(const View& result) const {
    for (int i = 0; i < std::ssize(parameters_) && bits_of(result.dtype) >= 8; ++i) {
      const Operand* input =
          parameters_[i].kind == ParameterKind::kTensor ? call_.operand(i) : nullptr;
      if (input != nullptr && input->rank == result.rank) {
        return laid_out(result, order_in_memory(*input));
      }
    }
    return laid_out(result, kRowMajor);
  }

  void get_memory(int i, PyObject* allocate) {
    const View& view = *call_.operand(i);
    const Object shape = tuple_of(view.shape());
    const Object strides = tuple_of(std::span(view.strides).first(view.rank));
    const Object loan = own(PyObject_CallFunction(allocate, "iOO", static_cast<int>(view.dtype),
                                                  shape.get(), strides.get()));
    call_.set_data(i, borrow(i, loan.get()).data);
  }

  std::span<const Parameter> parameters_;
  ArgumentList arguments_;
  std::forward_list<LentArray> arrays_;
  DirectCall call_;
};

}  // namespace

Object plain_call(PyObject* /*module*/, ArgumentList arguments) {
  const std::string_view name = text_of(arguments[0]);
  try {
    PlainCall(operator_named(name), arguments.subspan(2)).run(arguments[1]);
  } catch (Error& error) {
    if (!std::string_view(error.what()).starts_with(name)) {
      static_cast<std::runtime_error&>(error) =
          std::runtime_error(text("{}: {}", name, error.what()));
    }
    throw;
  }
  return none();
}

}  // namespace foothill::python
