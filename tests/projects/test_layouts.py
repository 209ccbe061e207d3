"""Projects that are laid out as other people's repositories are."""

import textwrap

import pytest

from support.sdk import output_of

HOST = """\
#include "register/op_def_registry.h"
namespace ops {
struct NAME : OpDef {
  explicit NAME(const char* name) : OpDef(name) {
    Output("y").DataType({ge::DT_INT32});
    AICore().SetTiling([](gert::TilingContext* context) { return context->SetBlockDim(1); });
    AICore().AddConfig("ascend910b").AddConfig("ascend950");
  }
};
OP_ADD(NAME);
}
"""

# It prints what the operator stores.
CLIENT = """\
#include <cstdio>
#include "acl/acl.h"
#include "aclnn_first.h"
int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  int32_t* value;
  aclrtMalloc((void**)&value, 4, ACL_MEM_MALLOC_HUGE_FIRST);
  const int64_t one = 1;
  aclTensor* y = aclCreateTensor(&one, 1, ACL_INT32, &one, 0, ACL_FORMAT_ND, &one, 1, value);
  uint64_t bytes;
  aclOpExecutor* executor;
  if (aclnnFirstGetWorkspaceSize(y, &bytes, &executor) != 0) return 1;
  if (aclnnFirst(nullptr, bytes, executor, nullptr) != 0) return 1;
  if (aclrtSynchronizeStream(nullptr) != 0) return 1;
  std::printf("It stores %d\\n", *value);
}
"""


def host(name, before=""):
    return before + "\n" + HOST.replace("NAME", name)


def kernel(name, body, before=""):
    parameters = "GM_ADDR y, GM_ADDR workspace, GM_ADDR"
    entry = f'extern "C" __global__ __aicore__ void {name}({parameters}) {{ {body} }}'
    return f'#include "kernel_operator.h"\n{before}\n{entry}\n'


def storing(name, value, before=""):
    return kernel(name, f"*(__gm__ int32_t*)y = {value};", before)


@pytest.fixture
def write(tmp_path):
    def write_files(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(textwrap.dedent(text))
        return tmp_path

    return write_files


def test_a_workspace_that_nobody_asked_for_is_empty_but_not_null(sdk, write):
    project = write(
        {
            "op_host/first.cpp": host("First"),
            "op_kernel/first.cpp": storing("first", "workspace != nullptr ? 7 : 0"),
            "examples/client.cpp": CLIENT,
        }
    )
    assert "It stores 7" in output_of(sdk.foothill("test-op", project))
    body = "AscendC::GlobalTensor<uint8_t> w; w.SetGlobalBuffer(workspace); w.SetValue(0, 1);"
    write({"op_kernel/first.cpp": kernel("first", body)})
    result = sdk.foothill("test-op", project)
    assert result.returncode == 1
    assert "of the user workspace, which has 0 [gm-bounds]" in result.stderr


def test_a_host_file_in_the_arch_folder_replaces_its_namesake(sdk, write):
    project = write(
        {
            "op_host/first.cpp": "#error This is for A2\n",
            "op_host/arch35/first.cpp": host("First"),
            "op_kernel/first.cpp": storing("first", 1),
        }
    )
    assert "aclnnFirst" in output_of(sdk.foothill("build-op", project, "--soc", "ascend950"))
    assert "This is for A2" in sdk.foothill("build-op", project, "--soc", "ascend910b").stderr
