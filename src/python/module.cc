// foothill._native. python/foothill/_native.pyi has its signatures.
#include "python/lent_array.h"
#include "python/objects.h"
#include "python/plain_call.h"
#include "python/result_block.h"
#include "python/torch/kernels.h"

namespace foothill::python {
namespace {

Object is_same_memory(PyObject* /*module*/, ArgumentList arguments) {
  return own(PyBool_FromLong(LentArray::is_same_memory(arguments[0], arguments[1]) ? 1 : 0));
}

Object keep_for_ever(PyObject* /*module*/, ArgumentList arguments) {
  Py_IncRef(arguments[0]);
  return none();
}

Object prepare_for_exit(PyObject* /*module*/, ArgumentList /*arguments*/) {
  keep_ended_threads_from_aborting();
  return none();
}

}  // namespace
}  // namespace foothill::python

PyMODINIT_FUNC PyInit__native() {  // NOLINT(bugprone-reserved-identifier): Python chooses the name.
  using namespace foothill::python;
  static PyMethodDef methods[] = {method<plain_call, 3>("call"),
                                  method<is_same_memory, 2>("is_same_memory"),
                                  method<keep_for_ever, 1>("keep_for_ever"),
                                  method<prepare_for_exit, 0>("prepare_for_exit"),
                                  method<take_result_block, 1>("take_block"),
                                  method<torch::routes_and_counts, 0>("torch_routes"),
                                  method<torch::python_kernel, 2>("torch_python_kernel"),
                                  method<torch::register_kernels, 1>("torch_register"),
                                  method<torch::unregister_kernels, 0>("torch_unregister"),
                                  {}};
  static PyModuleDef definition = {
      PyModuleDef_HEAD_INIT, "foothill._native", nullptr, -1, methods, {}, {}, {}, {}};
  return PyModule_Create(&definition);
}
