"""Operators' threads across fork, near the process's limits, and on other OpenMP runtimes."""

import os
import re
import sys
from pathlib import Path

import pytest

from support.sdk import output_of

HERE = Path(__file__).parent
LLVM_OPENMP = Path(sys.prefix) / "lib/libomp.so"
TEAM = 4


@pytest.fixture(params=["gnu", "llvm"])
def openmp(request):
    """What to preload for that runtime."""
    if request.param == "llvm" and not LLVM_OPENMP.exists():
        pytest.skip("This Python has no libomp")
    return LLVM_OPENMP if request.param == "llvm" else ""


@pytest.fixture(scope="module")
def take_steps(sdk, tmp_path_factory):
    """Runs thread_steps.cc, and returns the thread counts that it printed."""
    program = tmp_path_factory.mktemp("steps") / "steps"
    flags = ["-std=c++20", "-fopenmp", f"-I{sdk.root}/include"]
    output_of(sdk.run("g++", *flags, HERE / "thread_steps.cc", "-o", program, "-ldl"))

    def take(steps, preload="", launcher=(), **variables):
        usual = {
            "LD_LIBRARY_PATH": sdk.root / "lib64",
            "LD_PRELOAD": preload,
            "FOOTHILL_THREADS": TEAM,
            "OMP_WAIT_POLICY": "passive",
        }
        result = sdk.run(*launcher, program, *steps.split(), **usual | variables)
        return [int(word) for word in output_of(result).split()]

    return take


@pytest.mark.parametrize(
    "steps",
    [
        "load own=2 fork",
        "own=2 load fork",
        "own=2 fork load",
        "own=2 fork load fork",
        "load fill fork",
        "load fill fork fill fork",
        "load thread own=2 fork",
        "load fill thread fork",
        "thread own=2 fork load",
        "load own=2 in-lone-region fork",
    ],
)
def test_a_forked_child_has_a_whole_team(take_steps, openmp, steps):
    assert take_steps(f"{steps} fill count", openmp) == [TEAM]


@pytest.mark.parametrize("first", ["fill", "own=2"])
def test_a_forked_child_can_use_openmp_itself(take_steps, openmp, first):
    assert take_steps(f"load {first} fork own={TEAM} fill count", openmp) == [TEAM]


def test_a_fork_inside_a_region(take_steps):
    assert take_steps("load fill in-region fork fill count") == [1]


@pytest.mark.parametrize("start", ["load", "own=2 load", "load own=2"])
def test_forks_while_other_threads_are_busy(take_steps, openmp, start):
    assert take_steps(f"{start} busy forks=10", openmp) == []


def test_exit_on_another_thread_waits_for_the_very_first_region(take_steps, openmp):
    assert take_steps("load exit-during-fill", openmp) == []


LIMITS = ["spare-mib=0", "spare-mib=20", "spare-data-mib=4", "spare-tasks=0", "spare-tasks=1"]


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize(
    ("before", "threads"), [("", 1), ("thread", 2), ("fill fork", 1), ("in-lone-region", 1)]
)
def test_with_no_room_the_caller_works_alone(take_steps, openmp, before, threads, limit):
    assert take_steps(f"load {before} allocate {limit} fill fill count", openmp) == [threads]


@pytest.mark.parametrize("limit", ["spare-mib=0", "spare-tasks=0"])
def test_a_burst_of_short_tasks_needs_no_thread(take_steps, limit):
    assert take_steps(f"load allocate {limit} burst count") == [1]


def test_threads_that_openmp_binds_to_cores_also_serve_a_burst(take_steps, openmp):
    """Any other thread would inherit the one core of the thread that started it."""
    assert take_steps("load fill burst count", openmp, OMP_PROC_BIND="true") == [TEAM]


def test_a_burst_keeps_to_the_limit_on_openmp_threads(take_steps, openmp):
    variables = {"FOOTHILL_THREADS": "", "OMP_NUM_THREADS": TEAM, "OMP_THREAD_LIMIT": 1}
    assert take_steps("load burst count", openmp, **variables) == [1]


def test_a_team_that_exists_needs_no_room(take_steps, openmp):
    assert take_steps("load fill spare-tasks=0 fill count", openmp) == [TEAM]


def test_the_program_may_have_ended_part_of_the_team(take_steps):
    assert take_steps("load fill own=2 wait-for-threads=2 spare-tasks=0 fill count") == [2]


@pytest.mark.skipif(os.getuid() != 0, reason="It must become a user with no other tasks")
def test_some_room_is_left_for_the_program(take_steps, openmp):
    steps = "load allocate spare-tasks=4 fill count thread count"
    assert take_steps(steps, openmp, FOOTHILL_THREADS=16) == [3, 4]


def test_threads_return_with_the_room(take_steps, openmp):
    steps = f"load allocate spare-mib=4 fill count no-limits fill-until-threads={TEAM} count"
    assert take_steps(steps, openmp) == [1, TEAM]


def test_stacks_too_large_to_map(take_steps, openmp):
    steps = "load allocate spare-mib=4000 fill count"
    assert take_steps(steps, openmp, OMP_STACKSIZE="8 g") == [TEAM]
    assert take_steps(steps, openmp, ["prlimit", f"--stack={8 << 30}"]) == [TEAM]


# The newest symbol version in the libgomp of pip's torch 2.6.0.
OLDEST_OPENMP = (4, 5)


def test_an_old_openmp_runtime_has_every_version_needed(sdk):
    libraries = [path for path in sdk.root.rglob("*.so") if not path.is_symlink()]
    needs = set(re.findall(r"\b(G?OMP)_([\d.]+)", output_of(sdk.run("objdump", "-p", *libraries))))
    assert needs
    for name, version in needs:
        assert tuple(map(int, version.split("."))) <= OLDEST_OPENMP, (name, version)


@pytest.mark.parametrize("steps", ["load fill fork own=2", "own=2 load fill fork"])
def test_a_runtime_that_cannot_dismiss_its_team(sdk, take_steps, tmp_path, steps):
    installed = Path(output_of(sdk.run("g++", "-print-file-name=libgomp.so.1")).strip())
    older = tmp_path / installed.name
    older.write_bytes(installed.read_bytes().replace(b"omp_pause_", b"omp_other_"))
    assert take_steps(f"{steps} fill count", older) == [TEAM + steps.endswith("own=2")]


def test_a_large_product_keeps_to_the_threads_that_it_is_given(sdk, openmp):
    def product(**variables):
        result = sdk.foothill("run", HERE / "large_product.cc", FOOTHILL_THREADS=1, **variables)
        return output_of(result).split()

    digest, threads = product(LD_PRELOAD=openmp, OMP_NUM_THREADS=TEAM)
    assert (digest, threads) == (product(OMP_NUM_THREADS=1)[0], "1")


def test_a_large_product_under_any_limit_on_address_space(sdk):
    command = ["run", HERE / "large_product.cc", "--"]
    for mib in range(24, 72, 4):
        output_of(sdk.foothill(*command, str(mib)))
