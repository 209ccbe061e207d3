// What the module needs of CPython's stable API, with C++'s ownership and exceptions.
#pragma once

#include <Python.h>

#include <memory>
#include <span>
#include <string_view>

#include "base/error.h"
#include "python/ended_threads.h"

namespace foothill::python {

// Thrown when Python's own error indicator is set.
struct PythonError {};

struct DropReference {
  void operator()(PyObject* object) const { in_python(Py_DecRef, object); }
};
using Object = std::unique_ptr<PyObject, DropReference>;

// Takes the new reference that a function of the API returned.
inline Object own(PyObject* result) {
  if (result == nullptr) throw PythonError();
  return Object(result);
}

inline Object none() { return Object(Py_NewRef(Py_None)); }

inline int64_t integer_of(PyObject* object) {
  const int64_t value = PyLong_AsLongLong(object);
  if (value == -1 && PyErr_Occurred() != nullptr) throw PythonError();
  return value;
}

// It lives as long as the object does, and ends in a null.
inline std::string_view text_of(PyObject* object) {
  Py_ssize_t size = 0;
  const char* characters = PyUnicode_AsUTF8AndSize(object, &size);
  if (characters == nullptr) throw PythonError();
  return {characters, static_cast<size_t>(size)};
}

// Runs `body` while other Python threads may run too.
template <class Body>
void without_gil(const Body& body) {
  struct TakeBack {
    PyThreadState* state;
    ~TakeBack() { in_python(PyEval_RestoreThread, state); }
  } const lock{PyEval_SaveThread()};
  body();
}

using ArgumentList = std::span<PyObject* const>;

// The boundary of every function that Python calls.
template <Object (*Function)(PyObject* self, ArgumentList), Py_ssize_t Fewest>
PyObject* boundary(PyObject* self, PyObject* const* arguments, Py_ssize_t count) {
  has_called_us = true;
  try {
    if (count < Fewest) return PyErr_Format(PyExc_TypeError, "%zd arguments are needed", Fewest);
    return Function(self, {arguments, static_cast<size_t>(count)}).release();
  } catch (const PythonError&) {
    // Python has its exception already.
  } catch (const Error& error) {
    const bool is_type_error = error.is_dtype_error() || error.code() == ACLNN_ERR_PARAM_NULLPTR;
    PyErr_SetString(error.is_index_error() ? PyExc_IndexError
                    : is_type_error        ? PyExc_TypeError
                                           : PyExc_ValueError,
                    error.what());
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

template <Object (*Function)(PyObject* self, ArgumentList), Py_ssize_t Fewest>
PyMethodDef method(const char* name) {
  const auto erased = reinterpret_cast<void (*)()>(boundary<Function, Fewest>);
  return {name, reinterpret_cast<PyCFunction>(erased), METH_FASTCALL, nullptr};
}

}  // namespace foothill::python
