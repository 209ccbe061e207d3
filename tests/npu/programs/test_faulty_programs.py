"""Each program of faulty/ gets its report at the lines that it marks, and its twin is silent.

A comment names the check at the line of the report, and `other` or `allocated` at a line that the
report must also give.
"""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

PROGRAMS = sorted(Path(__file__).with_name("faulty").glob("*.py"))


def check(program, report, *arguments):
    settings = {"FOOTHILL_DEVICES": "2", "FOOTHILL_REPORT": str(report), "TASK_QUEUE_ENABLE": "1"}
    command = ["foothill", "python", "--check", program, *arguments]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_the_report_names_the_marked_lines(program, tmp_path):
    lines = enumerate(program.read_text().splitlines(), 1)
    marks = {found[1]: line for line, text in lines if (found := re.search(r"  # (\S+)$", text))}
    ended = check(program, tmp_path / "report.json")
    assert ended.returncode != 0
    (report,) = json.loads((tmp_path / "report.json").read_text())["reports"]
    places = {
        report["check"] if stack["role"] == "at" else stack["role"]: (top["file"], top["line"])
        for stack in report["stacks"]
        for top in stack["frames"][:1]
    }
    assert {role: places.get(role) for role in marks} == {
        role: (str(program), line) for role, line in marks.items()
    }, ended.stderr
    assert f"{program.name}:{marks[report['check']]}: " in ended.stderr


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_the_correct_twin_is_silent(program, tmp_path):
    ended = check(program, tmp_path / "report.json", "--correct")
    assert ended.returncode == 0, ended.stderr
    assert "foothill:" not in ended.stderr
    assert "LD_PRELOAD" not in ended.stderr
