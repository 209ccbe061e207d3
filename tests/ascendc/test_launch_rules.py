"""The rules that depend on how a kernel is built, or on what its launch is given."""

import re

import pytest

KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void NAME(GM_ADDR x, GM_ADDR y, int count) {
  if (count == 0) return;
  GlobalTensor<float> in, out;
  in.SetGlobalBuffer((float*)x), out.SetGlobalBuffer((float*)y);
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 32);
  const LocalTensor<float> a = buffer.Get<float>();
  DataCopy(a, in, 8);
  out.SetValue(0, a.GetValue(1));
}
"""

MAIN = """#include <cstdio>
#include <cstdlib>
#include "acl/acl.h"
#include "kernel_operator.h"
extern "C" __global__ __aicore__ void first(GM_ADDR x, GM_ADDR y, int count);
extern "C" __global__ __aicore__ void second(GM_ADDR x, GM_ADDR y, int count);
int main(int, char** words) {
  aclrtStream stream = nullptr;
  aclInit(nullptr), aclrtSetDevice(0), aclrtCreateStream(&stream);
  void *x, *y;
  float values[8] = {1, 2, 3};
  aclrtMalloc(&x, 32, ACL_MEM_MALLOC_HUGE_FIRST), aclrtMalloc(&y, 4, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(x, 32, values, 32, ACL_MEMCPY_HOST_TO_DEVICE);
  const int count = std::atoi(words[1]);
  first<<<1, nullptr, stream>>>((GM_ADDR)x, (GM_ADDR)y, count);
  std::printf("%d ", aclrtSynchronizeStream(stream));
  if (count == 0) return 0;
  second<<<1, nullptr, stream>>>((GM_ADDR)x, (GM_ADDR)y, count);
  std::printf("%d", aclrtSynchronizeStream(stream));
}
"""


@pytest.fixture(scope="module")
def run(sdk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("launch rules")
    (folder / "main.cpp").write_text(MAIN)
    (folder / "first.cpp").write_text(KERNEL.replace("NAME", "first"))
    second = "#ifndef FOOTHILL_AUTO_SYNC_OFF\n#define FOOTHILL_AUTO_SYNC_OFF\n#endif\n" + KERNEL
    (folder / "second.cpp").write_text(second.replace("NAME", "second"))
    files = ("main.cpp", "first.cpp", "second.cpp")
    return lambda count, *flags: sdk.foothill("run", *flags, *files, "--", count, cwd=folder)


def reports_of(result):
    return re.findall(r"^foothill: (\w+): (\S+): .* \[([\w-]+)\]$", result.stderr, re.M)


def test_a_program_may_hold_kernels_with_and_without_automatic_waits(run):
    result = run("8")
    assert result.stdout == "0 507015"
    assert reports_of(result) == [("error", "second.cpp:15", "pipe-hazard")]


def test_the_flag_turns_the_waits_off_for_every_file(run):
    result = run("8", "--cce-auto-sync=off")
    assert result.stdout.startswith("507015 ")
    assert reports_of(result)[0] == ("error", "first.cpp:12", "pipe-hazard")


def test_a_kernel_that_returns_at_once_is_reported_at_its_launch(run):
    result = run("0")
    assert (result.returncode, result.stdout) == (0, "0 ")
    assert reports_of(result) == [("warning", "main.cpp:15", "unwritten-output")]
    assert "the kernel ends without writing argument 2 [" in result.stderr
    assert run("0", "--strict=unwritten-output").stdout == "507015 "
