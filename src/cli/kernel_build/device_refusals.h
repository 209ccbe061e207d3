// Finds what the host's compiler takes in a kernel, and the device's compiler would refuse.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace foothill::cli {

struct CompiledKernel {
  std::string_view preprocessed;  // It still has its marks, such as __aicore__.
  std::string_view rewritten;     // What g++ was given.
  std::string_view gimple;        // What g++ dumped.
};

struct DeviceRefusal {
  std::string file;
  int line;
  std::string function;
  std::string message;
};

// Looks at the author's functions that the entries reach, whether or not a run would call them.
std::vector<DeviceRefusal> find_device_refusals(const CompiledKernel& kernel);

// A source that reports them when the program starts or the library is loaded. A warning of the
// build alone would be lost to every run that finds the build cached.
std::string reporting_code(const std::vector<DeviceRefusal>& refusals);

}  // namespace foothill::cli
