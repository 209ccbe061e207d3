import re
import sys

import pytest

from refusals import unsupported_functions
from support.runner import OPERATORS, ROOT
from support.sdk import output_of

LIBRARIES = ("ascendcl", "nnopbase", "opapi", "acl_op_compiler")


def test_paths_that_vendor_builds_look_for(sdk):
    paths = ["compiler", "opp/vendors", "runtime/include/acl/acl.h", "acllib/include/acl/acl.h"]
    paths += ["runtime/lib64/stub/libascend_hal.so", "lib64/cmake/Foothill/FoothillConfig.cmake"]
    paths += [
        f"{folder}/lib{name}.so" for name in LIBRARIES for folder in ("lib64", "runtime/lib64/stub")
    ]
    paths += [
        f"include/aclnnop/level2/{header}" for o in OPERATORS.values() for header in o.headers
    ]
    for path in paths:
        assert (sdk.root / path).resolve(strict=True).is_relative_to(sdk.root)


def test_nothing_points_back_to_the_build(sdk):
    for path in sdk.root.rglob("*"):
        if path.is_file():
            assert str(ROOT / "build").encode() not in path.read_bytes(), path


def test_set_env_exports_and_may_be_sourced_twice(sdk):
    lines = sdk.shell('source "$0/set_env.sh"; env').splitlines()
    variables = dict(line.split("=", 1) for line in lines if "=" in line)
    for name in ("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_CUSTOM_PATH", "DDK_PATH"):
        assert variables[name] == str(sdk.root)
    assert variables["ASCEND_OPP_PATH"] == f"{sdk.root}/opp"
    assert variables["NPU_HOST_LIB"] == f"{sdk.root}/runtime/lib64/stub"
    assert variables["LD_LIBRARY_PATH"] == f"{sdk.root}/lib64"
    assert variables["PATH"].startswith(f"{sdk.root}/bin:")


def test_installing_as_latest_puts_set_env_in_the_folder_above(sdk, tmp_path):
    for name, has_script in (("other", False), ("latest", True)):
        output_of(
            sdk.run("cmake", "--install", ROOT / "build" / "release", "--prefix", tmp_path / name)
        )
        assert (tmp_path / "set_env.sh").exists() == has_script
    found = sdk.run("bash", "-c", 'source set_env.sh; printf %s "$ASCEND_HOME_PATH"', cwd=tmp_path)
    assert output_of(found) == str(tmp_path / "latest")


def test_installing_keeps_someone_elses_set_env(sdk, tmp_path):
    (tmp_path / "set_env.sh").write_text("theirs")
    result = sdk.run("cmake", "--install", ROOT / "build/release", "--prefix", tmp_path / "latest")
    assert (result.returncode, (tmp_path / "set_env.sh").read_text()) == (0, "theirs")
    assert "Foothill's" in result.stderr


def test_npu_smi_names_the_chip_where_builds_look(sdk):
    script = "npu-smi info | awk 'NR == 7 { print $3 }'"
    assert sdk.shell(script) == "910B3\n"
    assert sdk.shell(script, FOOTHILL_SOC="ascend310p") == "310P3\n"


@pytest.mark.parametrize("language", [("-xc", "-std=c99"), ("-xc++", "-std=c++11")])
def test_each_header_stands_alone(sdk, language):
    headers = sorted(
        set((sdk.root / "include").rglob("*.h"))
        - set(sdk.root.glob("include/ascendc/**/*.h"))
        - set(sdk.root.glob("include/**/linkage.h"))
        - set(sdk.root.glob("include/**/rt_error_codes.h"))
    )
    strict = ["-pedantic-errors", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"]
    for header in headers:
        output_of(
            sdk.run(
                "g++",
                *language,
                *strict,
                f"-I{sdk.root}/include",
                "-",
                stdin=f'#include "{header}"\n',
            )
        )


def test_ascend_cs_two_sides_go_in_one_file_in_either_order(sdk):
    root = sdk.root / "include/ascendc"
    headers = sorted(set(root.rglob("*.h")) - set(root.glob("op_api_ut_common/*")))
    strict = ["-std=c++17", "-Wall", "-Wextra", "-Wshadow", "-Werror", "-fsyntax-only"]
    for order in (headers, headers[::-1]):
        source = "".join(f"#include <{header.relative_to(root)}>\n" for header in order)
        output_of(
            sdk.run("g++", "-xc++", *strict, f"-I{root.parent}", f"-I{root}", "-", stdin=source)
        )


def test_what_is_declared_is_exported_and_the_reverse(sdk):
    headers = set(sdk.root.glob("include/**/*.h")) - set(sdk.root.glob("include/ascendc/**/*.h"))
    source = "".join(path.read_text() for path in headers)
    declared = set(
        re.findall(r"\b((?:[Aa]cl|foothill)\w+)\(", re.sub(r"/\*.*?\*/", "", source, flags=re.S))
    )
    listing = output_of(
        sdk.run(
            "nm",
            "--dynamic",
            "--defined-only",
            *(sdk.root / f"lib64/lib{name}.so" for name in LIBRARIES),
        )
    )
    exported = {name for name in re.findall(r" [A-Za-z] (\w+)", listing) if "8foothill" not in name}
    # What only torch_npu looks up is not declared.
    plugin = "".join(path.read_text() for path in (ROOT / "src/plugin").rglob("*.cc"))
    exported -= set(re.findall(r"^FOOTHILL_PLUGIN_API \S+ (\w+)\(", plugin, re.M))
    exported -= set(re.findall(r"^FOOTHILL_ATTRIBUTE_SETTER\((\w+)", plugin, re.M))
    for group in unsupported_functions():
        for key in ("functions", "warning", "returning_null"):
            exported -= set(group.get(key, "").split())
    assert exported == declared | {
        "InitHugeMemThreadLocal",
        "UnInitHugeMemThreadLocal",
        "ReleaseHugeMem",
        "CanUsePTACache",
        "InitPTACacheThreadLocal",
        "AddTensorAddrToCachedList",
        "SetPTAHashKey",
        "PTAGetExecCache",
        "UnInitPTACacheThreadLocal",
    }


def test_the_meta_api_is_found_through_libopapi(sdk):
    script = (
        "import ctypes, sys; library = ctypes.CDLL(sys.argv[1]); print(library.aclnnInit(None))"
    )
    assert output_of(sdk.run(sys.executable, "-c", script, sdk.root / "lib64/libopapi.so")) == "0\n"


def test_the_libraries_need_only_the_compilers_own(sdk):
    listing = output_of(sdk.run("readelf", "--dynamic", *sdk.root.glob("lib64/*.so")))
    needed = set(re.findall(r"NEEDED.*\[lib([\w+]+)\.so", listing))
    assert needed <= {*LIBRARIES, "c", "m", "stdc++", "gcc_s", "gomp", "omp"}
