"""A program goes on when one of its threads is cancelled, or is missing from a forked child."""

from pathlib import Path

import pytest

from support.sdk import output_of

CLIENT = Path(__file__).with_name("ending_threads.cc")


@pytest.mark.parametrize("is_watched", [False, True])
@pytest.mark.parametrize("way", ["subscriber", "callback", "waiter"])
def test_a_thread_can_be_cancelled(sdk, tmp_path, way, is_watched):
    timeline = tmp_path / "timeline.json"
    settings = {"FOOTHILL_CHECK": 1, "FOOTHILL_TRACE": timeline} if is_watched else {}
    result = sdk.run(sdk.root / "bin/foothill", "run", CLIENT, "--", way, **settings)
    assert (result.returncode, result.stdout) == (0, "done\n"), result.stderr
    assert "foothill: error" not in result.stderr
    assert timeline.exists() == is_watched


@pytest.mark.parametrize("check", ["0", "1"])
def test_a_forked_child_has_no_leak_of_ours(sdk, check):
    command = [sdk.root / "bin/foothill", "run", "-fsanitize=address", CLIENT, "--", "child"]
    assert output_of(sdk.run(*command, FOOTHILL_CHECK=check)) == "done\n"
