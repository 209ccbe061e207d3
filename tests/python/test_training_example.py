import re

import pytest
import torch

from support.python_process import run_python
from support.runner import ROOT

EXAMPLE = [ROOT / "examples" / "train_segmentation.py", "--steps", 30]
# Three dense ones and their gradients, which only a processor without AVX-512 serves.
CONVOLUTIONS = 6 if torch.backends.cpu.get_cpu_capability() == "AVX2" else 0


def losses_and_calls(*command):
    printed = run_python(*command, GLOO_SOCKET_IFNAME="lo").stdout
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", printed)]
    return losses, int(re.search(r"served (\d+)", printed)[1])


@pytest.fixture(scope="module")
def pytorchs_curve():
    losses, calls = losses_and_calls(*EXAMPLE, "--without-foothill")
    assert (len(losses), calls) == (7, 0)
    assert losses[-1] < losses[0] / 3
    return pytest.approx(losses, rel=1e-3)


def test_the_loss_falls_as_it_does_without_foothill(pytorchs_curve):
    # Of a step's eight other calls, the two shrinks have a size that is left to PyTorch.
    assert losses_and_calls(*EXAMPLE) == (pytorchs_curve, 30 * (6 + CONVOLUTIONS))


def test_two_processes_follow_the_same_curve(pytorchs_curve):
    torchrun = ["-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    assert losses_and_calls(*torchrun, "--nproc-per-node", 2, *EXAMPLE) == (
        pytorchs_curve,
        30 * (8 + CONVOLUTIONS),
    )
