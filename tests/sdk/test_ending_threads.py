"""A program goes on when one of its threads is cancelled, or is missing from a forked child."""

from pathlib import Path

import pytest

from support.sdk import output_of

CLIENT = Path(__file__).with_name("ending_threads.cc")


@pytest.mark.parametrize("flags", [(), ("--check", "--trace=/dev/null")], ids=["plain", "watched"])
@pytest.mark.parametrize("way", ["subscriber", "callback", "waiter"])
def test_a_thread_can_be_cancelled(sdk, way, flags):
    result = sdk.run(sdk.root / "bin/foothill", "run", *flags, CLIENT, "--", way)
    assert output_of(result) == "done\n"
    assert "warning" not in result.stderr


@pytest.mark.parametrize("check", ["0", "1"])
def test_a_forked_child_has_no_leak_of_ours(sdk, check):
    command = [sdk.root / "bin/foothill", "run", "-fsanitize=address", CLIENT, "--", "child"]
    assert output_of(sdk.run(*command, FOOTHILL_CHECK=check)) == "done\n"
