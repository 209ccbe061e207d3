"""The checkers beside a program's own signal handlers and masks, and under test frameworks."""

import re
import signal
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "signals"
MISUSES = ["host-access", "pinned-in-use"]
# The flags that build a program, and the one that picks its cases.
FRAMEWORKS = {
    "doctest": (["-DDOCTEST"], lambda names: "--test-case=" + ",".join(names)),
    "catch2": (["-DCATCH2", "-lCatch2WithMain"], ",".join),
    "gtest": (["-lgtest_main", "-lgtest"], lambda names: "--gtest_filter=*." + ":*.".join(names)),
}
# What a crash must print, and its exit status.
HANDLERS = {
    "plain": ("", -signal.SIGSEGV),
    "blocked": ("", -signal.SIGSEGV),
    "early": ("handled ", 42),
    "late": ("handled ", 42),
    "small_stack": ("handled ", 42),
    "chained": ("chained handled ", 42),
    "chained_twice": ("chained ", -signal.SIGSEGV),
    "restored": ("", -signal.SIGSEGV),
}


def kinds(result):
    return re.findall(r"^foothill: (?:error|warning): .* \[([\w-]+)\]$", result.stderr, re.M)


@pytest.fixture
def run(sdk):
    return lambda *words, **variables: sdk.foothill("run", "-O0", *words, cwd=FOLDER, **variables)


@pytest.fixture
def own_handlers(run):
    return lambda *words: run("--check", "own_handlers.cpp", "--", *words)


@pytest.mark.parametrize("setting", HANDLERS)
def test_a_correct_program_takes_no_fault(own_handlers, setting):
    result = own_handlers(setting, "correct")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@pytest.mark.parametrize("setting", HANDLERS)
def test_a_faulty_program_gets_its_reports(own_handlers, setting):
    result = own_handlers(setting, "faulty")
    assert (result.returncode, result.stdout, kinds(result)) == (1, "", MISUSES)
    assert re.search(r"error: uploads.h:\d+: .*\n  called from own_handlers.cpp", result.stderr)


@pytest.mark.parametrize("setting", HANDLERS)
def test_a_crash_goes_where_the_program_has_sent_it(own_handlers, setting):
    result = own_handlers(setting, "crash")
    assert (result.stdout, result.returncode, kinds(result)) == (*HANDLERS[setting], [])


def test_a_handler_on_its_own_stack_gets_an_overflow(own_handlers):
    assert own_handlers("small_stack", "overflow").returncode == 42


def test_a_program_may_recover_from_its_own_faults(own_handlers):
    result = own_handlers("plain", "recover")
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_under_a_framework(run, framework):
    flags, pick = FRAMEWORKS[framework]

    def cases(*names):
        return run("--check", "under_framework.cpp", *flags, "--", pick(names))

    correct = cases("correct*")
    assert (correct.returncode, kinds(correct)) == (0, []), correct.stdout + correct.stderr
    assert re.search(r"2 passed|2 test cases|PASSED  \] 3 tests", correct.stdout)
    faulty = cases("correct1", "faulty")
    assert (faulty.returncode, kinds(faulty)) == (1, MISUSES)
    crashing = cases("correct1", "crashing")
    assert crashing.returncode == -signal.SIGSEGV
    assert framework == "gtest" or "SIGSEGV" in crashing.stdout


@pytest.mark.parametrize(
    ("action", "status", "found"),
    [("correct", 0, []), ("faulty", 1, ["host-access"]), ("crash", -signal.SIGSEGV, [])],
)
def test_under_faulthandler(sdk, action, status, found):
    library = sdk.root / "lib64" / "libascendcl.so"
    script = FOLDER / "with_faulthandler.py"
    result = sdk.run(sys.executable, script, library, action, FOOTHILL_CHECK=1)
    assert (result.returncode, kinds(result)) == (status, found), result.stderr
    assert result.stderr.count("Fatal Python error") == (action == "crash")


@pytest.mark.parametrize("checking", ["off", "on"])
def test_kernels_leave_signals_as_the_program_has_set_them(run, checking):
    blocked = run("crashing_kernel.asc", "--", "blocked", FOOTHILL_CHECK=checking)
    assert (blocked.stdout, kinds(blocked)) == ("1 1\n", ["crash"])
    assert run("crashing_kernel.asc", "--", "replaced", FOOTHILL_CHECK=checking).returncode == 42
