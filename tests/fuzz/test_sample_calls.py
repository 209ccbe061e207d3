"""The fuzz target `calls` starts from a call of every operator that gets as far as its kernel."""

import subprocess

import pytest

from fuzz.sample_calls import write_sample_calls
from support.runner import OPERATORS, ROOT, clean_environment


def replay(folder, **settings):
    command = [ROOT / "build/release/tests/fuzz", folder, "calls"]
    environment = clean_environment(**settings)
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_sample_calls(folder / "calls", most_dtypes=1)
    return folder


@pytest.mark.parametrize("check", ["off", "all"])
def test_every_operator_has_a_sample_that_succeeds(samples, check):
    first_lines = {path.read_text().splitlines()[0] for path in (samples / "calls").iterdir()}
    assert first_lines == {f"aclnn{name} succeeds" for name in OPERATORS}
    done = replay(samples, check=check)
    assert done.returncode == 0, done.stderr


def test_a_sample_that_is_refused_stops_the_run(tmp_path):
    (tmp_path / "calls").mkdir()
    (tmp_path / "calls/no_output").write_text("aclnnAbs succeeds\nself 0 2 0 0 x 3\n")
    done = replay(tmp_path)
    assert done.returncode != 0
    assert "out is null" in done.stderr
