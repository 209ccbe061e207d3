"""An error fails the run, whichever process has it and however that process ends."""

import signal

import pytest

CHECK = {"FOOTHILL_CHECK": "1"}
FAULTY_FORK = ["fork", "mute", "free-twice", "join"]


@pytest.mark.parametrize(("own", "status"), [(0, 1), (7, 7)])
def test_quick_exit(steps, own, status):
    assert steps.run("free-twice", f"quick_exit={own}", **CHECK).returncode == status
    assert steps.run("fill=1", f"quick_exit={own}", **CHECK).returncode == own


@pytest.mark.parametrize("before", [[], ["init"]])
def test_a_parent_answers_for_the_children_that_it_forks(steps, before):
    result = steps.run(*before, *FAULTY_FORK, **CHECK)
    assert (result.returncode, result.stderr.count("[double-free]")) == (1, 1)
    result = steps.run(*before, "fork", "fill=1", "join", **CHECK)
    assert (result.returncode, result.stderr) == (0, "")


def test_without_checking_a_forked_childs_error_is_its_own(steps):
    result = steps.run("fork", "init", "join", FOOTHILL_SOC="none")
    assert (result.returncode, "[bad-setting]" in result.stderr) == (0, True)


def test_the_command_answers_for_every_process(steps):
    for life in (
        ["free-twice"],
        ["free-twice", "_exit=0"],
        ["mute", "free-twice", "_exit=0"],
        [*FAULTY_FORK, "_exit=0"],
        [steps.child("free-twice")],
        [steps.child(steps.child("mute", "free-twice", "raise=9"))],
        ["replace-descriptors=own", steps.child("free-twice")],
    ):
        result = steps.run_with_command("--check", *life)
        assert (result.returncode, result.stderr.count("[double-free]")) == (1, 1), life
    assert steps.run_with_command("--check", "free-twice", "_exit=7").returncode == 7
    warned = steps.run_with_command("--check", steps.child("init", "leak", "finalize"), "_exit=0")
    assert (warned.returncode, "[leak]" in warned.stderr) == (0, True)


def test_more_errors_than_the_command_can_repeat(steps):
    result = steps.run_with_command("--check", *["fork", "init", "join"] * 100, FOOTHILL_SIMD="no")
    assert (result.returncode, result.stderr.count("[bad-setting]")) == (1, 100)


@pytest.mark.parametrize(("flag", "status"), [("", 1), ("--check", 0)])
def test_only_the_flag_starts_a_run_inside_another(steps, flag, status):
    inner = " ".join(f"'{word}'" for word in steps.command(flag, "free-twice", "_exit=0"))
    assert steps.run_with_command("--check", f"shell={inner}").returncode == status


def test_signals_reach_the_program_and_its_end_is_the_commands(steps):
    handled = f"exit-on={signal.SIGUSR1:d}"
    for sent, status in [(signal.SIGUSR1, 42), (signal.SIGTERM, -15), (signal.SIGKILL, -9)]:
        process = steps.start(steps.command("--check", handled, "close=0", "pause", "sleep"))
        process.send_signal(sent)
        # The pipes close only when the program has ended too.
        process.communicate(timeout=120)
        assert process.returncode == status
