"""A program that exits with work queued keeps its own status."""

import sys
from pathlib import Path

import pytest

PROGRAM = Path(__file__).with_name("exit_with_work.cc")
# Unlike GNU's, it frees its state at exit. Conda's Python brings it.
LLVM_OPENMP = Path(sys.prefix) / "lib/libomp.so"


@pytest.mark.parametrize("thread", ["main", "other"])
@pytest.mark.parametrize("side", ["400", "1024"])
@pytest.mark.parametrize("openmp", ["gnu", "llvm"])
def test_exit_during_a_product(sdk, openmp, side, thread):
    if openmp == "llvm" and not LLVM_OPENMP.exists():
        pytest.skip("This Python has no libomp")
    preloaded = LLVM_OPENMP if openmp == "llvm" else ""
    result = sdk.foothill("run", PROGRAM, "--", side, thread, LD_PRELOAD=preloaded)
    assert (result.returncode, result.stderr) == (7, "")


@pytest.mark.parametrize(
    ("ending", "check"), [("return", "off"), ("finalize", "off"), ("return", "1")]
)
def test_exit_while_other_threads_make_calls(sdk, ending, check):
    program = PROGRAM.with_name("exit_with_caller.cc")
    result = sdk.foothill("run", program, "--", ending, FOOTHILL_CHECK=check)
    assert (result.returncode, result.stderr) == (7, "")
