"""Checking files in batches finds what checking each by itself would, and nothing else."""

import json
import re
import shutil
import subprocess
import sys

import pytest

import run_clang_tidy

pytestmark = pytest.mark.skipif(
    shutil.which(run_clang_tidy.CLANG_TIDY) is None, reason="`bash build.sh lint` installs it"
)

# Laid out so that the tool does not foresee the clash of two such files.
CLEAN = "namespace {\nint helper() { return 1; }\n}\nint NAME() { return helper(); }\n"
ZERO_AS_POINTER = "inline int* pointer() { return 0; }\n"


@pytest.fixture
def lint(tmp_path):
    """Checks the given files, and returns the file, line and check of each finding."""

    def run(files, *options):
        folder = tmp_path / "src"
        folder.mkdir()
        for name, text in files.items():
            (folder / name).write_text(text.replace("NAME", name.removesuffix(".cc")))
        sources = sorted(map(str, folder.glob("*.cc")))
        database = [
            {"directory": str(folder), "file": path, "arguments": ["c++", "-Wall", "-c", path]}
            for path in sources
        ]
        (folder / "compile_commands.json").write_text(json.dumps(database))
        command = [sys.executable, run_clang_tidy.__file__, folder, *sources, *options]
        result = subprocess.run(command, capture_output=True, text=True)
        findings = re.findall(
            r"/(\w+\.\w+):(\d+):\d+: error: .*?(?:\[([\w-]+).*)?$", result.stdout, re.M
        )
        assert (result.returncode, result.stderr) == (int(bool(findings)), ""), result.stdout
        return sorted(findings)

    return run


def test_a_clash_of_private_names_is_no_finding(lint):
    assert lint({"a.cc": CLEAN, "b.cc": CLEAN, "c.cc": CLEAN}) == []


def test_a_finding_has_its_own_file_and_line(lint):
    files = {"a.cc": CLEAN, "b.cc": ZERO_AS_POINTER, "c.cc": "int c();\n"}
    assert lint(files) == [("b.cc", "1", "modernize-use-nullptr")]


def test_a_clash_hides_no_finding(lint):
    files = {"a.cc": CLEAN + "static int unused() { return 1; }\n", "b.cc": CLEAN}
    assert lint(files) == [("a.cc", "5", "clang-diagnostic-unused-function")]


def test_the_checks_that_see_only_the_main_file_see_each_file(lint):
    files = {"a.cc": CLEAN, "b.cc": "namespace n {\nint f();\n}\nusing n::f;\n"}
    assert lint(files) == [("b.cc", "4", "misc-unused-using-decls")]


def test_a_finding_in_a_header_is_printed_once(lint):
    user = '#include "shared.h"\n'
    files = {"shared.h": "#pragma once\n" + ZERO_AS_POINTER, "a.cc": "", "b.cc": user, "c.cc": user}
    assert lint(files) == [("shared.h", "2", "modernize-use-nullptr")]


def test_a_file_of_a_unity_build_must_compile_by_itself(lint, tmp_path):
    listed = tmp_path / "listed.txt"
    listed.write_text(f"{tmp_path}/src/b.cc\n")
    files = {"a.cc": CLEAN, "b.cc": "int b() { return a(); }\n"}
    assert lint(files, "--compile-alone", listed) == [("b.cc", "1", "")]


def test_a_file_of_a_unity_build_must_compile_with_the_oldest_clang(lint, tmp_path):
    listed = tmp_path / "listed.txt"
    listed.write_text(f"{tmp_path}/src/a.cc\n")
    files = {"a.cc": 'static_assert(__clang_major__ > 14, "too old");\n'}
    assert lint(files, "--compile-alone", listed) == [("a.cc", "1", "")]
