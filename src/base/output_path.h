// Where a file that the user has asked for goes.
#pragma once

#include <string>

namespace foothill {

struct OutputPath {
  std::string file;  // Absolute, and with links followed unless it is a stream.
  // A pipe, a device or one of the process's descriptors, as /dev/stdout is. It is only added to.
  bool is_stream = false;
};

OutputPath output_path(const std::string& path);

// The value of FOOTHILL_REPORT or FOOTHILL_TRACE, in which %p stands for the process's id. A
// relative one starts from the folder that is current when this is made.
class OutputPattern {
 public:
  explicit OutputPattern(std::string given);

  const std::string& given() const { return given_; }
  bool names_process() const;
  std::string name_for_this_process() const;
  OutputPath for_this_process() const;

 private:
  std::string given_;
  std::string folder_;
};

// "out.json" with the tag "7" is "out.7.json".
std::string tagged_name(const std::string& path, const std::string& tag);

}  // namespace foothill
