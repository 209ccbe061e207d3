"""Each case of programs/: its faulty kernel gets its report, and its twin none."""

import platform
import re
from pathlib import Path

import pytest

from support.cases import check_names, expectations
from support.runner import ROOT

FOLDER = Path(__file__).parent / "programs"
SOURCES = sorted(path.name for path in FOLDER.glob("*.cpp"))
HOST_CHECKS = {"tiling-failure", "output-shape", "needs-contiguous", "override-signature"}
# test_core_builds.py and test_device_compiler.py have the cases of these.
BUILD_CHECKS = {"dropped-launch", "device-compiler"}

CASES = {name: case for source in SOURCES for name, case in expectations(FOLDER / source).items()}
if platform.machine() != "x86_64":
    del CASES["division_by_zero"]


@pytest.fixture(scope="module")
def run(sdk):
    return lambda *words, **variables: sdk.foothill(
        "run", *SOURCES, "--", *words, cwd=FOLDER, **variables
    )


@pytest.mark.parametrize("name", CASES)
def test_the_faulty_kernel_gets_one_report_and_its_twin_none(run, name):
    expected = CASES[name]
    twin = run(name, "correct")
    assert (twin.returncode, twin.stderr) == (0, "")

    result = run(name, "faulty")
    reports = re.findall(r"^foothill: (\w+): (\S+): .* \[([\w-]+)\]$", result.stderr, re.M)
    assert reports == [(expected.severity, expected.place, expected.check)]
    assert re.search(expected.pattern, result.stderr, re.S), result.stderr
    assert re.search(r"in kernel entry, on (vector|cube) core \d+ \(Ascend910B3", result.stderr)
    assert result.returncode == (1 if expected.severity == "error" else 0)


def one_case_for_each_check():
    first = {expected.check: name for name, expected in reversed(CASES.items())}
    return first | {
        "queue-use": "dequeue_from_empty",
        "bad-argument": "negative_count",
        "assertion": "assertion_fails",
        "ub-bounds": "vector_overrun",
    }


def test_every_check_has_a_case_and_a_row_in_the_manual():
    names = check_names(ROOT)
    names = set(names[: names.index("host-access")])
    assert set(one_case_for_each_check()) == names - HOST_CHECKS - BUILD_CHECKS
    manual = "".join(page.read_text() for page in (ROOT / "docs/ascendc").glob("*.md"))
    assert [name for name in names if not re.search(rf"`\[?{name}\]?`", manual)] == []


# Without endless-poll, its kernels run for ever.
@pytest.mark.parametrize("check", sorted(one_case_for_each_check().keys() - {"endless-poll"}))
def test_each_check_can_be_switched_off(run, check):
    name = one_case_for_each_check()[check]
    result = run(name, "faulty", FOOTHILL_CHECKS_OFF=f" Tiling-Failure, {check}")
    assert f"[{check}]" not in result.stderr
    cannot_go_on = check in {"barrier", "queue-use", "bad-argument", "assertion", "crash"}
    assert ("[launch]" in result.stderr, result.returncode) == (cannot_go_on, int(cannot_go_on))


@pytest.mark.parametrize(
    ("value", "name", "severity"),
    [
        ("1", "use_after_free", "error"),
        ("gm-race, queue-use", "tail_written_over_a_neighbour", "error"),
        ("gm-race", "use_after_free", "warning"),
        ("0", "use_after_free", "warning"),
    ],
)
def test_strict_rules_turn_warnings_into_errors(run, value, name, severity):
    result = run(name, "faulty", FOOTHILL_STRICT=value)
    assert re.findall(r"^foothill: (\w+): ", result.stderr, re.M) == [severity]
    assert result.returncode == (severity == "error")
    assert run(name, "correct", FOOTHILL_STRICT=value).returncode == 0


def test_only_rules_for_kernels_can_be_strict(run):
    result = run("use_after_free", "correct", FOOTHILL_STRICT="leak")
    assert result.returncode == 2
    assert re.search(r'FOOTHILL_STRICT is "leak".*gm-race', result.stderr)


def test_an_unknown_check_is_refused_with_the_valid_names(run):
    result = run("short_compare", "correct", FOOTHILL_CHECKS_OFF="compare_size")
    assert (result.returncode, result.stderr.count("foothill: error")) == (2, 1)
    assert re.search(r'FOOTHILL_CHECKS_OFF is "compare_size".*compare-size', result.stderr)


def test_the_chip_sets_the_limits(run):
    assert run("barrier_on_too_many_blocks", "faulty", FOOTHILL_SOC="Ascend910B1").stderr == ""
    assert run("buffers_overflow", "faulty", FOOTHILL_SOC="Ascend310P3").stderr == ""
    on_310p = run("cast_without_a_mode", "correct", FOOTHILL_SOC="Ascend310P3")
    assert "bfloat16_t, which Ascend310P3 does not have" in on_310p.stderr
