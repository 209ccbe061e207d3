"""A kernel is built for each kind of core, and the host's code only once."""

import re

import pytest

from support.sdk import output_of

PRELUDE = """#include <cstdio>
#include "acl/acl.h"
#include "tikicpulib.h"
using namespace AscendC;
"""

KIND = """
#pragma once
#if defined(__DAV_C220_CUBE__) && defined(__DAV_CUBE__) && !defined(__DAV_C220_VEC__)
#include "cube.h"
#elif defined(__DAV_C220_VEC__) && defined(__DAV_VEC__)
constexpr char kLetter = 'v';
#endif
struct Base { __aicore__ virtual char letter() const = 0; };
template <class T> struct Kind : Base {
  __noinline__ __aicore__ Kind() : own(kLetter) {}
  __noinline__ __aicore__ char letter() const override {
    static constexpr char kTable[] = {kLetter, kLetter};
    return own == kTable[GetSubBlockIdx()] ? own : '?';
  }
  char own;
};
__noinline__ __aicore__ inline void say(const Base& kind) { std::putchar(kind.letter()); }
template <class T, class... Rest> __global__ __mix__(1, 2) void generic(T, Rest... rest) {
  static_assert(g_coreType == (kLetter == 'c' ? AIC : AIV));
  say(Kind<T>()), std::printf("%d", (0 + ... + rest));
}
template <> __global__ __mix__(1, 1) inline void generic<char>(char) { say(Kind<char>()); }
__aicore__ char from_other_file(int& calls, int (*)(int) = nullptr);
"""

KERNELS = """
#include "kind.h"
int visits = 0;
static int on_cube = 0;
__aicore__ inline int& counter() { static int count = 0; return count; }
static struct Once { Once() { std::printf("start "); } ~Once() { std::printf("end"); } } once;
struct Large { long values[9]; };
extern "C" __global__ __aicore__ void mixed(GM_ADDR __restrict__, Large large, const int given[2],
                                            int unused __attribute__((unused))) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  say(Kind<int>()), ++visits, ++counter();
  if constexpr (ASCEND_IS_AIC) on_cube = large.values[8] + given[1];
}
extern "C" __global__ __aicore__ void by_name(int) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  int calls = 0;
  say(Kind<int>()), std::putchar(from_other_file(calls)), std::printf("%d", calls);
}
namespace { __global__ __cube__ void hidden() { say(Kind<float>()); } }
void run_the_rest() {
  int given[] = {1, 2};
  ICPU_RUN_KF(mixed, 1, nullptr, Large{{0, 0, 0, 0, 0, 0, 0, 0, 40}}, given, 0);
  std::printf(" %d %d %d ", visits, counter(), on_cube);
  ICPU_RUN_KF(hidden, 2);
  ICPU_RUN_KF(generic<int>, 1, 0);
}
"""

OTHER = """
#include "kind.h"
__aicore__ char from_other_file(int& calls, int (*)(int)) { return ++calls, kLetter; }
void launch_generic() { generic<<<1>>>(0, 1, 2), generic<<<1>>>('x'); }
"""

MAIN = """
#include <cstdio>
#include "acl/acl.h"
#include "aclrtlaunch_by_name.h"
void run_the_rest();
void launch_generic();
int main() {
  aclInit(nullptr), aclrtSetDevice(0);
  ACLRT_LAUNCH_KERNEL(by_name)(2, nullptr, 0);
  launch_generic();
  aclrtSynchronizeDevice();
  std::putchar(' '), run_the_rest(), std::putchar(' ');
}
"""

EXPECTED = "start cc1cc1v3v3c3vc vvc 3 3 42 ccv0v0c0 end"


def write_program(folder):
    (folder / "cube.h").write_text("constexpr char kLetter = 'c';")
    (folder / "kind.h").write_text(PRELUDE + KIND)
    (folder / "kernels.cpp").write_text(KERNELS)
    (folder / "other.cpp").write_text(OTHER)
    (folder / "main.cpp").write_text(MAIN)


def run(sdk, folder, source, *flags, **variables):
    (folder / "kernel.cpp").write_text(PRELUDE + source)
    return sdk.foothill("run", *flags, "kernel.cpp", cwd=folder, **variables)


def test_each_kind_of_core_runs_its_own_build(sdk, tmp_path):
    write_program(tmp_path)
    command = ["run", "main.cpp", "kernels.cpp", "other.cpp"]
    result = sdk.foothill(*command, cwd=tmp_path)
    assert output_of(result) == EXPECTED

    # Only the cube's build reads this header.
    (tmp_path / "cube.h").write_text("#include <absent.h>")
    assert "absent.h" in sdk.foothill(*command, cwd=tmp_path).stderr


def test_clang_and_cmake_build_for_each_kind_too(sdk, tmp_path):
    write_program(tmp_path)
    (tmp_path / "CMakeLists.txt").write_text("""
cmake_minimum_required(VERSION 3.20)
project(Kinds CXX)
find_package(Foothill REQUIRED)
add_library(kernels SHARED)
foothill_add_kernels(kernels kernels.cpp other.cpp)
target_compile_options(kernels PRIVATE -O0)
add_executable(main main.cpp)
target_link_libraries(main kernels)
""")
    script = "CXX=clang++ cmake -G Ninja . >&2; cmake --build . >&2; ./main"
    assert sdk.shell(script, cwd=tmp_path) == EXPECTED
    assert sdk.shell("ninja -t deps | grep -v /ascendc/ | grep -c 'cube.h$'", cwd=tmp_path) == "2\n"


def test_reports_and_gdb_name_the_lines_of_the_cubes_build(sdk, tmp_path):
    source = """__global__ __mix__(1, 1) void faulty(int value) {
#ifdef __DAV_CUBE__
  ASSERT(value == 1);
#endif
}
int main() { ICPU_RUN_KF(faulty, 1, 7); }
"""
    result = run(sdk, tmp_path, source, "-O0")
    assert re.search(r"error: kernel.cpp:7: .*\n.*on cube core 0", result.stderr)
    script = ["set breakpoint pending on", "break kernel.cpp:7", "run", "print value"]
    script = [word for line in script for word in ("-ex", line)]
    foothill = [sdk.root / "bin/foothill", "run", "-O0", "kernel.cpp"]
    debugged = sdk.run("gdb", "-batch", "-nx", *script, "--args", *foothill, cwd=tmp_path)
    assert re.search(r"faulty \(value=7\) at .*kernel.cpp:7\n.*\n\$1 = 7", debugged.stdout)


@pytest.mark.parametrize(
    ("source", "chip", "compilations"),
    [
        ("", "Ascend910B3", 1),
        ("#ifdef __DAV_C310__\n GetBlockIdx();\n#endif", "Ascend950PR_9589", 1),
        ("KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); if ASCEND_IS_AIC {}", "Ascend910B3", 1),
        ("if ASCEND_IS_AIC {}", "Ascend310P3", 1),
        ("#ifdef __DAV_C310_CUBE__\n GetBlockIdx();\n#endif", "Ascend950PR_9589", 2),
    ],
)
def test_a_second_build_is_made_only_if_it_can_matter(sdk, tmp_path, source, chip, compilations):
    compiler = tmp_path / "counting"
    compiler.write_text(f'#!/bin/sh\necho "$@" >> "{tmp_path}/log"\nexec c++ "$@"\n')
    compiler.chmod(0o755)
    program = f"__global__ void kernel() {{\n{source}\n}}\nint main() {{}}"
    output_of(run(sdk, tmp_path, program, "-O0", CXX=str(compiler), FOOTHILL_SOC=chip))
    assert (tmp_path / "log").read_text().count("c++-cpp-output") == compilations


def test_code_that_knows_nothing_of_the_second_build_still_runs(sdk, tmp_path):
    source = """
#ifdef __DAV_C220_VEC__
__aicore__ inline char letter() { return 'x'; }
#endif
__global__ void only_for_vectors() { std::putchar(letter()); }
void no_entry() { std::putchar(g_coreType == AIC ? 'c' : 'v'); }
int main() {
  ICPU_RUN_KF(only_for_vectors, 1);
  SetKernelMode(KernelMode::MIX_MODE);
  ICPU_RUN_KF(no_entry, 1);
}
"""
    result = run(sdk, tmp_path, source)
    assert (result.returncode, result.stdout) == (0, "xvvc")
    assert "warning: kernel.cpp compiles only with the macros of a vector core" in result.stderr


def test_an_error_in_the_cubes_code_fails_the_build(sdk, tmp_path):
    source = "__global__ void kernel() {\n#ifdef __DAV_C220_CUBE__\nmistake();\n#endif\n}"
    result = run(sdk, tmp_path, source + "\nint main() {}")
    assert result.returncode != 0
    assert re.search(
        r"for cube cores:\n(.*\n)*.*kernel.cpp:7: .* mistake\n.*your own", result.stderr
    )


def test_a_launch_that_only_the_device_sees_is_reported(sdk, tmp_path):
    source = """#include "aclrtlaunch_say.h"
extern "C" __global__ __aicore__ void say(int what) { std::printf("%d", what); }
int main() {
  aclInit(nullptr), aclrtSetDevice(0);
#if !defined(__CCE_AICORE__) || __CCE_AICORE__ >= 220
  say<<<1>>>(1);
#endif
#if __CCE_AICORE__ >= 220
  for (int i = 0; i < 2; ++i) say<<<1>>>(2);
#endif
#ifdef __NPU_ARCH__
  if (ACLRT_LAUNCH_KERNEL(say)(1, nullptr, 3) != 0) return 1;
#endif
#ifndef __CCE_AICORE__
  say<<<1>>>(4);
#endif
  return aclrtSynchronizeDevice();
}
"""
    result = run(sdk, tmp_path, source)
    assert (result.returncode, result.stdout) == (0, "1223")
    reported = re.findall(r"warning: kernel.cpp:(\d+): .*\[dropped-launch\]", result.stderr)
    assert reported == ["13", "16"]
    assert re.findall(r"kernel.cpp:(\d+): the launch of say is left out", result.stderr) == ["19"]

    silenced = run(sdk, tmp_path, source, FOOTHILL_CHECKS_OFF="dropped-launch")
    assert (silenced.stdout, "[dropped-launch]" in silenced.stderr) == ("1223", False)


def test_an_object_may_have_more_sections_than_its_header_can_count(sdk, tmp_path):
    source = r"""
asm(".macro one\n.pushsection .rodata.filler\\@, \"a\"\n.byte 0\n.popsection\n.endm\n"
    ".rept 66000\none\n.endr");
static int kinds = 0;
__global__ __mix__(1, 1) void add() { kinds = 10 * kinds + sizeof(char[g_coreType]); }
int main() { ICPU_RUN_KF(add, 1), std::printf("%d", kinds); }
"""
    assert output_of(run(sdk, tmp_path, source)) == "21"


def test_a_member_that_a_cube_core_reaches_in_another_file_is_reported(sdk, tmp_path):
    work = "struct Work { __aicore__ void run(); };\n"
    member = """__aicore__ void Work::run() {
#ifdef __DAV_C220_CUBE__
  std::printf("cube");
#endif
}
"""
    entry = """__global__ __mix__(1, 1) void entry(int) { Work().run(); }
int main() { ICPU_RUN_KF(entry, 1, 0); }
"""
    assert output_of(run(sdk, tmp_path, work + member + entry)) == "cube"
    (tmp_path / "member.cpp").write_text(PRELUDE + work + member)
    result = run(sdk, tmp_path, work + entry, "member.cpp")
    assert re.search(r"warning: member.cpp:6: a cube core runs this function as", result.stderr)
