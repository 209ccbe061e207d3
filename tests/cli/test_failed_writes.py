"""A write that fails is an error, and leaves nothing half written."""

import pytest

from support.sdk import output_of

COMMANDS = [
    "bin/foothill --help",
    "bin/foothill --version",
    "bin/foothill run --help",
    "bin/foothill python --help",
    "bin/foothill sdk",
    "bin/foothill ops",
    "bin/foothill ops Cast",
    "bin/foothill ops --missing clean.c",
    "bin/foothill new-op AddCustom",
    "bin/npu-smi info",
    "libexec/foothill-kernel-compiler chips",
]


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
@pytest.mark.parametrize("command", COMMANDS)
def test_output_that_is_lost_is_an_error(sdk, tmp_path, command, redirection):
    (tmp_path / "clean.c").write_text("int x;")
    result = sdk.run("bash", "-c", f'"$0"/{command} {redirection}', sdk.root, cwd=tmp_path)
    assert result.returncode in (1, 2)
    assert result.stderr.startswith("foothill: error: cannot write to standard output")
    assert result.stderr.count("\n") == 1


def test_a_program_finds_its_streams_and_signals_as_they_were(sdk, tmp_path):
    (tmp_path / "a.c").write_text(
        "#include <fcntl.h>\n#include <signal.h>\n"
        "int main(void) { return fcntl(1, F_GETFD) >= 0 || signal(SIGXFSZ, SIG_DFL) != SIG_DFL; }"
    )
    output_of(sdk.run("bash", "-c", '"$0"/bin/foothill run a.c >&-', sdk.root, cwd=tmp_path))


def test_a_project_that_does_not_fit_is_not_left_in_part(sdk, tmp_path):
    script = 'ulimit -f 1; "$0"/bin/foothill new-op AddCustom'
    result = sdk.run("bash", "-c", script, sdk.root, cwd=tmp_path)
    assert result.returncode == 1
    assert result.stderr.startswith("foothill: error: cannot write ")
    assert not list(tmp_path.iterdir())
