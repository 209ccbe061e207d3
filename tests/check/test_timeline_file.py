"""The timeline stays whole and complete, however a process ends and whatever others do."""

import json
import re
import signal

import pytest

TRACE = {"FOOTHILL_TRACE": "t.json"}
DEATHS = [signal.SIGABRT, signal.SIGSEGV, signal.SIGINT, signal.SIGTERM, signal.SIGKILL]


def names(steps, file="t.json", phase="X"):
    return [event["name"] for event in steps.load(file)["traceEvents"] if event["ph"] == phase]


def fills_by_file(steps):
    """A process's id in a name becomes N."""
    counts = [(re.sub(r"\d+", "N", f), names(steps, f).count("fill")) for f in steps.files()]
    return sorted(counts)


@pytest.mark.parametrize("end", ["_exit=0", "quick_exit=0", *(f"raise={n:d}" for n in DEATHS)])
def test_nothing_is_lost_at_a_sudden_end(steps, end):
    steps.run("fill=700", end, **TRACE)
    assert names(steps).count("fill") == 700
    assert names(steps, phase="B") == []


def test_what_was_running_at_the_end_is_shown_as_begun(steps):
    assert steps.run("fill=1", "raise-in-task=9", **TRACE).returncode == -signal.SIGKILL
    events = steps.load("t.json")["traceEvents"]
    assert ("host", "aclrtLaunchHostFunc") in [
        (e["cat"], e["name"]) for e in events if e["ph"] == "B"
    ]
    steps.run("fill=1", "raise-in-task=0", **TRACE)
    assert names(steps, phase="B") == []


def test_a_kill_in_the_middle_of_writing_leaves_valid_json(steps):
    for fills in range(1, 200, 5):
        steps.run("fill=1", "toil=300", f"fill={fills}", "raise=9", **TRACE)
        assert names(steps).count("fill") > fills


def test_an_event_of_several_pages_keeps_every_operand(steps):
    assert steps.run("cat=1000", "fill=3", "_exit=0", **TRACE).returncode == 0
    # A list's members share one name.
    trace = json.loads((steps.folder / "t.json").read_text(), object_pairs_hook=list)
    (cat,) = [dict(e) for e in dict(trace)["traceEvents"] if ("cat", "operator") in e]
    assert [layout for _, layout in cat["args"]] == ["FLOAT [1]"] * 1000 + ["FLOAT [1000]"]
    assert (cat["ph"], names(steps).count("fill")) == ("X", 3)


def test_a_finished_file_has_no_spare_room(steps):
    steps.run("fill=1", **TRACE)
    assert (steps.folder / "t.json").stat().st_size < 2000


def test_each_child_has_a_file_of_its_own(steps):
    smi = f"shell='{steps.sdk.root}/bin/npu-smi' info"
    forks = ["fork", "fill=20", "join", "fork", "join", "fork", "exit=0", "join"]
    result = steps.run("fill=1000", smi, *forks, steps.child("fill=30"), "fill=1", **TRACE)
    assert result.returncode == 0
    assert fills_by_file(steps) == [("t.N.json", 20), ("t.N.json", 30), ("t.json", 1001)]
    for file in steps.files():
        assert names(steps, file, "M") == ["process_name", "thread_name", "process_name"]


def test_a_forked_child_takes_its_own_id_for_percent_p(steps):
    steps.run("fill=1", "fork", "fill=2", "join", FOOTHILL_TRACE="%p.json")
    assert fills_by_file(steps) == [("N.json", 1), ("N.json", 2)]


def test_ranks_that_are_given_one_name(steps):
    ranks = [steps.start([steps.program, f"fill={n}", "pause", "fill=10"], **TRACE) for n in (1, 2)]
    for rank in ranks:
        assert "the timeline is in" in rank.communicate()[1]
    assert fills_by_file(steps) == [("t.N.json", 12), ("t.json", 11)]


def test_under_the_command_children_need_not_overlap(steps):
    steps.run("fill=99", **TRACE)
    smi = f"shell='{steps.sdk.root}/bin/npu-smi' info"
    children = [smi, steps.child("fill=2"), steps.child("fill=3")]
    steps.run_with_command("--trace t.json", *children, "fill=4")
    assert fills_by_file(steps) == [("t.N.json", 3), ("t.before-N.json", 2), ("t.json", 4)]


def test_a_later_run_replaces_the_file_although_a_forked_child_lives(steps):
    first = steps.start([steps.program, "fill=900", "fork", "pause", "join"], **TRACE)
    first.kill()
    first.wait()
    steps.run("fill=2", **TRACE)
    first.communicate()
    assert fills_by_file(steps) == [("t.json", 2)]


def test_closed_standard_descriptors_do_not_lead_to_the_files(steps):
    closes, writes = ([f"{step}={n}" for n in range(3)] for step in ("close", "write"))
    files = TRACE | {"FOOTHILL_REPORT": "r.json", "FOOTHILL_CHECK": 1}
    assert steps.run(*closes, "fill=2", *writes, "free-twice", *writes, **files).returncode == 1
    assert (names(steps).count("fill"), steps.load("r.json")["errors"]) == (2, 1)


def test_a_program_may_close_and_reuse_every_descriptor(steps):
    result = steps.run(
        "fill=2", "replace-descriptors=own", steps.child("fill=7"), "chdir=/", "fill=900", **TRACE
    )
    assert result.returncode == 0
    assert (steps.folder / "own").read_bytes() == b""
    (steps.folder / "own").unlink()
    assert fills_by_file(steps) == [("t.N.json", 7), ("t.json", 902)]


@pytest.mark.parametrize("limit", [100, 5000, 100_001])
@pytest.mark.parametrize("before", [[], ["fill=10"]], ids=["first", "later"])
def test_a_size_limit_is_an_error_and_leaves_valid_json(steps, before, limit):
    result = steps.run(*before, f"file-size={limit}", "fill=2000", **TRACE)
    assert result.returncode == 1
    assert result.stderr == "foothill: error: t.json is cut short: File too large [trace]\n"
    assert limit // 500 <= names(steps).count("fill") < 2000


@pytest.mark.parametrize("damage", ["rm -r out", ": > out/t.json"])
@pytest.mark.parametrize("more", [0, 2000])
def test_a_file_that_is_taken_away_is_an_error(steps, damage, more):
    (steps.folder / "out").mkdir()
    files = {"FOOTHILL_TRACE": "out/t.json", "FOOTHILL_REPORT": "r.json"}
    result = steps.run("fill=1", f"shell={damage}", f"fill={more}", **files)
    assert (result.returncode, "out/t.json is cut short" in result.stderr) == (1, True)
    assert [report["check"] for report in steps.load("r.json")["reports"]] == ["trace"]


def test_a_full_device_is_refused(steps):
    result = steps.run("init", FOOTHILL_TRACE="/dev/full")
    assert (result.returncode, "No space left on device" in result.stderr) == (1, True)


def test_a_pipe_gets_one_timeline(steps):
    children = [steps.child("fill=5"), "fork", "fill=6", "exit=0", "join"]
    result = steps.run("fill=3", *children, FOOTHILL_TRACE="/dev/stdout")
    assert [e["name"] for e in json.loads(result.stdout)["traceEvents"]].count("fill") == 3
    assert (result.returncode, result.stderr.count("writes no timeline")) == (0, 2)


def test_a_pipe_that_closes_is_an_error_and_raises_no_signal(steps):
    script = 'FOOTHILL_TRACE=/dev/stdout "$0" fill=9000 | head -c 1; exit "${PIPESTATUS[0]}"'
    result = steps.sdk.run("bash", "-c", script, steps.program)
    assert (result.returncode, "cut short: Broken pipe" in result.stderr) == (1, True)
