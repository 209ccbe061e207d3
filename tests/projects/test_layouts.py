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


def test_the_arch_folder_replaces_a_file_whose_operator_it_adds_again(sdk, write):
    project = write(
        {
            "op_host/first.cpp": host("First", "#error This is for A2"),
            "op_host/arch35/first_tiling.cpp": host("First"),
            # These two have one name, but each registers its own operator.
            "op_host/more.cpp": host("Second"),
            "op_host/arch35/more.cpp": host("Third"),
        }
        | {f"op_kernel/{name}.cpp": storing(name, 1) for name in ("first", "second", "third")}
    )
    built = output_of(sdk.foothill("build-op", project, "--soc", "ascend950"))
    assert "aclnnFirst, aclnnSecond and aclnnThird" in built


LIBRARY = {
    "ops/CMakeLists.txt": "",
    "ops/common/op_host/shared.h": "",
    "ops/common/op_kernel/value.h": "#define VALUE 22\n",
    "ops/common/op_kernel/arch35/value.h": "#define VALUE 35\n",
    "ops/first/op_host/first.cpp": host("First", '#include "common/op_host/shared.h"'),
    "ops/first/examples/client.cpp": CLIENT,
    "ops/second/op_host/second.cpp": host("Second"),
    "ops/second/op_kernel/second.cpp": storing("second", 2),
    "ops/second/op_kernel/first.cpp": storing("first", "VALUE", '#include "value.h"'),
}


def test_an_operator_borrows_from_its_neighbours_in_a_library(sdk, write):
    first = write(LIBRARY) / "ops/first"
    printed = output_of(sdk.foothill("test-op", first, "--npu-arch=dav-3510"))
    assert "Built aclnnFirst for Ascend950" in printed
    assert "It stores 35" in printed
    # Its own file wins, even over a neighbour's for this very chip.
    write(
        {
            "ops/first/op_kernel/first.cpp": storing("first", 1),
            "ops/second/op_kernel/arch35/first.cpp": storing("first", 2),
        }
    )
    assert "It stores 1" in output_of(sdk.foothill("test-op", first, "--soc", "ascend950"))


def test_folders_that_only_lie_side_by_side_must_be_named(sdk, write):
    ops = write(LIBRARY) / "ops"
    (ops / "CMakeLists.txt").unlink()
    assert "first has no op_kernel/" in sdk.foothill("build-op", "first", cwd=ops).stderr
    for folders in (["first", "second", "common"], ["."]):
        built = output_of(sdk.foothill("build-op", *folders, cwd=ops))
        assert "aclnnFirst and aclnnSecond" in built
        assert (ops / folders[0] / "build_out/vendors").is_dir()


def test_one_bad_operator_hides_no_other(sdk, write):
    project = write(
        {
            "op_host/bad_host.cpp": host("BadHost", "#error In the host code"),
            "op_host/bad_kernel.cpp": host("BadKernel"),
            "op_host/first.cpp": host("First"),
            "op_host/no_kernel.cpp": host("NoKernel"),
            "op_kernel/bad_kernel.cpp": kernel("bad_kernel", "AscendC::NoSuchCall(y).x = z;"),
            "op_kernel/first.cpp": storing("first", 1),
            "examples/client.cpp": CLIENT,
        }
    )
    stopped = sdk.foothill("build-op", ".", cwd=project)
    assert not (project / "build_out").exists()
    assert "--keep-going" in stopped.stderr
    kept = sdk.foothill("test-op", ".", "--keep-going", cwd=project)
    assert "Built aclnnFirst for" in kept.stdout
    assert "It stores 1" in kept.stdout
    for result in (stopped, kept):
        assert result.returncode == 1
        assert "In the host code" in result.stderr
        assert "NoKernel has no kernel entry" in result.stderr
        assert "bad_kernel.cpp:3: Foothill does not have AscendC::NoSuchCall\n" in result.stderr
        assert "is not a member of" not in result.stderr


OPTIONS = """\
set(OPENING "(")  # add_ops_compile_options(ALL OPTIONS -DWRONG)
if (BUILD_OPEN_PROJECT)
  add_ops_compile_options(OP_NAME First
    OPTIONS --cce-auto-sync=off -Werror -mllvm -cce-aicore-hoist-movemask=false
            "-DTENS=(1 + 1)" -I${CMAKE_CURRENT_SOURCE_DIR}/../extra -I${ELSEWHERE} --cce-novel)
else()
  add_ops_compile_options(OP_NAME First OPTIONS -DWRONG)
endif()
add_ops_compile_options(OP_NAME Second OPTIONS -DWRONG)
npu_op_kernel_options(kernels ALL COMPUTE_UNIT Ascend950PR_9599 OPTIONS -DWRONG)
"""

READS_OPTIONS = """\
#include "hundreds.h"
#ifdef WRONG
#error An option for something else
#endif
#ifdef FOOTHILL_AUTO_SYNC_OFF
#define UNITS 1
#else
#define UNITS 0
#endif
"""


def test_a_kernel_gets_its_options_from_the_cmake_file(sdk, write):
    project = write(
        {
            "op_host/CMakeLists.txt": OPTIONS,
            "op_host/first.cpp": host("First"),
            "extra/hundreds.h": "#define HUNDREDS 3\n",
            "op_kernel/first.cpp": storing(
                "first", "HUNDREDS * 100 + TENS * 10 + UNITS", READS_OPTIONS
            ),
            "examples/client.cpp": CLIENT,
        }
    )
    printed = output_of(sdk.foothill("test-op", ".", cwd=project))
    assert "It stores 321" in printed
    left_out = [line.split()[2:4] for line in printed.splitlines() if line.startswith("Left out")]
    assert left_out == [
        ["op_host/CMakeLists.txt:3:", "-I${ELSEWHERE}"],
        ["op_host/CMakeLists.txt:3:", "--cce-novel"],
        ["op_host/CMakeLists.txt:7:", "-DWRONG"],
    ]
    assert "It stores 320" in output_of(sdk.foothill("test-op", project, "--cce-auto-sync=on"))
