import numpy as np
import pytest
import torch

from support.calls import MEAN, NONE, SUM, nll_loss, sample_call
from support.runner import INVALID
from support.tensors import FLOATS, TORCH_DTYPES, broadcast, empty, from_torch, tensor, to_torch


def reference(x, target, weight, reduction, ignore):
    weight = None if weight is None else to_torch(weight, torch.float64)
    arguments = (to_torch(x, torch.float64), torch.from_numpy(target.astype(np.int64)), weight)
    loss, _ = torch.ops.aten.nll_loss_forward(*arguments, reduction, ignore)
    _, total_weight = torch.ops.aten.nll_loss_forward(*arguments, SUM, ignore)
    return (torch.zeros(()) if reduction == MEAN and total_weight == 0 else loss), total_weight


def assert_rounded_once(actual, exact, dtype):
    """Within half a unit in the last place. The 1e-9 covers both sides' sums of doubles."""
    info = torch.finfo(TORCH_DTYPES[dtype])
    exact = float(exact)
    if abs(exact) > info.max:
        assert float(actual) == float(from_torch(torch.tensor(exact), dtype))
    else:
        unit = 2.0 ** np.floor(np.log2(max(abs(exact), info.tiny))) * info.eps
        assert abs(float(actual) - exact) <= unit / 2 + 1e-9


@pytest.mark.parametrize("seed", range(90))
def test_random_views(device, seed):
    rng = np.random.default_rng(seed)
    dtype, reduction = FLOATS[seed % 3], seed // 3 % 3
    batch = [(), (1,), (7,), (256,), (257,), (3000,), (20_000,), (140_000,)][rng.integers(8)]
    classes = int(rng.choice([1, 2, 5] if np.prod(batch) > 3000 else [1, 3, 21, 100]))
    ignore = int(rng.choice([-100, 0, classes - 1, classes + 7]))
    labels = np.where(rng.random(batch) < 0.2, ignore, rng.integers(classes, size=batch))
    target = tensor(labels, str(rng.choice(["INT32", "INT64"])), rng)
    x = broadcast(rng, tensor(rng.normal(-2, 2, (*batch, classes)), dtype, rng))
    weight = tensor(rng.uniform(0.1, 2, classes), dtype, rng) if rng.random() < 0.6 else None

    loss, total = nll_loss(device, x, target, reduction, weight, ignore, rng=rng)

    expected, expected_total = reference(
        x.read(), labels, weight and weight.read(), reduction, ignore
    )
    assert_rounded_once(total, expected_total, dtype)
    if reduction == NONE:
        np.testing.assert_array_equal(np.float32(loss), np.float32(from_torch(expected, dtype)))
    else:
        assert_rounded_once(loss, expected, dtype)


def test_an_ignored_row_has_no_effect_whatever_it_holds(device):
    x = [[np.nan, np.inf], [-1, -2]]
    assert nll_loss(device, x, [0, 1], SUM, weight=[np.nan, 3], ignore=0) == (6, 3)


def test_ignore_index_is_compared_in_64_bits(device):
    target = tensor([0, 1], "INT32")
    assert nll_loss(device, [[-1, -2], [-3, -4]], target, SUM, ignore=2**32) == (5, 2)


@pytest.mark.parametrize("out_dims", [(), (1,), (1, 1)])
@pytest.mark.parametrize("total_dims", [(), (1,)])
def test_single_results_may_have_either_rank(planner, out_dims, total_dims):
    out, total = empty(out_dims, "FLOAT"), empty(total_dims, "FLOAT")
    planner.call("NLLLoss", tensor([3, 4]), tensor(1, "INT64"), None, NONE, -100, out, total)
    assert (out.read().item(), total.read().item()) == (-4, 1)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"reduction": 3}, ["reduction is 3"]),
        ({"reduction": -1}, ["reduction is -1"]),
        ({"reduction": 2**32}, ["reduction is 4294967296"]),
        ({"self": empty((), "FLOAT")}, ["self", "[]"]),
        ({"self": empty((4, 6, 1), "FLOAT")}, ["self", "[4, 6, 1]"]),
        ({"self": empty((6,), "FLOAT")}, ["target", "[4]", "must be []"]),
        ({"target": empty((5,), "INT64")}, ["target", "[5]", "[4]"]),
        ({"target": empty((4, 1), "INT64")}, ["target", "[4, 1]"]),
        ({"weight": empty((5,), "FLOAT")}, ["weight", "[5]", "[6]"]),
        ({"weight": empty((1, 6), "FLOAT")}, ["weight", "[1, 6]"]),
        ({"weight": empty((6,), "FLOAT16")}, ["weight", "FLOAT16"]),
        ({"out": empty((1,), "FLOAT")}, ["out", "[1]", "[4]"]),
        ({"out": empty((4,), "BF16")}, ["out", "BF16"]),
        ({"reduction": MEAN}, ["out", "[4]", "one element"]),
        ({"totalWeightOut": empty((2,), "FLOAT")}, ["totalWeightOut", "[2]"]),
        ({"totalWeightOut": empty((1,), "BF16")}, ["totalWeightOut", "BF16"]),
    ],
)
def test_refusals(planner, change, words):
    planner.refuses(INVALID, words, "NLLLoss", *(sample_call("NLLLoss") | change).values())
