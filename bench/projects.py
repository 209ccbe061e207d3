"""The HardShrinkGrad project in examples/, on simulated cores, beside the built-in operator."""

import ctypes
import functools
import subprocess
from pathlib import Path

import contests
from api import Foothill

ROOT = Path(__file__).resolve().parent.parent


@functools.cache
def library() -> ctypes.CDLL:
    output = ROOT / "build/bench/projects"
    project = ROOT / "examples/operators/hard_shrink_grad"
    command = [str(ROOT / "build/sdk/bin/foothill"), "build-op", str(project)]
    subprocess.run([*command, "--output", str(output)], check=True, stdout=subprocess.DEVNULL)
    return ctypes.CDLL(str(next(output.rglob("libcust_opapi.so"))))


def hard_shrink_grad(count: int, api: Foothill) -> contests.Contest:
    grad, x = (contests.random_tensor(api, (count,), "f32") for _ in range(2))
    out = api.zeros(x.shape, x.dtype)
    call = ("aclnnHardShrinkGrad", grad, x, contests.LAMBDA, out)
    project = api.custom_operator(library(), *call)
    return contests.exact_contest(api.operator(*call), project, out, grad, x, peer_name="project")


def ten_times_the_size(count: int, api: Foothill) -> contests.Contest:
    small, large = (hard_shrink_grad(size, api).peers["project"] for size in (count, 10 * count))
    return contests.Contest(small, {"ten times the elements": large})
