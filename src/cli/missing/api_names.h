// Tells the names and headers of the vendor's libraries by their spelling.
#pragma once

#include <string_view>

#include "cli/files.h"

namespace foothill::cli {

enum class Spelling {
  kOther,
  kConstant,  // ACL_FLOAT
  kLibrary,   // aclrtMalloc, HcclSend: the prefix is a library's.
  kGeneral,   // aclInit, aclTensor. Clients name their own variables like this too.
  kWeak,      // rtMalloc. It means little unless it is called.
};

Spelling spelling_of(std::string_view name);

// "aclnn", from which a program may make a name as it runs.
bool is_library_prefix(std::string_view word);

// AscendC, ge and the like.
bool is_api_namespace(std::string_view word);

// By its first folder, as in hccl/hccl.h.
bool is_in_api_folder(const fs::path& header);
// By that or by its name, as in aclnn_add.h.
bool is_api_header(const fs::path& header);

}  // namespace foothill::cli
