// foothill._native. python/foothill/_native.pyi has its signatures.
#include "python/objects.h"
#include "python/plain_call.h"
#include "python/result_block.h"
#include "python/torch/kernels.h"

PyMODINIT_FUNC PyInit__native() {  // NOLINT(bugprone-reserved-identifier): Python chooses the name.
  using namespace foothill::python;
  static PyMethodDef methods[] = {method<plain_call, 2>("call"),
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
