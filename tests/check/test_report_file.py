"""The JSON report has the reports of every process of this run, and never a false "errors": 0."""

import json

import pytest

REPORT = {"FOOTHILL_CHECK": "1", "FOOTHILL_REPORT": "r.json"}
CLEAN = {"version": 1, "errors": 0, "warnings": 0, "suppressed": 0, "reports": []}


def found(steps, file="r.json"):
    log = steps.load(file)
    assert log["errors"] + log["warnings"] == len(log["reports"])
    return [(report["check"], report["count"]) for report in log["reports"]]


def test_only_the_given_percent_p_is_replaced(steps):
    steps.folder /= "50%pass"
    steps.folder.mkdir()
    steps.run("fill=1", FOOTHILL_REPORT="r.json", FOOTHILL_TRACE="t.json")
    steps.run_with_command("--check --trace u.json", "fill=1", FOOTHILL_REPORT="%p.json")
    own, *others = steps.files()
    assert (own.removesuffix(".json").isdigit(), others) == (True, ["r.json", "t.json", "u.json"])


@pytest.mark.parametrize("fault", [["free-twice"], ["leak", "finalize"], []])
def test_a_write_that_fails_is_an_error_and_withdraws_the_all_clear(steps, fault):
    result = steps.run("init", "file-size=60", *fault, **REPORT)
    assert result.returncode == 1
    assert result.stderr.count("r.json cannot be written, so it lacks reports: File too large") == 1
    assert (steps.load("r.json")["errors"], steps.files()) == (1, ["r.json"])


def test_a_file_that_cannot_even_be_corrected_is_removed(steps):
    assert steps.run("init", "file-size=0", "free-twice", **REPORT).returncode == 1
    assert steps.files() == []


def test_a_clean_process_does_not_undo_anothers_failed_write(steps):
    steps.run("init", steps.child("init", "file-size=60", "free-twice"), **REPORT)
    assert steps.load("r.json")["errors"] == 1


@pytest.mark.parametrize(
    ("name", "check", "more", "status"),
    [("r", 1, [], 1), ("%p", 1, ["leak", "finalize"], 1), ("%p", 1, [], 0), ("r", 0, [], 0)],
)
def test_a_folder_that_vanishes(steps, name, check, more, status):
    (steps.folder / "out").mkdir()
    settings = {"FOOTHILL_REPORT": f"out/{name}", "FOOTHILL_CHECK": check}
    result = steps.run("init", "shell=rm -r out", *more, **settings)
    assert (result.returncode, result.stderr.count("cannot be written")) == (status, status)


def test_streams(steps):
    result = steps.run("init", FOOTHILL_REPORT="/dev/full")
    assert (result.returncode, "No space left on device [report]" in result.stderr) == (1, True)
    result = steps.run("init", "fork", "exit=0", "join", FOOTHILL_REPORT="/dev/stdout")
    assert (result.returncode, json.loads(result.stdout)) == (0, CLEAN)


def test_a_link_leads_to_a_file_that_is_always_current(steps):
    (steps.folder / "r.json").symlink_to("real.json")
    (steps.folder / "real.json").write_text(json.dumps(CLEAN))
    steps.run("free-twice", "raise=9", **REPORT)
    assert found(steps, "real.json") == [("double-free", 1)]


def test_each_run_starts_afresh(steps):
    steps.run("free-twice", "raise=9", **REPORT)
    steps.run("init", **REPORT)
    assert steps.load("r.json") == CLEAN
    steps.run("file-size=0", "init", **REPORT)
    assert steps.files() == []


@pytest.mark.parametrize(
    "setting", ["FOOTHILL_SUPPRESS=none", "FOOTHILL_TRACE=r.json", "FOOTHILL_SOC=none"]
)
def test_a_bad_setting_replaces_an_earlier_report(steps, setting):
    steps.run("init", **REPORT)
    assert steps.run("init", **REPORT, **dict([setting.split("=")])).returncode == 1
    assert [check for check, _ in found(steps)] == ["bad-setting"]


def test_the_command_removes_an_earlier_report_at_once(steps):
    steps.run("init", **REPORT)
    assert steps.run_with_command("", "raise=9", **REPORT).returncode == -9
    assert steps.files() == []
    steps.run("init", **REPORT)
    (steps.folder / "bad.c").write_text("bad")
    assert steps.sdk.foothill("run", "bad.c", cwd=steps.folder, **REPORT).returncode == 1
    assert steps.files() == ["bad.c"]


def test_parent_and_children_add_to_one_file(steps):
    (steps.folder / "rules").write_text("double-free: *\n")
    forked = ["fork", "free-wrongly", "join"]
    child = steps.child("init", "free-twice", "leak", "finalize")
    steps.run("free-twice", *forked, *forked, child, child, **REPORT, FOOTHILL_SUPPRESS="rules")
    assert found(steps) == [("bad-free", 2), ("leak", 2)]
    assert (steps.load("r.json")["suppressed"], steps.files()) == (3, ["r.json", "rules"])


def test_a_clean_child_keeps_the_errors_of_a_parent_that_then_dies(steps):
    steps.run("free-twice", steps.child("init"), "raise=9", **REPORT)
    assert found(steps) == [("double-free", 1)]


def test_npu_smi_leaves_the_files_of_the_run_before_it(steps):
    files = REPORT | {"FOOTHILL_TRACE": "t.json"}
    steps.run("free-twice", **files)
    timeline = steps.load("t.json")
    smi = steps.sdk.run(steps.sdk.root / "bin/npu-smi", "info", cwd=steps.folder, **files)
    assert (smi.returncode, smi.stderr) == (0, "")
    assert (found(steps), steps.load("t.json")) == ([("double-free", 1)], timeline)


def test_ranks_that_write_at_once_lose_nothing(steps):
    words = [steps.program, "init", "pause", *["free-twice"] * 3]
    ranks = [steps.start(words, **REPORT) for _ in range(6)]
    for rank in ranks:
        rank.stdin.write("\n")
        rank.stdin.flush()
    for rank in ranks:
        rank.communicate()
    assert sum(count for _, count in found(steps)) == 18
    assert steps.files() == ["r.json"]


def test_under_the_command_children_need_not_overlap(steps):
    steps.run("free-wrongly", **REPORT)
    steps.run_with_command("", steps.child("free-twice"), steps.child("init"), **REPORT)
    assert found(steps) == [("double-free", 1)]
