import os
import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.runner import ROOT, Device, Runner  # noqa: E402
from support.sdk import Sdk  # noqa: E402

THREAD_COUNTS = (1, 2, 7)


def simd_targets():
    """Those that the runner's build and processor both have."""
    runner = Runner()
    runner.close()
    ladder = ["scalar", "neon"] if runner.simd == "neon" else ["scalar", "avx2", "avx512"]
    return ladder[: ladder.index(runner.simd) + 1]


def pytest_generate_tests(metafunc):
    if "device" in metafunc.fixturenames:
        if not hasattr(metafunc.config, "simd_targets"):
            metafunc.config.simd_targets = simd_targets()
        metafunc.parametrize("device", metafunc.config.simd_targets, indirect=True, scope="session")


@pytest.fixture(scope="session")
def device(request):
    """Once for each SIMD target. Every call is made with 1, 2 and 7 threads, and for the best
    target in checking mode too."""
    is_best = request.param == request.config.simd_targets[-1]
    made = Device(
        *(Runner(simd=request.param, threads=count) for count in THREAD_COUNTS),
        checker=Runner(simd=request.param, threads=1, check="all") if is_best else None,
    )
    assert {runner.simd for runner in made.runners} == {request.param}
    yield made
    made.close()


@pytest.fixture(scope="session")
def planner():
    """One process, for tests that reach no kernel."""
    made = Device(Runner())
    yield made
    made.close()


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
