#include "python/torch/kernels.h"

#include <atomic>
#include <limits>

#include "base/settings.h"
#include "python/torch/serve.h"

namespace foothill::python::torch {
namespace {

// The default of both shrinks, which PyTorch leaves out when it calls a Python kernel.
constexpr double kDefaultThreshold = 0.5;

struct Kernel {
  const OperatorSpec* callee = nullptr;
  void* pytorchs_own = nullptr;
  std::atomic<int64_t> served = 0;
  std::atomic<int64_t> left = 0;
};

std::array<Kernel, kRouteCount> kernels;
void* library = nullptr;

size_t prepare_route(std::string_view name) {
  settings();  // A bad variable is reported now, and not by each call in turn.
  abi();
  const size_t index = std::ranges::find(kRoutes, name, &Route::aten_name) - kRoutes.begin();
  const Route& route = kRoutes.at(index);
  kernels[index].callee = &operator_named(route.our_name);
  if (route.signature != nullptr) {
    const std::string symbol = text("_ZN2at{}{}{}{}E{}", route.home.size(), route.home, name.size(),
                                    name, route.signature->mangled);
    kernels[index].pytorchs_own = find_symbol(symbol.c_str());
  }
  return index;
}

bool count(size_t index, bool served) {
  (served ? kernels[index].served : kernels[index].left).fetch_add(1, std::memory_order_relaxed);
  return served;
}

// PyTorch's exceptions pass through it, back to PyTorch.
void run_boxed(size_t index, Slot* stack, uint64_t result_count) {
  has_called_us = true;
  const Route& route = kRoutes[index];
  ArgumentArray arguments;
  route.signature->take_arguments(stack, arguments);
  Results results;
  if (!count(index, serve(route, *kernels[index].callee, arguments, results))) {
    results = {};
    results = route.signature->call(kernels[index].pytorchs_own, arguments);
  }
  for (uint64_t i = 0; i < result_count; ++i) {
    stack[i] = reinterpret_cast<Slot>(results[i].release());
  }
}

// A boxed kernel is given no context, so each route needs a function of its own.
template <size_t... Indices>
constexpr std::array<BoxedKernel, kRouteCount> boxed_kernels(
    std::index_sequence<Indices...> /*indices*/) {
  return {[](Slot* stack, uint64_t /*arguments*/, uint64_t results) {
    run_boxed(Indices, stack, results);
  }...};
}

// `room` keeps the tensors, which `given` keeps alive.
bool take_from_python(const OperatorSpec& spec, ArgumentList given,
                      std::array<Tensor, kMostArguments>& room, ArgumentArray& arguments) {
  static PyObject* const impl_attribute = PyUnicode_InternFromString("_cdata");
  for (size_t i = 0; spec.parameters[i].access != Access::kWrite; ++i) {
    if (spec.parameters[i].kind == ParameterKind::kTensor) {
      const Object impl(i < given.size() ? in_python(PyObject_GetAttr, given[i], impl_attribute)
                                         : nullptr);
      room[i].impl = impl ? PyLong_AsVoidPtr(impl.get()) : nullptr;
      arguments[i].tensor = &room[i];
      if (room[i].impl == nullptr) return false;
    } else if (i >= given.size()) {
      arguments[i].real = kDefaultThreshold;
    } else if (PyFloat_CheckExact(given[i]) || PyLong_CheckExact(given[i])) {
      arguments[i].real = PyFloat_AsDouble(given[i]);
    } else {
      arguments[i].real = std::numeric_limits<double>::quiet_NaN();  // No route takes it.
    }
  }
  return true;
}

Object run_from_python(PyObject* index_and_fallback, ArgumentList given) {
  const auto index = static_cast<size_t>(integer_of(PyTuple_GetItem(index_and_fallback, 0)));
  const OperatorSpec& callee = *kernels[index].callee;
  std::array<Tensor, kMostArguments> room{};
  ArgumentArray arguments;
  Results results;
  bool served = false;
  if (take_from_python(callee, given, room, arguments)) {
    without_gil([&] { served = serve(kRoutes[index], callee, arguments, results); });
  }
  if (count(index, served)) return own(abi().to_python(*results[0]));

  // A KeyboardInterrupt is no reason to try PyTorch's kernel.
  if (PyErr_Occurred() != nullptr && PyErr_ExceptionMatches(PyExc_Exception) == 0)
    throw PythonError();
  PyErr_Clear();
  const Object tuple = own(in_python(PyTuple_New, std::ssize(given)));
  for (Py_ssize_t i = 0; i < std::ssize(given); ++i) {
    PyTuple_SetItem(tuple.get(), i, Py_NewRef(given[i]));
  }
  return own(in_python(PyObject_CallObject, PyTuple_GetItem(index_and_fallback, 1), tuple.get()));
}

}  // namespace

Object routes_and_counts(PyObject* /*module*/, ArgumentList /*arguments*/) {
  Object list = own(PyList_New(0));
  for (size_t i = 0; i < kRouteCount; ++i) {
    if (kRoutes[i].is_needed != nullptr && !kRoutes[i].is_needed()) continue;
    const Object row = own(Py_BuildValue("sOll", kRoutes[i].aten_name,
                                         kRoutes[i].signature == nullptr ? Py_True : Py_False,
                                         kernels[i].served.load(), kernels[i].left.load()));
    if (PyList_Append(list.get(), row.get()) != 0) throw PythonError();
  }
  return list;
}

Object python_kernel(PyObject* /*module*/, ArgumentList arguments) {
  static PyMethodDef definition = method<run_from_python, 1>("foothill_kernel");
  const Object self = own(Py_BuildValue("kO", prepare_route(text_of(arguments[0])), arguments[1]));
  return own(PyCFunction_NewEx(&definition, self.get(), nullptr));
}

Object register_kernels(PyObject* module, ArgumentList arguments) {
  static constexpr auto kBoxed = boxed_kernels(std::make_index_sequence<kRouteCount>());
  abi().new_library("aten", "CPU", "foothill", 0, &library);
  try {
    for (Py_ssize_t i = 0; i < PyList_Size(arguments[0]); ++i) {
      const size_t index = prepare_route(text_of(PyList_GetItem(arguments[0], i)));
      abi().add_kernel(library, kRoutes[index].aten_name, kBoxed[index], kAbiVersion);
    }
  } catch (...) {
    unregister_kernels(module, {});
    throw;
  }
  return none();
}

Object unregister_kernels(PyObject* /*module*/, ArgumentList /*arguments*/) {
  if (library != nullptr) abi().delete_library(std::exchange(library, nullptr));
  return none();
}

}  // namespace foothill::python::torch
