#include "python/result_block.h"

#include "base/block_pool.h"
#include "base/machine.h"

namespace foothill::python {
namespace {

struct ResultBlock {
  PyObject header;
  Block block;
  Py_ssize_t bytes;
};

ResultBlock& result_block(PyObject* object) { return *reinterpret_cast<ResultBlock*>(object); }

int get_buffer(PyObject* self, Py_buffer* buffer, int flags) {
  const ResultBlock& held = result_block(self);
  return PyBuffer_FillInfo(buffer, self, held.block.address, held.bytes, 0, flags);
}

void destroy(PyObject* self) {
  const Object type(reinterpret_cast<PyObject*>(Py_TYPE(self)));
  if (result_block(self).block.address != nullptr) return_block(result_block(self).block);
  PyObject_Free(self);
}

PyTypeObject* block_type() {
  static PyType_Slot slots[] = {{Py_bf_getbuffer, reinterpret_cast<void*>(get_buffer)},
                                {Py_tp_dealloc, reinterpret_cast<void*>(destroy)},
                                {}};
  static PyType_Spec spec = {"foothill._native.Block", sizeof(ResultBlock), 0,
                             Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  static PyObject* type = nullptr;  // The interpreter's lock guards it.
  if (type == nullptr) type = own(PyType_FromSpec(&spec)).release();
  return reinterpret_cast<PyTypeObject*>(type);
}

}  // namespace

Object take_result_block(PyObject* /*module*/, ArgumentList arguments) {
  const int64_t bytes = integer_of(arguments[0]);
  // The pool does not reserve what it maps, so it would grant this and the kernel would kill us.
  if (bytes <= 0 || static_cast<uint64_t>(bytes) > physical_memory_bytes()) throw std::bad_alloc();
  Object object = own(PyType_GenericAlloc(block_type(), 0));
  result_block(object.get()).block = take_block(bytes, true);
  result_block(object.get()).bytes = bytes;
  return object;
}

}  // namespace foothill::python
