import pytest

from support.sdk import output_of


def contents_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_new_project_passes_and_a_planted_bug_does_not(sdk, tmp_path):
    project = tmp_path / "my operators" / "bev_pool-v3"
    assert "BevPoolV3" in output_of(sdk.foothill("new-op", project))
    assert not any(b"@" in contents for contents in contents_of(project).values())
    kernel = project / "op_kernel/bev_pool_v3.cpp"
    source = kernel.read_text()

    def save_as_on_windows(text):
        comment = "// 逐元素相加\r\n".encode("gbk")
        kernel.write_bytes(b"\xef\xbb\xbf" + comment + text.replace("\n", "\r\n").encode())

    save_as_on_windows(source)
    result = sdk.foothill("test-op", project)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    assert "x = 8, y = -1: z = 7\n" in result.stdout
    assert result.stdout.endswith("3 of 3 programs passed\n")

    # Building again changes nothing, and a failed build leaves the package as it was.
    package = project / "build_out/vendors/bev_pool-v3"
    built = (contents_of(package.parent), package.stat().st_ino)
    output_of(sdk.foothill("build-op", ".", cwd=project))
    save_as_on_windows(source.replace("Add(z, x, y, count)", "Add(z, x, y, cuont)"))
    result = sdk.foothill("build-op", project)
    line = 2 + source[: source.index("Add(z, x, y")].count("\n")
    assert result.returncode == 1
    assert f"{kernel}:{line}:" in result.stderr
    assert (contents_of(package.parent), package.stat().st_ino) == built

    save_as_on_windows(source.replace("Add(z, x, y", "Sub(z, x, y"))
    (project / "examples/crash.cpp").write_text("int Zero();\nint main() { return Zero(); }\n")
    (project / "examples/zero.cpp").write_text("int Zero() { __builtin_abort(); }\n")
    result = sdk.foothill("test-op", project)
    assert result.returncode == 1
    assert "FAILED  examples/crash.cpp (Aborted)" in result.stdout
    assert "FAILED  tests/st/test_bev_pool_v3.cpp (exit status 1)" in result.stdout
    assert result.stdout.endswith("2 of 4 programs passed\n")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Taken", "already exists"),
        ("3d", "cannot name an operator"),
        ("a.b", "cannot name an operator"),
        ("Exp", "Try ExpCustom"),
        ("Xor", "Try XorCustom"),
    ],
)
def test_a_bad_name_writes_nothing(sdk, tmp_path, name, message):
    (tmp_path / "Taken").mkdir()
    (tmp_path / "Taken/notes").write_text("mine")
    result = sdk.foothill("new-op", name, cwd=tmp_path)
    assert result.returncode == 1
    assert message in result.stderr
    assert sorted(tmp_path.rglob("*")) == [tmp_path / "Taken", tmp_path / "Taken/notes"]
