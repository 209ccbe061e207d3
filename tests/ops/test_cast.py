import numpy as np
import pytest
import torch

from support.calls import cast
from support.cast_reference import NARROW_FLOATS, PARTS, magnitudes, reference_cast
from support.runner import INVALID, TILING_ERROR
from support.tensors import (
    DTYPES,
    FOUR_BIT,
    TORCH_DTYPES,
    array,
    array_type,
    assert_identical,
    broadcast,
    codes,
    empty,
    every_value,
    random_shape,
    tensor,
)

TARGETS = list(DTYPES)
SOURCES = [dtype for dtype in DTYPES if dtype != "INT4"]


def with_neighbours(values):
    raw = codes(values)
    return np.concatenate([raw - 1, raw, raw + 1]).view(values.dtype)


def hard_values(dtype, rng):
    """Every value of a narrow type. For a wide one: ties of every target, limits, and noise."""
    if array_type(dtype).itemsize <= 2:
        return every_value(dtype)
    if dtype in PARTS:
        parts = hard_values(PARTS[dtype], rng)
        zeros = np.zeros_like(parts[:500])
        pairs = [
            np.concatenate([parts, zeros, zeros]),
            np.concatenate([rng.permutation(parts), parts[:500], -zeros]),
        ]
        return np.stack(pairs, axis=1).view(array_type(dtype)).ravel()

    ties = []
    for target in NARROW_FLOATS:
        table = magnitudes(target)
        middles = (table[1:] + table[:-1]) / 2
        ties += [middles[:20], middles[-20:], rng.permutation(middles)[:1500]]
    powers = np.longdouble(2) ** np.arange(66)
    ties += [
        powers * (1 + odd * np.longdouble(2) ** -bits) for bits in (8, 11, 24, 53) for odd in (1, 3)
    ]
    exact = np.concatenate([*ties, powers, powers - 1, np.arange(0, 300, 0.5), [np.inf, np.nan]])
    special = with_neighbours(array(np.concatenate([exact, -exact]), dtype))
    noise = np.frombuffer(rng.bytes(4000 * special.itemsize), special.dtype)
    return np.concatenate([special, noise])


def even(values):
    return values if values.size % 2 == 0 else np.append(values, values[:1])


def test_the_lists_are_complete():
    assert (len(SOURCES), len(TARGETS)) == (21, 22)


@pytest.mark.parametrize("source", SOURCES)
def test_every_pair(device, source):
    values = even(hard_values(source, np.random.default_rng(1)))
    for target in TARGETS:
        print("to", target)
        assert_identical(
            cast(device, values, source, target), reference_cast(values, source, target)
        )


@pytest.mark.filterwarnings("ignore:Casting complex", "ignore:ComplexHalf")
@pytest.mark.parametrize("source", TORCH_DTYPES)
def test_values_in_range_agree_with_pytorch(device, source):
    rng = np.random.default_rng(2)
    signed = torch.from_numpy(rng.uniform(-120, 120, 999).astype(np.float32))
    for target, torch_target in TORCH_DTYPES.items():
        unsigned = source.startswith("U") or target.startswith("U")
        given = (signed.abs() if unsigned else signed).to(TORCH_DTYPES[source])
        values = given.view(torch.uint8).numpy().view(array_type(source))
        expected = given.to(torch_target).view(torch.uint8).numpy().view(array_type(target))
        assert_identical(cast(device, values, source, target), expected)


def test_integers_beside_powers_of_two_round_to_bfloat16(device):
    """Each size has vectors to itself, as a large neighbour changes the way that is taken."""
    sizes = (2 ** np.arange(9, 31)[:, None] + np.arange(-256, 256)).ravel()
    x = array(np.r_[sizes, -sizes], "INT32")
    assert_identical(cast(device, x, "INT32", "BF16"), reference_cast(x, "INT32", "BF16"))


def test_any_byte_but_zero_is_true(device):
    flags = np.arange(256, dtype=np.uint8)
    for target in ("FLOAT", "BF16", "INT8", "UINT8", "INT64", "HIFLOAT8"):
        assert_identical(
            cast(device, flags.view(np.bool_), "BOOL", target),
            array(np.float32(flags != 0), target),
        )


@pytest.mark.parametrize("seed", range(150))
def test_random_views(device, seed):
    rng = np.random.default_rng(seed)
    source, target = SOURCES[seed % len(SOURCES)], str(rng.choice(TARGETS))
    dims = random_shape(rng, 100_000)
    if target in FOUR_BIT:
        dims = (*dims[:-1], 2 * dims[-1]) if dims else (2,)
    values = np.asarray(rng.choice(hard_values(source, rng), dims or 1)).reshape(dims)
    layouts = None if target == "INT4" else rng
    x = tensor(values, source, layouts)
    x = broadcast(rng, x) if layouts else x
    assert_identical(
        cast(device, x, source, target, layouts), reference_cast(x.read(), source, target)
    )


@pytest.mark.parametrize("target", FOUR_BIT)
def test_four_bit_views_may_start_in_the_middle_of_a_byte(device, target):
    values = np.resize(every_value("FLOAT4_E2M1"), 100_002)
    x = tensor(values, "FLOAT4_E2M1").but(dims=(100_000,), offset=1)
    out = empty(values.shape, target).but(dims=(100_000,), offset=1)
    device.call("Cast", x, target, out)
    assert_identical(out.read(), reference_cast(values[1:-1], "FLOAT4_E2M1", target))


@pytest.mark.parametrize("rank", range(9))
def test_every_rank(device, rank):
    x = array(np.random.default_rng(rank).normal(size=(2,) * rank), "FLOAT")
    assert_identical(cast(device, x, "FLOAT", "FLOAT16"), x.astype(np.float16))


@pytest.mark.parametrize("target", ["DOUBLE", "INT4"])
@pytest.mark.parametrize("dims", [(0,), (0, 3)])
def test_empty_tensors_succeed(planner, dims, target):
    assert cast(planner, np.zeros(dims), "FLOAT", target).shape == dims


def test_refusals(planner):
    x = tensor(np.ones((2, 4)))
    planner.refuses(INVALID, ["out", "[4, 2]", "[2, 4]"], "Cast", x, "INT8", empty((4, 2), "INT8"))
    planner.refuses(
        INVALID, ["out", "NC", "ND"], "Cast", x, "INT8", empty((2, 4), "INT8", format="NC")
    )
    planner.refuses(INVALID, ["dtype is UINT8", "INT8"], "Cast", x, "UINT8", empty((2, 4), "INT8"))
    planner.refuses(INVALID, ["dtype is 999"], "Cast", x, 999, empty((2, 4), "INT8"))
    planner.refuses(INVALID, ["dtype is STRING"], "Cast", x, 13, empty((2, 4), "INT8"))
    planner.refuses(
        INVALID, ["out", "contiguous"], "Cast", x, "INT4", empty((2, 4), "INT4", strides=(6, 1))
    )
    planner.refuses(TILING_ERROR, ["[]", "even"], "Cast", tensor(1), "INT4", empty((), "INT4"))


@pytest.mark.sweep
@pytest.mark.parametrize("target", [*NARROW_FLOATS, "INT32"])
def test_every_float32(new_device, target):
    device = new_device()
    for first in range(0, 2**32, 2**24):
        values = np.arange(first, first + 2**24, dtype=np.uint32).view(np.float32)
        assert_identical(
            cast(device, values, "FLOAT", target), reference_cast(values, "FLOAT", target)
        )
