"""Each case of programs/: the faulty program gets its report every time, and its twin none."""

import json
import re
import signal
from pathlib import Path

import pytest

from support.cases import check_names, expectations
from support.runner import ROOT

FOLDER = Path(__file__).parent / "programs"
HOST_SOURCES = (
    "memory_cases.cpp",
    "order_cases.cpp",
    "call_cases.cpp",
    "graph_cases.cpp",
    "rule_cases.cpp",
)
KERNEL_SOURCES = ("kernel_cases.asc",)
CASES = {
    name: (sources, expected)
    for sources in (HOST_SOURCES, KERNEL_SOURCES)
    for source in sources
    for name, expected in expectations(FOLDER / source).items()
}
ONE_CASE_EACH = {expected.check: name for name, (_, expected) in reversed(CASES.items())}


@pytest.fixture(scope="module")
def run(sdk):
    programs = {}

    def run_case(name, variant, **variables):
        sources = CASES[name][0]
        if sources not in programs:
            built = sdk.foothill("run", "-O0", *sources, cwd=FOLDER)
            assert (built.returncode, built.stderr) == (3, "")
            programs[sources] = max(sdk.cache.rglob("program"), key=lambda p: p.stat().st_mtime)
        checks = "all" if name.startswith("on_request") else "1"
        settings = {"FOOTHILL_CHECK": checks, "FOOTHILL_DEVICES": 2} | variables
        return sdk.run(programs[sources], name, variant, cwd=FOLDER, **settings)

    return run_case


def findings(result):
    return re.findall(r"^foothill: (error|warning): .* \[([\w-]+)\]$", result.stderr, re.M)


def assert_verdicts(run, name, **variables):
    expected = CASES[name][1]
    twin = run(name, "correct", **variables)
    assert (twin.returncode, twin.stderr) == (0, "")
    result = run(name, "faulty", **variables)
    assert findings(result) == [(expected.severity, expected.check)], result.stderr
    assert result.returncode == (1 if expected.severity == "error" else 0)
    return result


@pytest.mark.parametrize("name", CASES)
def test_the_faulty_program_gets_one_report_and_its_twin_none(run, name, tmp_path):
    expected = CASES[name][1]
    result = assert_verdicts(run, name, FOOTHILL_REPORT=tmp_path / "report.json")
    assert re.search(expected.pattern, result.stderr, re.S), result.stderr
    assert re.search(rf"\b{expected.place}\b", result.stderr), result.stderr

    (report,) = json.loads((tmp_path / "report.json").read_text())["reports"]
    stack = report["stacks"][1 if expected.check == "leak" else 0]
    assert expected.place in [f"{Path(f['file']).name}:{f['line']}" for f in stack["frames"]]


@pytest.mark.sweep
@pytest.mark.parametrize("name", CASES)
def test_the_verdicts_are_the_same_on_100_runs(run, name):
    for _ in range(100):
        assert_verdicts(run, name, PATH="")  # Without addr2line, which takes most of the time.


def test_every_check_has_a_case_and_a_section_in_the_manual():
    names = check_names(ROOT)
    names = names[names.index("host-access") :]
    assert set(ONE_CASE_EACH) == set(names)
    manual = (ROOT / "docs/checking.md").read_text()
    assert [name for name in names if f"[{name}]" not in manual] == []


@pytest.mark.parametrize("check", sorted(ONE_CASE_EACH))
def test_each_check_can_be_switched_off(run, check):
    result = run(ONE_CASE_EACH[check], "faulty", FOOTHILL_CHECKS_OFF=check)
    ordinary = [("warning", "target-out-of-range")] if check == "index-out-of-range" else []
    assert (result.returncode, findings(result)) == (0, ordinary)


@pytest.mark.parametrize("name", ["blocking_copy_in_a_capture", "destroyed_on_another_device"])
def test_a_device_s_refusal_goes_with_its_report(run, name, tmp_path):
    check = CASES[name][1].check
    rules = tmp_path / "rules.txt"
    rules.write_text(f"{check}: rule_cases.cpp")
    for silenced in (
        {"FOOTHILL_CHECK": "off"},
        {"FOOTHILL_CHECKS_OFF": check},
        {"FOOTHILL_SUPPRESS": rules},
    ):
        result = run(name, "faulty", EXPECT_SUCCESS=1, **silenced)
        assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "found"), [("host_writes_device_memory", []), ("count_in_elements", ["error"])]
)
def test_unwritten_bytes_are_told_from_what_the_host_may_write(run, name, found):
    result = run(name, "faulty", FOOTHILL_CHECKS_OFF="host-access")
    assert [severity for severity, _ in findings(result)] == found


def test_a_host_access_to_mapped_memory_is_reported_before_the_process_ends(run):
    result = run("mapped_memory_that_nothing_wrote", "correct", HOST_READS=1)
    assert (result.returncode, findings(result)) == (-signal.SIGSEGV, [("error", "host-access")])


def test_a_copy_of_freed_registered_memory_is_reported_before_the_process_ends(run):
    result = run("registered_source_freed_too_early", "correct", COPIES_AGAIN=1)
    assert (result.returncode, findings(result)) == (-signal.SIGSEGV, [("error", "use-after-free")])


@pytest.mark.parametrize("name", ["host_reads_device_memory", "no_event_between_streams"])
def test_nothing_is_checked_unless_asked(run, name):
    result = run(name, "faulty", FOOTHILL_CHECK="off")
    assert (result.returncode, result.stderr) == (0, "")
