import numpy as np
import pytest

from support.cast_reference import reference_cast
from support.runner import INVALID
from support.tensors import DTYPES, assert_identical, empty, random_shape, tensor


@pytest.mark.parametrize("seed", range(66))
def test_random_views(device, seed):
    rng = np.random.default_rng(seed)
    target = list(DTYPES)[seed % len(DTYPES)]
    source = target if seed % 2 else str(rng.choice([name for name in DTYPES if name != "INT4"]))
    dims = random_shape(rng, 20_000)
    narrow = [dim if rng.random() < 0.8 else 1 for dim in dims][rng.integers(2) :]
    values = reference_cast(np.float32(rng.uniform(0, 6, narrow)), "FLOAT", source)
    out = empty(dims, target, rng)

    device.call("InplaceCopy", out, tensor(values, source, rng))

    expected = values if source == target else reference_cast(values, source, target)
    assert_identical(out.read(), np.broadcast_to(expected, dims))


def test_a_shifted_copy_reads_before_it_writes(device):
    whole = tensor(np.arange(500))
    device.call("InplaceCopy", whole.but(dims=(499,), offset=1), whole.but(dims=(499,)))
    assert whole.read().tolist() == [0, *range(499)]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (empty((3,), "FLOAT"), ["src has shape [3]", "broadcast to [3, 2]", "selfRef"]),
        (empty((1, 3, 2), "FLOAT"), ["src has shape [1, 3, 2]"]),
        (empty((3, 2), "INT4"), ["src has dtype INT4", "FLOAT"]),
    ],
)
def test_refusals(planner, source, words):
    planner.refuses(INVALID, words, "InplaceCopy", empty((3, 2), "FLOAT"), source)
