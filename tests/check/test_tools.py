"""Suppressions, the JSON report, the timeline, injected failures, and their flags."""

import json
import re
import signal
import sys
from pathlib import Path

import pytest

from support.runner import ROOT
from support.sdk import output_of

SAMPLE = (Path(__file__).parent / "hardening.cc", "-O0", "-std=c++20", "--", "sample")

FAULTY = """#include <cstdlib>
#include <cstring>
#include "acl/acl.h"
void* block = nullptr;
void release() { aclrtFree(block); }
void make_cache() { aclrtMalloc(&block, 100, ACL_MEM_MALLOC_HUGE_FIRST); }
int main(int argc, char** argv) {
  if (aclInit(nullptr) != 0) return 5;
  aclrtSetDevice(0), make_cache();
  aclrtMalloc(&block, 8, ACL_MEM_MALLOC_HUGE_FIRST);
  for (int i = 0; i < 4; ++i) release();
  aclrtMalloc(&block, 20, ACL_MEM_MALLOC_HUGE_FIRST);
  aclFinalize();
  if (argc > 1 && std::strcmp(argv[1], "crash") == 0) *static_cast<volatile int*>(nullptr) = 0;
  return argc > 1 ? std::atoi(argv[1]) : 0;
}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("faulty")
    (made / "faulty.cpp").write_text(FAULTY)
    return made


@pytest.fixture
def faulty(sdk, folder):
    return lambda *words, **variables: sdk.foothill(
        "run", "--check", "faulty.cpp", *words, cwd=folder, **variables
    )


def kinds(result):
    return re.findall(r"^foothill: (?:error|warning): .* \[([\w-]+)\]$", result.stderr, re.M)


def test_a_report_has_each_place_and_its_repeats_are_counted(faulty):
    result = faulty()
    assert re.sub(r"0x\w+", "ADDRESS", result.stderr).splitlines() == [
        "foothill: error: faulty.cpp:5: aclrtFree: devPtr is ADDRESS, which has already been freed"
        " [double-free]",
        "  called from faulty.cpp:11, in main",
        "  the memory is 8 bytes of device 0 at ADDRESS, allocated by aclrtMalloc at faulty.cpp:10",
        "  it was freed by aclrtFree at faulty.cpp:5",
        "    called from faulty.cpp:11, in main",
        "foothill: warning: faulty.cpp:13: aclFinalize: the program still holds 120 bytes in 2"
        " allocations [leak]",
        "  100 bytes in 1 allocation, made by aclrtMalloc at faulty.cpp:6",
        "    called from faulty.cpp:9, in main",
        "  20 bytes in 1 allocation, made by aclrtMalloc at faulty.cpp:12",
        "foothill: note: faulty.cpp:5: double-free was found 3 times",
    ]


@pytest.mark.parametrize(("own", "status"), [("0", 1), ("7", 7), ("256", 1)])
def test_an_error_makes_the_exit_status_non_zero(faulty, own, status):
    assert faulty("--", own).returncode == status


def test_without_debug_information_a_report_says_how_to_get_lines(faulty):
    assert re.search(r"error: \w+\+0x\w+: aclrtFree.*compile with -g", faulty("-g0").stderr, re.S)


def test_the_json_report(faulty, tmp_path):
    faulty(FOOTHILL_REPORT=tmp_path / "run %p.json")
    (path,) = tmp_path.iterdir()
    assert re.fullmatch(r"run \d+\.json", path.name)
    log = json.loads(path.read_text())
    assert [log[key] for key in ("version", "errors", "warnings", "suppressed")] == [1, 1, 1, 0]
    error = log["reports"][0]
    assert (error["severity"], error["check"], error["count"]) == ("error", "double-free", 3)
    assert [
        (stack["role"], stack["call"], [(f["function"], f["line"]) for f in stack["frames"]])
        for stack in error["stacks"]
    ] == [
        ("at", "aclrtFree", [("release", 5), ("main", 11)]),
        ("allocated", "aclrtMalloc", [("main", 10)]),
        ("freed", "aclrtFree", [("release", 5), ("main", 11)]),
    ]


def test_a_crash_stays_a_crash_and_leaves_whole_files(faulty, tmp_path):
    report, trace = tmp_path / "report.json", tmp_path / "trace.json"
    result = faulty("--", "crash", FOOTHILL_REPORT=report, FOOTHILL_TRACE=trace)
    assert result.returncode == -signal.SIGSEGV
    assert json.loads(report.read_text())["errors"] == 1
    assert "aclFinalize" in [e["name"] for e in json.loads(trace.read_text())["traceEvents"]]


@pytest.mark.parametrize(
    ("rules", "left"),
    [
        ("double-free: release", ["leak"]),
        ("\ufeff# why\r\n\r\n  Double-Free :\t'aclrtF*'  # why\r\n", ["leak"]),
        ("double-free: faulty.cpp:11\rleak: ./faulty.cpp", []),
        ("*: main", []),
        ("double-free: faulty.cpp:12\nleak: release\n*: aulty.cpp", ["double-free", "leak"]),
    ],
)
def test_suppressions(faulty, tmp_path, rules, left):
    (tmp_path / "rules").write_bytes(rules.encode())
    result = faulty(FOOTHILL_SUPPRESS=tmp_path / "rules")
    assert (kinds(result), result.returncode) == (left, int("double-free" in left))


def test_one_leak_can_be_suppressed_among_others(faulty, tmp_path):
    (tmp_path / "rules").write_text("leak: make_cache\n")
    assert "holds 20 bytes in 1 allocation" in faulty(FOOTHILL_SUPPRESS=tmp_path / "rules").stderr


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (b"\r\nleak\r\n", "rules:2: the line is"),
        (b"leek: main", 'rules:1: the check is "leek"'),
        ("leak: main".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_bad_suppressions_fail_acl_init(faulty, tmp_path, rules, words):
    (tmp_path / "rules").write_bytes(rules)
    result = faulty(FOOTHILL_SUPPRESS=tmp_path / "rules")
    assert (result.returncode, kinds(result)) == (5, ["bad-setting"])
    assert words in result.stderr


@pytest.mark.parametrize("name", ["FOOTHILL_SUPPRESS", "FOOTHILL_REPORT", "FOOTHILL_TRACE"])
def test_a_file_that_cannot_be_used_fails_acl_init(faulty, name):
    result = faulty(**{name: "no/such.json"})
    assert (result.returncode, kinds(result)) == (5, ["bad-setting"])
    assert f'{name} is "no/such.json"' in result.stderr


def test_the_timeline(sdk, tmp_path):
    result = sdk.foothill("run", "--trace", "out.json", *SAMPLE, cwd=tmp_path)
    assert result.returncode == 0
    assert re.search(
        r"timeline is in out.json\n.*total ms.* 2 +[\d.]+  aclnnSoftshrink", result.stderr, re.S
    )

    events = json.loads((tmp_path / "out.json").read_text())["traceEvents"]
    tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    slices = sorted((e for e in events if e["ph"] == "X"), key=lambda e: e["ts"])
    first, second = ([e for e in slices if tracks[e["tid"]] == f"Stream {n}"] for n in (1, 2))
    assert [e["name"] for e in first] == [
        "aclrtLaunchHostFunc",
        "copy HOST_TO_DEVICE",
        "aclnnSoftshrink",
        "wait for stream 2",
    ]
    assert [e["name"] for e in second] == [
        "wait for stream 1",
        "aclnnSoftshrink",
        "copy DEVICE_TO_HOST",
    ]
    assert first[2]["args"] == {"self": "FLOAT [1048576]", "out": "FLOAT [1048576]"}
    assert first[1]["args"] == {"bytes": 4 << 20}
    assert first[2]["ts"] + first[2]["dur"] <= second[1]["ts"]
    assert [e["args"]["bytes"] for e in events if e["name"] == "memory in use"] == [4 << 20, 0]
    assert "aclrtSynchronizeStream" in [
        e["name"] for e in slices if tracks[e["tid"]] == "Main thread"
    ]


def test_the_flags_of_foothill_run(sdk, faulty, folder):
    assert faulty("--trace", "--check=off", "--soc", "ascend310p").returncode == 0
    assert json.loads((folder / "trace.json").read_text())["traceEvents"]
    assert sdk.foothill("run", "--trace", "faulty.cpp", cwd=folder).returncode == 0
    assert (folder / "faulty.cpp").read_text() == FAULTY
    for flag, words in [
        ("--soc", "needs a value"),
        ("--soc=x", "Ascend910B3"),
        ("--check=x", "nan"),
    ]:
        result = faulty(flag)
        assert (result.returncode, words in result.stderr) == (2, True)
    refused = sdk.foothill("run", "--soc", "Ascend310B1", ROOT / "examples/five_operators.cpp")
    assert "Ascend310B1" in refused.stderr


@pytest.mark.parametrize(
    ("failure", "printed"),
    [
        ("aclrtMalloc", "207001 aclrtMalloc: FOOTHILL_FAIL"),
        ("aclrtMallocHost:1", "207001 aclrtMallocHost"),
        ("ACLRTCREATESTREAM:2:161002", "161002 aclrtCreateStream"),
        ("aclCreateTensor", "561000 aclCreateTensor"),
        ("aclnnSoftshrinkGetWorkspaceSize:2:107000", "107000 aclnnSoftshrinkGetWorkspaceSize"),
        ("aclnnSoftshrink:2+", "561000 aclnnSoftshrink:"),
        ("task:4", "507015 aclrtSynchronizeStream: aclnnSoftshrink failed on stream 2"),
        (
            "task/aclnnSoftshrink:1:507053",
            "507053 aclrtSynchronizeStream: aclnnSoftshrink failed on stream 1",
        ),
    ],
)
def test_an_injected_failure_takes_the_error_path_and_nothing_leaks(sdk, failure, printed):
    result = sdk.foothill("run", "--check", *SAMPLE, FOOTHILL_FAIL=failure)
    assert (result.returncode, result.stderr) == (2, "")
    assert result.stdout.startswith(printed)


def test_a_failure_that_never_comes_is_pointed_out(sdk):
    result = sdk.foothill("run", *SAMPLE, FOOTHILL_FAIL="aclrtMaloc,aclrtMalloc:2")
    assert (result.returncode, kinds(result)) == (0, ["unused-failure"] * 2)
    assert "call 2 of aclrtmalloc to fail, but the program made 1" in result.stderr


@pytest.mark.parametrize("check", ["0", "1"])
def test_the_libraries_can_be_closed_with_work_queued(sdk, check):
    script = """
import _ctypes, ctypes, sys, time
from ctypes import byref, c_size_t, c_void_p
for _ in range(3):
    acl = ctypes.CDLL(sys.argv[1])
    stream, data, size = c_void_p(), c_void_p(), c_size_t(1 << 25)
    assert acl.aclrtSetDevice(0) == acl.aclrtCreateStream(byref(stream)) == 0
    assert acl.aclrtMalloc(byref(data), size, 0) == 0
    assert not any(acl.aclrtMemsetAsync(data, size, i, size, stream) for i in range(20))
    _ctypes.dlclose(acl._handle)
    time.sleep(0.01)
"""
    library = sdk.root / "lib64/libopapi.so"
    output_of(sdk.run(sys.executable, "-c", script, library, FOOTHILL_CHECK=check))
