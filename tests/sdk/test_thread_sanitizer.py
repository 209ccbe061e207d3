"""A program built with ThreadSanitizer runs on the ordinary libraries, which are not."""

import platform
from pathlib import Path

import pytest

from support.runner import ROOT
from support.sdk import output_of

CLIENT = Path(__file__).with_name("sanitized_client.cc")
TWO_STREAMS = ROOT / "examples/vendor_style/two_streams.cpp"


def run_sanitized(sdk, *words, **variables):
    # Its older runtimes cannot cope with the widest randomisation of addresses.
    fixed_addresses = ["setarch", platform.machine(), "-R"]
    if sdk.run(*fixed_addresses, "true").returncode != 0:
        fixed_addresses = []
    command = [sdk.root / "bin/foothill", "run", "-fsanitize=thread", *words]
    return sdk.run(*fixed_addresses, *command, FOOTHILL_THREADS=3, **variables)


@pytest.mark.parametrize("check", ["0", "1"])
@pytest.mark.parametrize("program", [TWO_STREAMS, CLIENT], ids=["example", "threads"])
def test_a_correct_program_has_no_race(sdk, program, check):
    result = run_sanitized(sdk, program, FOOTHILL_CHECK=check)
    output_of(result)
    assert result.stderr == ""


def test_a_race_between_host_functions_is_still_found(sdk):
    result = run_sanitized(sdk, CLIENT, "--", "race")
    assert result.stderr.count("WARNING: ThreadSanitizer") == 1
    assert "contested" in result.stderr
