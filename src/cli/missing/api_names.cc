#include "cli/missing/api_names.h"

#include <algorithm>
#include <initializer_list>

namespace foothill::cli {
namespace {

using Spellings = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view word, Spellings prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return word.starts_with(prefix); });
}

bool equals_any(std::string_view word, Spellings words) {
  return std::ranges::count(words, word) > 0;
}

}  // namespace

bool is_library_prefix(std::string_view word) {
  return equals_any(word,
                    {"aclnn",    "aclrt",   "aclmdl",  "aclop",   "aclprof", "aclsys", "acldvpp",
                     "acltdt",   "aclblas", "aclgrph", "aclvdec", "aclvenc", "aclfv",  "aclsk",
                     "aclshmem", "Hccl",    "Hcom",    "Hcomm",   "Msprof",  "mstx",   "mspti"});
}

Spelling spelling_of(std::string_view name) {
  if (starts_with_any(name, {"ACL_", "ACLNN_", "ACLRT_", "HCCL_"})) return Spelling::kConstant;
  if (starts_with_any(name, {"dcmi_", "dsmi_", "hi_mpi_"})) return Spelling::kLibrary;
  const size_t capital = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 1);
  if (capital == std::string_view::npos || name[capital] < 'A' || name[capital] > 'Z') {
    return Spelling::kOther;
  }
  const std::string_view prefix = name.substr(0, capital);
  if (is_library_prefix(prefix)) return Spelling::kLibrary;
  if (prefix.starts_with("acl")) return Spelling::kGeneral;
  return equals_any(prefix, {"rt", "rts", "drv", "hal"}) ? Spelling::kWeak : Spelling::kOther;
}

bool is_api_namespace(std::string_view word) {
  return equals_any(word,
                    {"AscendC", "ge", "gert", "l0op", "platform_ascendc", "matmul_tiling", "atb"});
}

bool is_in_api_folder(const fs::path& header) {
  return header.has_parent_path() &&
         equals_any(header.begin()->native(),
                    {"acl", "aclnn", "aclnnop", "aclnn_kernels", "acldvppop", "hccl", "hcomm", "ge",
                     "graph", "exe_graph", "register", "opdev", "level0", "atb", "mstx", "adv_api",
                     "basic_api", "op_proto"});
}

bool is_api_header(const fs::path& header) {
  const std::string name = header.filename();
  return is_in_api_folder(header) || equals_any(name, {"hccl.h", "hcom.h", "ms_tools_ext.h"}) ||
         starts_with_any(name, {"acl_", "aclnn_", "hccl_", "ge_", "kernel_operator", "dcmi_",
                                "dsmi_", "hi_dvpp", "ascend_hal", "mspti"}) ||
         starts_with_any(header.native(), {"runtime/rt", "toolchain/prof", "toolchain/slog"});
}

}  // namespace foothill::cli
