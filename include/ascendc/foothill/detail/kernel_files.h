// How a package tells the library where its kernels are.
#pragma once

#include <initializer_list>

#include "foothill/detail/module.h"

namespace foothill::detail {

// A column of an operator, compiled into kernels/<file> beside the library.
struct KernelFile {
  const char* type;
  int column;
  const char* entry;
  const char* file;
};

__attribute__((visibility("default"))) bool add_package(const Module& module, const char* chip,
                                                        std::initializer_list<KernelFile> kernels);

}  // namespace foothill::detail
