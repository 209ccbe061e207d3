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
  kWeak,      // rtMalloc. It means little unless it is called or passed.
};

Spelling spelling_of(std::string_view name);

// "aclnn", from which a program may make a name as it runs.
bool is_library_prefix(std::string_view word);

// AscendC, ge and the like.
bool is_api_namespace(std::string_view word);

// __aicore__ and the others that mark a function as the device's.
bool is_kernel_qualifier(std::string_view word);

// DTYPE_X and the other macros that a project's build gives its kernels.
bool is_set_by_build(std::string_view name);

// A header is the vendor's by its folder, as in hccl/hccl.h, or by its name, as in aclnn_add.h.
bool is_in_api_folder(const fs::path& header, bool is_in_kernel_code);
bool has_api_name(const fs::path& header);

}  // namespace foothill::cli
