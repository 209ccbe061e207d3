"""holes/ has a kernel that leaves parts of its output as they were, by mistake or on purpose."""

import re
from pathlib import Path

import pytest

HOLES = Path(__file__).parent / "holes"


@pytest.fixture(scope="module")
def call_with(sdk, tmp_path_factory):
    output = tmp_path_factory.mktemp("holes")
    return lambda call, *flags: sdk.foothill(
        "test-op", HOLES, "--output", output, *flags, CALL=call
    )


@pytest.mark.parametrize(
    ("call", "rows"),
    [
        ("all", " 1 9 17 25"),
        ("empty", ""),
        ("in place", " 1 9 17 25"),
        ("scatter", " 0 0 0 25"),
        ("add to a row", " 0 18 0 0"),
        ("through a pointer", " 1 9 17 25"),
        ("both halves", " 1 9 17 25"),
    ],
)
def test_a_correct_call_gets_no_report(call_with, call, rows):
    result = call_with(call, "--strict")
    assert (result.returncode, result.stderr) == (0, "")
    assert f"rows:{rows}\n" in result.stdout


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("return at once", "the kernel ends without writing output y"),
        ("skip a row", r"rows.cpp:\d+: DataCopy: bytes \[64, 96\) of output y are never written"),
        ("one half", r".* bytes \[64, 128\) of output y are never written"),
    ],
)
def test_an_unwritten_output_gets_one_warning(call_with, call, message):
    result = call_with(call)
    assert result.returncode == 0
    (report,) = re.findall(r"^foothill: .*", result.stderr, re.M)
    assert re.fullmatch(rf"foothill: warning: \S*{message} \[unwritten-output\]", report)
    assert "in kernel rows" in result.stderr
    assert "kernel_table.h" not in result.stderr


@pytest.mark.parametrize(
    ("flags", "status"),
    [((), 0), (("--strict",), 1), (("--strict=queue-use",), 1), (("--strict=gm-race",), 0)],
)
def test_strict_fails_on_a_warning(call_with, flags, status):
    result = call_with("after free", *flags)
    assert result.returncode == status
    assert re.search(rf"{'error' if status else 'warning'}: .*\[queue-use\]", result.stderr)


def test_strict_refuses_an_unknown_rule(call_with):
    result = call_with("all", "--strict=race")
    assert (result.returncode, result.stdout) == (2, "")
    assert "gm-race" in result.stderr
