"""A malformed project gets a message that names the file and the cause, and no package.

Mistakes that only show in a call, such as a tiling function that fails, are in sampler/.
"""

import json
import shutil

import pytest

from support.sdk import output_of

HOST = """\
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
BEGIN_TILING_DATA_DEF(Data)
TILING_DATA_FIELD_DEF_ARR(uint32_t, 4, values);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(BEVPool, Data)
namespace ops {
struct BEVPool : OpDef {
  explicit BEVPool(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT, ge::DT_INT8});
    Output("y").DataType({ge::DT_FLOAT16, ge::DT_INT8});
    AICore().SetTiling([](gert::TilingContext* context) { return context->SetBlockDim(1); });
    AICore().AddConfig("ascend910b");
  }
};
OP_ADD(BEVPool);
}
"""
KERNEL = 'extern "C" __global__ void bev_pool(char* x, char* y, char* workspace, char* tiling) {}\n'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The tests share it, so that what they do not change is compiled once."""
    return tmp_path_factory.mktemp("malformed")


@pytest.fixture
def project(folder):
    shutil.rmtree(folder)
    for name, text in (("op_host/pool.cpp", HOST), ("op_kernel/bev_pool.cpp", KERNEL)):
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(text)
    return folder


def refusal(sdk, project, *flags, command="build-op", **variables):
    result = sdk.foothill(command, ".", *flags, cwd=project, **variables)
    assert result.returncode == 1
    assert result.stderr.startswith("foothill: error: ")
    assert command == "test-op" or not list(project.rglob("libcust_opapi.so"))
    return result.stderr


def test_the_sound_project_builds_but_has_nothing_to_run(sdk, project):
    assert "aclnnBEVPool" in output_of(sdk.foothill("build-op", project))
    package = project / "build_out/vendors" / project.name
    for name in ("aclnn_bev_pool.h", "aclnn_b_e_v_pool.h", "aclnnop/level2/aclnn_bev_pool.h"):
        assert (package / "op_api/include" / name).exists()
    # The kernel uses no DTYPE_ macro, so its two columns are one file.
    assert len(list(package.glob("op_api/lib/kernels/*.so"))) == 1
    script = f'source "{package}/bin/set_env.bash"; printf %s "$ASCEND_CUSTOM_OPP_PATH"'
    assert sdk.shell(script) == str(package)
    assert "nothing to run" in refusal(sdk, project, command="test-op")


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        (
            "ge::DT_FLOAT16, ",
            "",
            "op_host/pool.cpp:11: the DataType list of y has 1 entries, but the DataType list of x",
        ),
        ("4, values", "9000, values", "op_host/pool.cpp:3: the tiling data Data is too large"),
        ("AICore().SetTiling", "//", "op_host/pool.cpp:16: BEVPool has no tiling function"),
        ('AICore().AddConfig("ascend910b")', "*(volatile int*)0 = 1", "pool.cpp:13: it crashes"),
        ("OP_ADD(BEVPool);", "", "op_host defines no operator"),
        (
            "__global__",
            "",
            "op_kernel/bev_pool.cpp: there is no kernel entry for BEVPool, "
            "which must be a __global__ function named bev_pool",
        ),
        ("bev_pool(", "pooling(", "The file has pooling"),
        (
            "char* workspace, ",
            "",
            "op_kernel/bev_pool.cpp: the kernel entry bev_pool has 3 parameters, "
            "but by the OpDef of BEVPool it needs 4: x, y, workspace, tiling",
        ),
        ('extern "C"', "template <int>", "bev_pool is a template, so the file must include"),
    ],
)
def test_a_mistake_in_the_source(sdk, project, good, bad, message):
    for file in project.rglob("*.cpp"):
        file.write_text(file.read_text().replace(good, bad))
    assert message in refusal(sdk, project)


def test_a_crash_in_tiling_fails_the_call_with_its_line(sdk, project):
    host = project / "op_host/pool.cpp"
    host.write_text(HOST.replace("SetBlockDim(1)", "SetBlockDim(*(volatile int*)8)"))
    (project / "op_kernel/bev_pool.cpp").write_text(f"namespace inner {{ {KERNEL} }}")
    (project / "examples").mkdir()
    (project / "examples/tile.cpp").write_text("""
#include <cstdio>
#include "foothill/context_builder.h"
int main() {
  foothill::ContextBuilder call("BEVPool");
  call.Input("x", {0}, ge::DT_INT8).Output("y", {0}, ge::DT_INT8);
  std::puts(call.RunTiling().message.c_str());
}
""")
    printed = output_of(sdk.foothill("test-op", project))
    assert "op_host/pool.cpp:12: it crashes, as it touches address 0x8" in printed


def test_each_program_runs_in_the_folder_of_its_source(sdk, project):
    for name in ("first", "second"):
        folder = project / "examples" / name
        folder.mkdir(parents=True)
        (folder / "data.txt").write_text(f"data of {name}\n")
        (folder / "show.cpp").write_text(
            '#include <cstdlib>\nint main() { return std::system("cat data.txt") != 0; }\n'
        )
    printed = output_of(sdk.foothill("test-op", project.name, cwd=project.parent))
    assert "data of first" in printed
    assert "data of second" in printed


def test_the_programs_add_to_one_report(sdk, project):
    folder = project / "examples"
    folder.mkdir()
    for name, frees in ("a", "aclrtFree(p); aclrtFree(p);"), ("b", "aclrtFree(p);"):
        (folder / f"{name}.cpp").write_text(
            '#include "acl/acl.h"\nint main() { void* p; aclrtSetDevice(0);\n'
            f"aclrtMalloc(&p, 8, ACL_MEM_MALLOC_HUGE_FIRST); {frees} }}\n"
        )
    for _ in range(2):
        ended = sdk.foothill("test-op", project, FOOTHILL_CHECK=1, FOOTHILL_REPORT="r.json")
        assert "1 of 2 programs passed" in ended.stdout
        reports = json.loads((folder / "r.json").read_text())["reports"]
        assert [(report["check"], report["count"]) for report in reports] == [("double-free", 1)]


def test_a_kernel_in_cpp_wins_over_an_asc_file_of_its_name(sdk, project):
    (project / "op_kernel/bev_pool.asc").write_text("#error This is another program\n")
    output_of(sdk.foothill("build-op", project))


def test_a_missing_kernel(sdk, project):
    (project / "op_kernel/arch35").mkdir()
    (project / "op_kernel/bev_pool.cpp").rename(project / "op_kernel/arch35/bev_pool.cpp")
    message = refusal(sdk, project)
    assert "op_host/pool.cpp:16: BEVPool has no kernel entry" in message
    assert "no op_kernel/bev_pool.cpp" in message
    assert "leaves out op_kernel/arch35/" in message
    shutil.rmtree(project / "op_kernel")
    assert "has no op_kernel/" in refusal(sdk, project)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--soc", "Ascend999"), "--soc is Ascend999"),
        (("--soc", "Ascend310P3"), 'pool.cpp:16: BEVPool has no AICore().AddConfig("ascend310p")'),
        (("--dtypes", "float,int8"), "--dtypes float,int8 matches no column"),
        (("--dtypes", "flaot"), '"flaot", which is no dtype'),
        (("--vendor", "../up"), "Choose another with --vendor"),
        (("-I", "nowhere"), "nowhere, which is not a folder"),
    ],
)
def test_a_bad_flag(sdk, project, flags, message):
    assert message in refusal(sdk, project, *flags)


def test_foothill_soc_is_the_default_chip(sdk, project):
    assert "for Ascend310B1" in refusal(sdk, project, FOOTHILL_SOC="ascend310b")


def test_someone_elses_folder_is_not_replaced(sdk, project):
    theirs = project / "build_out/vendors/theirs/notes"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("mine")
    assert "left alone" in refusal(sdk, project, "--vendor", "theirs")
    assert theirs.read_text() == "mine"
