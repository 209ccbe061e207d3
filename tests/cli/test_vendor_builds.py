"""Builds that were written for the vendor's compiler and CMake files."""

import platform

import pytest

from support.sdk import output_of

# It stores its chip's architecture, negated if the compiler is to add no waits.
KERNEL = """\
#include "kernel_operator.h"
#include "sign.h"
extern "C" __global__ __aicore__ void store(GM_ADDR y) { *(__gm__ int*)y = SIGN __NPU_ARCH__; }
extern "C" void launch(void* y) { store<<<1, nullptr, nullptr>>>((uint8_t*)y); }
"""
SIGN = "#ifdef FOOTHILL_AUTO_SYNC_OFF\n#define SIGN -\n#else\n#define SIGN\n#endif\n"
MAIN = """\
#include <stdio.h>
#include "acl/acl.h"
extern "C" void launch(void* y);
int main() {
  void* y;
  aclrtSetDevice(0);
  aclrtMalloc(&y, 4, ACL_MEM_MALLOC_HUGE_FIRST);
  launch(y);
  if (aclrtSynchronizeStream(0) != 0) return 1;
  printf("%d\\n", *(int*)y);
}
"""
LACKING = """\
#include "kernel_operator.h"
__global__ __aicore__ void lacking() {
  AscendC::NoSuchTensor<float> first, second;
  first = second;
}
"""


@pytest.fixture
def folder(tmp_path):
    files = {"store.cpp": KERNEL, "store.asc": KERNEL, "sign.h": SIGN, "main.cpp": MAIN}
    for name, text in (files | {"lacking.cpp": LACKING}).items():
        (tmp_path / name).write_text(text)
    return tmp_path


def bisheng(sdk, folder, *words, **variables):
    return sdk.run(sdk.root / "bin/bisheng", *words, cwd=folder, **variables)


def test_bisheng_compiles_and_links_in_one_command(sdk, folder):
    script = """
    CXX=bisheng ccec -x cce store.cpp -x c++ main.cpp --cce-aicore-arch=dav-m200-vec -O2 -o app \
      -mllvm -cce-aicore-function-stack-size=16000 --cce-auto-sync=off -lruntime -lascendalog
    env -u LD_LIBRARY_PATH ./app"""
    assert sdk.shell(script, cwd=folder) == "-2002\n"


def test_its_objects_link_with_the_hosts_compiler(sdk, folder):
    script = f"""
    "$0/{platform.machine()}-linux/ccec_compiler/bin/bisheng" --npu-arch=dav-2201 -xasc -std=c++17 \
      --cce-auto-sync=off --cce-auto-sync=on -fPIC -MD -c store.cpp
    g++ main.cpp store.o -I"$0/include" -L"$0/lib64" -lascendc_runtime -lruntime -lc_sec -o app
    ./app
    bisheng -shared store.o -o libstore.so
    bisheng main.cpp -L. -lstore -o app && LD_LIBRARY_PATH=. ./app"""
    assert sdk.shell(script, cwd=folder) == "2201\n2201\n"
    rule = (folder / "store.d").read_text()
    assert rule.startswith("store.o:")
    assert "sign.h" in rule


def test_it_answers_a_compilers_questions(sdk, folder):
    assert output_of(bisheng(sdk, folder, "--version")).startswith("Foothill's bisheng")
    macros = output_of(bisheng(sdk, folder, "--npu-soc=Ascend310B1", "-E", "-dM", "store.asc"))
    assert "#define __NPU_ARCH__ 3002\n" in macros
    assert output_of(bisheng(sdk, folder, "-xc", "-E", "-P", "-", stdin="__STDC__")) == "1\n"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--npu-arch=dav-9", "--npu-arch=dav-9 names no architecture"),
        ("--cce-soc-version=Ascend1", "names no chip"),
        ("--npu-arch=dav-2201 --cce-soc-version=Ascend310P3", "different architectures"),
        ("--cce-auto-sync=maybe", "must be on or off"),
        ("--cce-aicore-only", "a device's binary"),
        ("--cce-novel", "--cce-novel is not among the flags"),
        ("-mllvm", "-mllvm needs a value"),
    ],
)
def test_every_way_to_build_refuses_the_same_flags(sdk, folder, flags, message):
    for result in (
        bisheng(sdk, folder, "-c", "store.asc", *flags.split()),
        sdk.foothill("run", "store.asc", *flags.split(), cwd=folder),
        sdk.foothill("build-op", folder, *flags.split()),
    ):
        assert result.returncode != 0
        assert message in result.stderr
    assert not list(folder.glob("*.o"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-S store.asc", "assembly code"),
        ("-c store.asc main.cpp -o x.o", "several sources"),
        ("-c store.asc -o store.asc", "cannot write the object"),
        ("-c absent.asc", "absent.asc is not a file"),
    ],
)
def test_bisheng_refuses_a_bad_command(sdk, folder, words, message):
    result = bisheng(sdk, folder, *words.split())
    assert result.returncode == 1
    assert message in result.stderr
    assert (folder / "store.asc").read_text() == KERNEL


def test_foothill_run_takes_the_flags(sdk, folder):
    words = ("run", "-xasc", "store.asc", "main.cpp", "--npu-arch=dav-3510", "--cce-auto-sync=off")
    assert output_of(sdk.foothill(*words, cwd=folder)) == "-3510\n"
    assert "another architecture" in sdk.foothill(*words, "--soc", "Ascend910B1", cwd=folder).stderr


def assert_names_the_lack(result):
    printed = result.stdout + result.stderr
    assert result.returncode != 0
    errors = [line for line in printed.splitlines() if "error: " in line]
    assert len(errors) == 1, printed
    assert errors[0].endswith("lacking.cpp:3: Foothill does not have AscendC::NoSuchTensor")
    assert "later errors of the compiler's" in printed


def test_a_missing_name_is_one_line(sdk, folder):
    assert_names_the_lack(bisheng(sdk, folder, "-c", "lacking.cpp", "-fdiagnostics-color=always"))
    assert_names_the_lack(sdk.foothill("run", "lacking.cpp", cwd=folder))


def test_an_error_of_the_authors_own_is_not_hidden(sdk, folder):
    (folder / "own.asc").write_text("int own = nullptr;\n" + LACKING)
    printed = bisheng(sdk, folder, "-fsyntax-only", "own.asc").stderr
    assert printed.startswith("own.asc:1:")
    assert "Foothill does not have AscendC::NoSuchTensor" in printed


LIBRARY = """\
cmake_minimum_required(VERSION 3.16)
project(kernels CXX)
set(SOC_VERSION Ascend910B1)
include($ENV{ASCEND_HOME_PATH}/tools/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
ascendc_library(kernels SHARED store.cpp)
ascendc_compile_options(kernels PUBLIC -mllvm -cce-first=1 -mllvm -cce-second=2
                        "SHELL:-mllvm -cce-third --cce-auto-sync=off")
target_link_libraries(kernels PRIVATE ascendcl c_sec tiling_api ascendalog)
add_executable(app main.cpp)
target_link_libraries(app kernels)
ascendc_library(lacking lacking.cpp)
"""


def test_ascendc_library_takes_the_flags(sdk, folder):
    (folder / "CMakeLists.txt").write_text(LIBRARY)
    script = "cmake -G Ninja . >&2; ninja app >&2; ./app"
    assert sdk.shell(script, cwd=folder) == "-2201\n"
    output_of(sdk.run("cmake", "--install", ".", "--prefix", "out", cwd=folder))
    assert (folder / "lib/libkernels.so").is_file()
    assert (folder / "out/lib/libkernels.so").is_file()
    assert_names_the_lack(sdk.run("ninja", "lacking", cwd=folder))


LANGUAGE = """\
cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(demo LANGUAGES ASC CXX)
add_library(kernels KIND store.asc)
target_compile_options(kernels PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=dav-2002>)
add_executable(app main.cpp)
target_include_directories(app PRIVATE $ENV{ASCEND_HOME_PATH}/include)
target_link_directories(app PRIVATE $ENV{ASCEND_HOME_PATH}/lib64)
target_link_libraries(app PRIVATE kernels ascendcl)
"""


@pytest.mark.parametrize(("generator", "kind"), [("Ninja", "SHARED"), ("Unix Makefiles", "STATIC")])
def test_asc_is_a_language_of_cmakes(sdk, folder, generator, kind):
    (folder / "CMakeLists.txt").write_text(LANGUAGE.replace("KIND", kind))
    build = "cmake --build . >&2; ./app\n"
    script = f'cmake -G "{generator}" . >&2; {build} echo "#define SIGN -" >sign.h; {build}'
    assert sdk.shell(script, cwd=folder) == "2002\n-2002\n"
