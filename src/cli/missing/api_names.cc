#include "cli/missing/api_names.h"

#include <algorithm>
#include <initializer_list>

#include "cli/missing/code.h"

namespace foothill::cli {
namespace {

using Spellings = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view word, Spellings prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return word.starts_with(prefix); });
}

// A board's own code has such names as halInit, so only the driver's families count.
bool is_of_the_driver(std::string_view rest) {
  return starts_with_any(rest, {"Bind", "Buff", "Cq",    "Ctl",  "Dev", "Error", "Esched", "Get",
                                "Grp",  "Hdc",  "Host",  "Mbuf", "Mem", "Prof",  "Query",  "Queue",
                                "Res",  "Sdma", "Shmem", "Shr",  "Sq",  "Status"}) &&
         !rest.starts_with("Reset");
}

}  // namespace

bool is_library_prefix(std::string_view word) {
  return is_one_of(
      word, {"aclnn",   "aclrt",   "aclmdl",  "aclop",   "aclprof", "aclsys",  "acldvpp",  "acltdt",
             "aclblas", "aclgrph", "aclvdec", "aclvenc", "aclfv",   "aclsk",   "aclshmem", "Hccl",
             "Hcom",    "Hcomm",   "Msprof",  "mstx",    "mspti",   "Nnopbase"});
}

Spelling spelling_of(std::string_view name) {
  if (starts_with_any(name, {"ACL_", "ACLNN_", "ACLRT_", "HCCL_", "NNOPBASE_", "RT_ERROR_",
                             "RT_MEMORY_", "RT_MEMCPY_"}))
    return Spelling::kConstant;
  if (starts_with_any(name, {"dcmi_", "dsmi_", "hi_mpi_"})) return Spelling::kLibrary;
  const size_t capital = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 1);
  if (capital == std::string_view::npos || name[capital] < 'A' || name[capital] > 'Z') {
    return Spelling::kOther;
  }
  const std::string_view prefix = name.substr(0, capital);
  if (is_library_prefix(prefix)) return Spelling::kLibrary;
  if (prefix.starts_with("acl")) return Spelling::kGeneral;
  const bool is_weak = is_one_of(prefix, {"rt", "rts"}) || (is_one_of(prefix, {"drv", "hal"}) &&
                                                            is_of_the_driver(name.substr(capital)));
  return is_weak ? Spelling::kWeak : Spelling::kOther;
}

bool is_kernel_qualifier(std::string_view word) {
  return is_one_of(word, {"__aicore__", "__global__", "__simd_vf__", "__simt_vf__"});
}

bool is_set_by_build(std::string_view name) {
  return starts_with_any(name, {"DTYPE_", "ORIG_DTYPE_", "FORMAT_"});
}

bool is_api_namespace(std::string_view word) {
  return is_one_of(word,
                   {"AscendC", "ge", "gert", "l0op", "platform_ascendc", "matmul_tiling", "atb"});
}

bool is_in_api_folder(const fs::path& header, bool is_in_kernel_code) {
  if (!header.has_parent_path()) return false;
  const std::string folder = *header.begin();
  const std::string next = std::next(header.begin())->stem();
  // Many projects have folders of these two names.
  if (folder == "lib") return is_in_kernel_code || starts_with_any(next, {"matmul", "matrix"});
  if (folder == "runtime") {
    return next.starts_with("rt") || is_one_of(next, {"base", "config", "context", "dev", "event",
                                                      "kernel", "mem", "stars", "stream"});
  }
  return is_one_of(folder, {"acl", "aclnn", "aclnnop", "aclnn_kernels", "acldvppop", "hccl",
                            "hcomm", "ge", "graph", "exe_graph", "register", "opdev", "level0",
                            "atb", "mstx", "adv_api", "basic_api", "op_proto", "kernel_tiling"});
}

bool has_api_name(const fs::path& header) {
  const std::string name = header.filename();
  return is_one_of(name, {"hccl.h", "hcom.h", "ms_tools_ext.h", "kernel_common.h"}) ||
         starts_with_any(name, {"acl_", "aclnn_", "hccl_", "ge_", "kernel_operator", "kernel_tpipe",
                                "dcmi_", "dsmi_", "hi_dvpp", "ascend_hal", "mspti"}) ||
         starts_with_any(header.native(), {"toolchain/prof", "toolchain/slog"});
}

}  // namespace foothill::cli
