// The memory of a Python array, through the buffer protocol or a DLPack capsule.
#pragma once

#include <algorithm>
#include <vector>

#include "base/dtype.h"
#include "python/objects.h"

namespace foothill::python {

class LentArray {
 public:
  // `loan` is (memory, dtype, packed), as foothill/_arrays.py makes it. It is held, and so the
  // memory stays valid, until this is destroyed. `name` is for refusals.
  LentArray(PyObject* loan, const char* name, bool written);
  ~LentArray();
  LentArray(const LentArray&) = delete;
  LentArray& operator=(const LentArray&) = delete;

  // Whether two capsules or buffers start at one address, or are empty.
  static bool is_same_memory(PyObject* first, PyObject* second);

  aclDataType dtype = ACL_DT_UNDEFINED;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;  // In elements.
  void* data = nullptr;

 private:
  explicit LentArray(PyObject* loan) : loan_(Py_NewRef(loan)) {}

  bool is_empty() const { return std::ranges::count(shape, 0) > 0; }
  void read(PyObject* memory, const char* name);
  void read_buffer(PyObject* memory);
  void read_capsule(PyObject* capsule, const char* name);
  void count_in_nibbles(bool packed, const char* name);

  Object loan_;
  Py_buffer buffer_{};
  bool read_only_ = false;
  bool is_copy_ = false;
};

}  // namespace foothill::python
