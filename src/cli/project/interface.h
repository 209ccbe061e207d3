// A project's C interface: the generated aclnn functions, and the headers of those and of the
// hand-written ones.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "ascendc/host/definition.h"
#include "cli/project/layout.h"

namespace foothill::cli {

class Interface {
 public:
  Interface(const Layout& layout, const std::vector<const ascendc::Definition*>& operators);

  // By path under the include folder, in every spelling.
  std::map<fs::path, std::string> headers;
  // Defines the generated functions.
  std::string source;
  // For the manifest.
  std::map<std::string, std::string> signatures;

 private:
  void read_front_end(const Layout& layout);
  void add_hand_written_header(const fs::path& file, const fs::path& name);
  void add_generated(const ascendc::Definition& definition);
  void add_spellings(const std::string& header, const std::set<std::string>& functions);
  void write_forwarding_headers();

  std::set<std::string> front_end_words_;                  // In lower case.
  std::map<std::string, std::set<std::string>> leads_to_;  // From a spelling to real headers.
};

}  // namespace foothill::cli
