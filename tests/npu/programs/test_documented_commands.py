"""The commands of the README and the quick start work, and are the same in both languages.

A Python block that starts with a file's name is saved under it. A text block is what the shell
block before it prints.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PAGES = ["README.md", "docs/quick-start.md"]
# This test runs inside the first two. tests/packages does the third.
ALREADY_RUN = {"bash build.sh", "bash build.sh test", "pip install ."}


def in_chinese(page):
    return page.replace(".md", ".zh.md")


def blocks_of(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    found = re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    return [(kind, re.sub(r"  +# .*", "", body)) for kind, body in found]


@pytest.mark.parametrize("page", PAGES)
def test_both_languages_show_the_same_code(page):
    assert blocks_of(page) == blocks_of(in_chinese(page))


@pytest.mark.parametrize("page", [*PAGES, *map(in_chinese, PAGES)])
def test_the_commands_work(page, tmp_path):
    for folder in ("build", "examples"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    environment = {name: value for name, value in os.environ.items() if name != "FOOTHILL_REPORT"}
    blocks, ran = blocks_of(page), 0
    for (kind, body), (next_kind, next_body) in zip(blocks, [*blocks[1:], ("", "")], strict=True):
        if kind == "python":
            (tmp_path / re.match(r"# (\S+)\n", body)[1]).write_text(body)
        if kind != "sh":
            continue
        commands = [line for line in body.splitlines() if line not in ALREADY_RUN]
        shell = ["bash", "-ec", "\n".join(commands)]
        ended = subprocess.run(shell, cwd=tmp_path, env=environment, capture_output=True, text=True)
        printed, shown = ended.stdout + ended.stderr, next_body if next_kind == "text" else ""
        assert shown in printed
        assert (ended.returncode != 0) == ("foothill: error" in shown), printed
        ran += len(commands)
    assert ran >= 5
