"""vendors/config.ini, as people type and save it, decides which package wins."""

import pytest

from support.run_project import Project


@pytest.fixture
def winner(sdk, tmp_path):
    """Returns the result of a build whose compiler only prints its arguments."""
    project = Project(sdk, tmp_path)
    project.write("a.c", "")
    project.compiler.write_text('#!/bin/sh\nprintf "%s\\n" "$@" >&2; exit 1')
    for name in ("a", "b", "c #1", "d"):
        for file in ("foothill.manifest", "op_api/lib/libcust_opapi.so"):
            project.write(f"vendors/{name}/{file}", "")

    def run(contents):
        (project.folder / "vendors/config.ini").write_bytes(contents)
        return project.run("a.c", ASCEND_OPP_PATH=project.folder)

    return run


def order_in(result):
    lines = result.stderr.splitlines()
    return [line.split("/")[-3] for line in lines if line.endswith("/op_api/include")]


@pytest.mark.parametrize(
    "contents",
    [
        "load_priority=d,b",
        "\ufeffload_priority=d,b\r\n",
        "# A note\r[vendors]\rload_priority = d , b\r",
        "load_priority=d,b # not a, or c=1\n",
        "load_priority=d,b ; not,a\n",
        'LOAD_PRIORITY:\u00a0"d,b"\n',
        "load_priority=d\uff0cb\n",
        "load_priority='d';'b',\n",
    ],
)
def test_the_order_is_read(winner, contents):
    result = winner(contents.encode())
    assert order_in(result) == ["d", "b", "a", "c #1"]
    assert "warning" not in result.stderr


def test_a_packages_name_may_look_like_a_comment(winner):
    assert order_in(winner(b"load_priority=c #1,d")) == ["c #1", "d", "a", "b"]


def test_a_line_without_effect_is_named(winner):
    assert 'config.ini:2: "load-priority=d" has no effect' in winner(b"\nload-priority=d").stderr


def test_utf_16_is_refused(winner):
    result = winner("load_priority=d".encode("utf-16"))
    assert result.returncode == 2
    assert "config.ini has zero bytes: save it as UTF-8" in result.stderr
