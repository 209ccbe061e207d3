"""The ways to build and launch a kernel, and that each keeps the author's lines."""

import re
import shutil

import pytest

from support.runner import ROOT
from support.sdk import output_of

KERNELS = ROOT / "examples" / "kernels"
RESULT = "From -1250 to 5000\n"

PRELUDE = """#include "kernel_operator.h"
#include "acl/acl.h"
aclrtStream start() {
  aclrtStream stream = nullptr;
  aclInit(nullptr), aclrtSetDevice(0), aclrtCreateStream(&stream);
  return stream;
}
"""


def run(sdk, folder, source, *flags, **variables):
    (folder / "kernel.cpp").write_text(PRELUDE + source)
    return sdk.foothill("run", *flags, "kernel.cpp", cwd=folder, **variables)


@pytest.mark.parametrize("program", ["on_cpu.cpp", "on_stream.asc", "by_name.cpp"])
def test_each_way_to_launch(sdk, program):
    for flag in ("--check=off", "--check"):
        assert (
            output_of(sdk.foothill("run", flag, "leaky_relu.cpp", program, cwd=KERNELS)) == RESULT
        )


def test_the_forms_of_a_launch(sdk, tmp_path):
    (tmp_path / "in header.h").write_text(
        "inline void from_header(aclrtStream s) { say<<<1, nullptr, s>>>(3, nullptr); }"
    )
    source = r"""
#include <vector>
#include "aclrtlaunch_made_by_macro.h"
__global__ __aicore__ void say(int what, GM_ADDR) { AscendC::printf("%d ", what); }
#include "in header.h"
namespace deep {
template <class T, int N> __global__ __aicore__ void many(T what) { say(what * N, 0); }
}
struct Tiling { int64_t first, second; };
using Address = GM_ADDR;
#define ENTRY(name) extern "C" __global__ __aicore__ void name(Tiling t, half h, Address p = 0)
namespace deep::er { ENTRY(made_by_macro) { say(t.first + t.second + h + (p ? *p : 0), p); } }
#define LAUNCH(k, ...) k<<<1, NULL, stream>>>(__VA_ARGS__)
template <class T> struct Box { template <class U> int operator<<(U) { return 1; } };
int main() {
  const aclrtStream stream = start();
  std::vector<std::vector<std::vector<int>>> nested(1);
  const char* text = "say<<<1>>>(";  // say<<<1>>>(
  int calls = Box<int>().operator<<<char>(text[0]);
  say<<<static_cast<uint32_t>(4 >> 1),
        nullptr, stream>>>  (calls++, NULL);
  if (calls != 2) return 9; else ::deep::many<int, (2 > 1)><<<1, nullptr, stream>>>(calls);
  from_header(stream);
  LAUNCH(say, 4, static_cast<void*>(nullptr));
  Tiling tiling = {1, 2};
  ACLRT_LAUNCH_KERNEL(made_by_macro)(1, stream, &tiling, 2, nullptr);
  uint8_t one = 1;
  ACLRT_LAUNCH_KERNEL(made_by_macro)(1, stream, tiling, 2.0, &one);
  aclrtSynchronizeStream(stream);
  say<<<1>>>(7, nullptr);
#if defined(__CCE_KT_TEST__) || defined(ASCENDC_CPU_DEBUG) || __CCE_AICORE__ != 220
  return 8;
#endif
}
"""
    assert output_of(run(sdk, tmp_path, source)) == "1 1 2 3 4 5 6 7 "


def test_a_launch_is_queued_and_its_failure_reaches_the_synchronisation(sdk, tmp_path):
    source = """
__global__ __aicore__ void check(int value) { ASSERT(value == 1); }
int main() {
  const aclrtStream stream = start();
  for (const int value : {0, 1, 0}) {
    check<<<2, nullptr, stream>>>(value);
    printf("%d ", aclrtSynchronizeStream(stream));
  }
  puts(aclGetRecentErrMsg());
  check<<<0, nullptr, stream>>>(1);
  aclrtSynchronizeStream(stream);
  check<<<1, stream, stream>>>(1);
  aclrtDestroyStream(stream);
  check<<<1, nullptr, stream>>>(1);
  check(0);
}
"""
    result = run(sdk, tmp_path, source)
    assert re.match(
        r"507015 0 507015 .*check broke the rule assertion at kernel.cpp:9", result.stdout
    )
    assert result.returncode == 1
    reports = re.findall(r"^foothill: error: kernel.cpp:(\d+): (.*)", result.stderr, re.M)
    expected = [
        (9, "assertion"),
        (17, "blockDim is 0"),
        (19, "l2ctrl"),
        (21, "stale"),
        (9, "no kernel"),
    ]
    assert [int(line) for line, _ in reports] == [line for line, _ in expected]
    assert all(words in report for (_, report), (_, words) in zip(reports, expected, strict=True))


def test_have_workspace_gives_the_kernel_the_users_part(sdk, tmp_path):
    source = """
__global__ __aicore__ void use(GM_ADDR whole, GM_ADDR workspace, int) {
  AscendC::printf("%td %d", workspace - whole, AscendC::GetUserWorkspace(workspace) == workspace);
}
int main() {
  start();
  void* workspace = nullptr;
  aclrtMalloc(&workspace, 17 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
  use<<<1>>>(workspace, workspace, 0);
}
"""
    printed = output_of(run(sdk, tmp_path, source, "-DHAVE_WORKSPACE", "-DHAVE_TILING"))
    assert printed == f"{16 << 20} 1"


def test_the_authors_names_win_and_only_icpu_run_kf_brings_the_cpu_macros(sdk, tmp_path):
    source = """
#ifdef __CCE_KT_TEST__
#include "tikicpulib.h"
#endif
using namespace AscendC;
template <class A, class B> A Ceil(A a, B b) { return a + b; }
int AlignUp(long, long) { return 5; }
constexpr int ONE_BLK_SIZE = 7;
static_assert(ONE_BLK_SIZE + ::ONE_BLK_SIZE + AscendC::ONE_BLK_SIZE == 46);
struct Data { int value; };
__aicore__ int read(GM_ADDR data) { GET_TILING_DATA(tiling, data); return tiling.value; }
__global__ __aicore__ void registers(GM_ADDR data) { REGISTER_TILING_DEFAULT(Data); read(data); }
__global__ __aicore__ void say(char how) {
  printf("%c %d %d %d %d", how, __CCE_AICORE__, Ceil(1, 2), AlignUp(1, 2), min(4, 6L) == 4);
}
int main() {
#ifdef ASCENDC_CPU_DEBUG
  ICPU_RUN_KF(say, 1, 'c');
#else
  start();
  say<<<1>>>('s');
#endif
}
"""
    assert output_of(run(sdk, tmp_path, source)) == "c 220 3 5 1"
    on_stream = run(sdk, tmp_path, source, "-U__CCE_KT_TEST__", FOOTHILL_SOC="ascend310p")
    assert output_of(on_stream) == "s 200 3 5 1"


def test_a_launch_that_cannot_be_read_names_its_line(sdk, tmp_path):
    result = run(sdk, tmp_path, "int main() {\n  kernel<<<1, nullptr>>(2);\n}\n")
    assert result.returncode != 0
    assert "kernel.cpp:9: a launch must have the form" in result.stderr


AWKWARD = """// 核函数
#include "kernel_operator.h"
#include "acl/acl.h"
__global__ __aicore__ void faulty(int count) {
  AscendC::TPipe pipe;
  AscendC::TBuf<> buffer;
  pipe.InitBuffer(buffer, 32);  // 缓冲区
  AscendC::Duplicate(buffer.Get<float>(), 0, count);
}
int main() {
  aclInit(nullptr), aclrtSetDevice(0);
  faulty<<<1,
           nullptr, nullptr>>>(9);
  MISTAKE;
}
"""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk"])
def test_errors_reports_and_gdb_name_the_authors_lines(sdk, tmp_path, encoding):
    source = tmp_path / "my kernels/src/ascendc/a b.cpp"
    source.parent.mkdir(parents=True)
    source.write_bytes(AWKWARD.replace("\n", "\r\n").encode(encoding))

    failed = sdk.foothill("run", source)
    assert re.search(rf"{re.escape(str(source))}:14:3: error: .MISTAKE", failed.stderr)

    reported = sdk.foothill("run", "-DMISTAKE=", source)
    assert f"foothill: error: {source}:8: Duplicate" in reported.stderr
    assert f"{source}:7: pipe.InitBuffer(buffer, 32);\n" in reported.stderr

    script = ["set breakpoint pending on", "break faulty", "run", "next", "bt"]
    script = [word for line in script for word in ("-ex", line)]
    foothill = [sdk.root / "bin/foothill", "run", "-DMISTAKE=", source]
    debugged = sdk.run("gdb", "-batch", "-nx", *script, "--args", *foothill)
    assert re.search(
        rf"#0 .*faulty \(count=.*9\) at {re.escape(str(source))}:[5-7]\n", debugged.stdout
    )


def test_the_cmake_function_follows_changes(sdk, tmp_path):
    source = shutil.copytree(KERNELS, tmp_path / "my kernels")
    build = tmp_path / "my build"
    configure = [
        "cmake",
        "-G",
        "Ninja",
        "-S",
        source,
        "-B",
        build,
        f"-DCMAKE_PREFIX_PATH={sdk.root}",
    ]
    output_of(sdk.run(*configure))
    output_of(sdk.run("cmake", "--build", build))
    assert [output_of(sdk.run(build / name)) for name in ("by_name", "on_stream")] == [RESULT] * 2
    assert "no work to do" in output_of(sdk.run("cmake", "--build", build))

    kernel = source / "leaky_relu.cpp"
    kernel.write_text(kernel.read_text().replace("float slope", "double slope"))
    output_of(sdk.run("cmake", "--build", build, "--target", "by_name"))
    assert output_of(sdk.run(build / "by_name")) == RESULT


def test_builds_written_for_the_vendors_toolkit(sdk, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
cmake_minimum_required(VERSION 3.16)
project(Sample LANGUAGES CXX)
set(SOC_VERSION Ascend910B1)
include($ENV{{ASCEND_HOME_PATH}}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
ascendc_library(kernels SHARED "{KERNELS}/leaky_relu.cpp")
ascendc_compile_definitions(kernels PRIVATE UNUSED=1)
ascendc_include_directories(kernels PRIVATE .)
add_executable(npu "{KERNELS}/by_name.cpp")
target_link_libraries(npu PRIVATE host_intf_pub kernels tiling_api)

find_package(tikicpulib REQUIRED NO_DEFAULT_PATH
             PATHS $ENV{{ASCEND_HOME_PATH}}/tools/tikicpulib/lib/cmake)
add_executable(cpu barrier.cpp)
target_link_libraries(cpu PRIVATE tikicpulib::${{SOC_VERSION}} ascendcl)
""")
    (tmp_path / "barrier.cpp").write_text("""
#include "tikicpulib.h"
__global__ __aicore__ void meet() { AscendC::SyncAll(); }
__global__ __cube__ void set(int* value) { *value = sizeof(char[g_coreType]); }
int main() {
  int kind = 0;
  ICPU_RUN_KF(meet, 48), ICPU_RUN_KF(set, 1, &kind);
  return __CCE_KT_TEST__ == 1 && kind == AscendC::AIC ? 0 : 1;
}
""")
    script = "cmake -G Ninja . >&2; cmake --build . >&2; ./cpu; ./npu"
    assert sdk.shell(script, cwd=tmp_path) == RESULT


@pytest.mark.parametrize(
    ("thrown", "words"), [("std::bad_alloc()", "memory"), ('std::range_error("odd")', "odd")]
)
def test_an_exception_that_ends_a_direct_launch_is_an_error(sdk, tmp_path, thrown, words):
    source = f"""#include <stdexcept>
#include "tikicpulib.h"
__global__ __aicore__ void fails() {{ throw {thrown}; }}
int main() {{ ICPU_RUN_KF(fails, 1); }}
"""
    result = run(sdk, tmp_path, source)
    assert re.search(rf"error: .*kernel.cpp:\d+: fails: .*{words}.*\[launch\]", result.stderr)
    assert result.returncode == 1
