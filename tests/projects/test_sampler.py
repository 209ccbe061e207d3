"""sampler/ uses nearly all of the host side. Its own tests hold most of the assertions."""

import re
from pathlib import Path

import pytest

from support.sdk import output_of

SAMPLER = Path(__file__).parent / "sampler"

# AddOne's INT32 column is left out.
COLUMNS = ("--dtypes", "float", "--dtypes", "half", "--dtypes", "int32,int32,int32")


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    return tmp_path_factory.mktemp("sampler output")


@pytest.fixture(scope="module")
def tested(sdk, output):
    return sdk.foothill("test-op", SAMPLER, "--output", output, *COLUMNS)


def test_its_programs_pass(tested):
    assert tested.returncode == 0, tested.stdout + tested.stderr
    assert re.findall(r"^Passed +(.*)", tested.stdout, re.M) == [
        "tests/ut/op_kernel/test_increment.cpp",
        "tests/ut",
        "tests/st",
    ]
    assert re.findall(r"PASSED  \] (\d+) tests", tested.stdout) == ["7", "10"]
    assert not (SAMPLER / "build_out").exists()


def test_only_the_planted_mistakes_are_warned_of(tested):
    kinds = re.findall(r"^foothill: (\w+): .*\[([\w-]+)\]$", tested.stderr, re.M)
    expected = ["tiling-failure"] * 5 + ["output-shape"] * 2 + ["needs-contiguous"] * 2
    assert sorted(kinds) == sorted(("warning", kind) for kind in expected)
    assert re.search(r"InferRecord \(.*logged no reason", tested.stderr)
    assert re.search(r"log of Record has shape \[2, 11\], but .* gives \[22\]", tested.stderr)
    assert re.search(
        r"TileRecord \(.*record.cpp:\d+\), failed: .*: the mode is refuse", tested.stderr
    )
    assert re.search(r"AutoContiguous\(\) at .*scale_def.cpp:9\b", tested.stderr)


def test_the_generated_prototype_follows_the_opdef(sdk, tested, output):
    include = output / "vendors/sampler/op_api/include"
    header = " ".join((include / "aclnn_record.h").read_text().split())
    assert (
        "aclnnRecordGetWorkspaceSize( const aclTensor* x, const aclTensor* extraOptional, "
        "const aclTensorList* parts, const aclIntArray* sizes, int64_t count, double ratio, "
        "bool flag, char* mode, const aclIntArray* axes, const aclFloatArray* default_, "
        "const aclBoolArray* mask, const aclTensor* logOut, uint64_t* workspaceSize"
    ) in header
    assert "( const aclTensor* selfRef, uint64_t*" in " ".join(
        (include / "aclnnInner_add_one.h").read_text().split()
    )
    # The hand-written header declares aclnnSoftshrink too, so it gets the built-in's name.
    source = '#include "aclnnop/aclnn_softshrink.h"\nauto function = aclnnChain;\n'
    folders = (f"-I{include}", f"-I{sdk.root}/include")
    output_of(sdk.run("g++", "-xc++", "-fsyntax-only", *folders, "-", stdin=source))


def test_only_aclnn_functions_are_exported(sdk, tested, output):
    library = output / "vendors/sampler/op_api/lib/libcust_opapi.so"
    names = output_of(sdk.run("nm", "--dynamic", "--defined-only", "--just-symbols", library))
    assert sorted(names.split()) == [
        f"aclnn{name}{phase}"
        for name in ("Chain", "InnerAddOne", "InnerScale", "Record", "Softshrink")
        for phase in ("", "GetWorkspaceSize")
    ]


def test_the_chip_chooses_the_arch_folder(sdk, tested, output):
    result = sdk.foothill("build-op", SAMPLER, "--output", output, "--soc", "ascend950")
    assert result.returncode == 1
    assert "op_host/arch35/scale_tiling.cpp:1:" in result.stderr


def test_every_header_name_leads_somewhere(sdk):
    root = sdk.root / "include/ascendc"
    kernel_side = ("language", "lib", "kernel_", "tikicpulib", "foothill/detail")
    names = [str(path.relative_to(root)) for path in sorted(root.rglob("*.h"))]
    names = [name for name in names if not name.startswith(kernel_side)]
    assert {"register/op_def_registry.h", "aclnn/opdev/op_dfx.h"} <= set(names)
    # A file may have both sides, and then the kernel's macros give way to the enumerators.
    source = "".join(f'#include "{name}"\n' for name in ["kernel_operator.h", *names])
    source += "static_assert(ge::DT_BF16 == 27 && ge::FORMAT_NCL == 47);\n"
    flags = ("-std=c++17", "-Wall", "-Wextra", "-Werror", f"-I{root}", f"-I{root.parent}")
    output_of(sdk.run("g++", "-xc++", "-fsyntax-only", *flags, "-", stdin=source))
