import functools
import os
import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.runner import ROOT, Device, Runner  # noqa: E402
from support.sdk import Sdk  # noqa: E402

THREAD_COUNTS = (7, 2, 1)


@functools.cache
def simd_targets():
    """Those that the runner's build and processor both have, with the best last."""
    runner = Runner()
    runner.close()
    ladder = ["scalar", "neon"] if runner.simd == "neon" else ["scalar", "avx2", "avx512"]
    return ladder[: ladder.index(runner.simd) + 1]


def pytest_generate_tests(metafunc):
    if "device" in metafunc.fixturenames:
        metafunc.parametrize("device", simd_targets(), indirect=True)


def start_device(simd):
    if simd is None:
        return Device(Runner())
    is_best = simd == simd_targets()[-1]
    made = Device(
        *(Runner(simd=simd, threads=count) for count in THREAD_COUNTS),
        checker=Runner(simd=simd, threads=1, check="all") if is_best else None,
    )
    assert {runner.simd for runner in made.runners} == {simd}
    return made


@pytest.fixture(scope="session")
def shared_device():
    """Starts a device when it is first needed, and again after a crash has failed a test."""
    started = {}

    def get(simd):
        if simd not in started or started[simd].has_crashed():
            started[simd] = start_device(simd)
        return started[simd]

    yield get
    for made in started.values():
        made.close()


@pytest.fixture
def device(request, shared_device):
    """The test runs once for each SIMD target. A call that uses threads is made with 7, 2 and 1.
    On the best target, every call is made in checking mode too."""
    return shared_device(request.param)


@pytest.fixture
def devices(shared_device):
    """Each of those, with the best last, for a test that computes its reference only once."""
    return [shared_device(simd) for simd in simd_targets()]


@pytest.fixture
def planner(shared_device):
    """One process, for tests that reach no kernel."""
    return shared_device(None)


@pytest.fixture
def new_device():
    """Starts a process with the given settings."""
    started = []

    def start(**settings):
        started.append(Device(Runner(**settings)))
        return started[-1]

    yield start
    for made in started:
        made.close()


@pytest.fixture(scope="session")
def sdk(tmp_path_factory):
    """A moved copy of the SDK, under a path with a space."""
    built = Path(os.environ.get("FOOTHILL_TEST_SDK", ROOT / "build" / "sdk"))
    folder = tmp_path_factory.mktemp("moved sdk")
    compiled = shutil.ignore_patterns("__pycache__")
    moved = shutil.copytree(built, folder / "sdk", symlinks=True, ignore=compiled)
    return Sdk(moved, folder / "cache")
