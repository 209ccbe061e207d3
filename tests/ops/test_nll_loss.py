import numpy as np
import pytest
import torch

from support.bounds import DOUBLE_UNIT
from support.calls import MEAN, NONE, SUM, nll_loss, nll_loss_backward
from support.runner import INVALID
from support.samples import sample_call
from support.tensors import FLOATS, TORCH_DTYPES, broadcast, empty, from_torch, tensor, to_torch


def reference(x, target, weight, reduction, ignore):
    weight = None if weight is None else to_torch(weight, torch.float64)
    arguments = (to_torch(x, torch.float64), torch.from_numpy(target.astype(np.int64)), weight)
    forward = torch.ops.aten.nll_loss2d_forward if x.ndim == 4 else torch.ops.aten.nll_loss_forward
    loss, _ = forward(*arguments, reduction, ignore)
    _, total_weight = forward(*arguments, SUM, ignore)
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


ROWS = [(), (1,), (7,), (256,), (257,), (3000,), (20_000,), (140_000,)]
PIXELS = [(1, 1, 1), (3, 5, 1), (2, 7, 9), (1, 16, 16), (5, 1, 130), (2, 70, 101), (3, 200, 230)]


def random_case(seed):
    """The first 90 seeds are rows, and the rest images."""
    rng = np.random.default_rng(seed)
    dtype, reduction = FLOATS[seed % 3], seed // 3 % 3
    batches = ROWS if seed < 90 else PIXELS
    batch = batches[rng.integers(len(batches))]
    classes = int(rng.choice([1, 2, 5] if np.prod(batch) > 3000 else [1, 3, 21, 100]))
    classes = 4100 if seed % 7 == 0 and np.prod(batch) < 200 else classes
    ignore = int(rng.choice([-100, 0, classes - 1, classes + 7]))
    labels = np.where(rng.random(batch) < 0.2, ignore, rng.integers(classes, size=batch))
    target = tensor(labels, str(rng.choice(["INT32", "INT64"])), rng)
    x = broadcast(rng, tensor(rng.normal(-2, 2, (*batch[:1], classes, *batch[1:])), dtype, rng))
    weight = tensor(rng.uniform(0.1, 2, classes), dtype, rng) if rng.random() < 0.6 else None
    return rng, x, target, weight, reduction, ignore


@pytest.mark.parametrize("seed", range(135))
def test_random_views(device, seed):
    rng, x, target, weight, reduction, ignore = random_case(seed)
    dtype, labels = x.dtype, target.read()

    loss, total = nll_loss(device, x, target, reduction, weight, ignore, rng=rng)

    expected, expected_total = reference(
        x.read(), labels, weight and weight.read(), reduction, ignore
    )
    assert_rounded_once(total, expected_total, dtype)
    if reduction == NONE:
        np.testing.assert_array_equal(np.float32(loss), np.float32(from_torch(expected, dtype)))
    else:
        assert_rounded_once(loss, expected, dtype)


@pytest.mark.parametrize("seed", range(45, 135))
def test_gradients_of_random_views(device, seed):
    rng, x, target, weight, reduction, ignore = random_case(seed)
    grad = broadcast(
        rng, tensor(rng.normal(size=target.dims if reduction == NONE else ()), x.dtype, rng)
    )
    total = tensor(rng.uniform(0.5, 9), x.dtype, rng)

    actual = nll_loss_backward(
        device, grad, x, target, weight, reduction, ignore, total, rng if seed % 4 else None
    )

    aten = torch.ops.aten
    backward = aten.nll_loss2d_backward if len(x.dims) == 4 else aten.nll_loss_backward
    grad, scores, weight, total = (
        each and to_torch(each.read(), torch.float64) for each in (grad, x, weight, total)
    )
    labels = torch.from_numpy(target.read().astype(np.int64))
    expected = backward(grad, scores, labels, weight, reduction, ignore, total).numpy()
    # A product and a quotient in float32, and the rounding to the type.
    info = torch.finfo(TORCH_DTYPES[x.dtype])
    bound = np.maximum(np.abs(expected), info.tiny) * (2 * 2.0**-24 + info.eps / 2)
    assert np.all(np.abs(np.float64(actual) - expected) <= np.where(expected != 0, bound, 0))


@pytest.mark.parametrize("reduction", [NONE, MEAN, SUM])
@pytest.mark.parametrize("dims", [(5, 3), (2, 3, 2, 4)])
@pytest.mark.parametrize("weights", [[1, 2, 0.5], [0, 0, 0]])
def test_the_gradient_is_the_adjoint_of_the_loss(new_device, dims, reduction, weights):
    """Also where a target is clamped, and where the mean has no weight."""
    device, rng = new_device(), np.random.default_rng(0)
    x, weight = tensor(rng.integers(-9, 9, dims)), tensor(weights)
    target = tensor(np.resize([2, -100, 7, 0, -1, 1], (dims[0], *dims[2:])), "INT64")
    loss, total = nll_loss(device, x, target, reduction, weight, warns=True)
    grad = rng.integers(1, 5, loss.shape)
    gradient = nll_loss_backward(
        device, tensor(grad), x, target, weight, reduction, -100, tensor(total)
    )
    assert np.sum(np.float64(gradient) * x.read()) == pytest.approx(np.sum(grad * loss), abs=1e-5)


@pytest.mark.parametrize("name", ["NLLLoss2d", "NLLLoss2dBackward"])
def test_a_bad_pixel_is_named_by_its_place(new_device, name):
    target = tensor([[[0, 6], [-5, 1]]], "INT64", strides=(4, 1, 2))
    printed = new_device().call(
        name, *(sample_call(name) | {"target": target}).values(), warns=True
    )
    assert f"aclnn{name}: target[0, 0, 1] is 6, but must be from 0 to 5" in printed


@pytest.mark.parametrize("dims", [(0, 3), (2, 0), (2, 3, 0, 4), (2, 0, 1, 4)])
def test_empty_scores(planner, dims):
    x, target = empty(dims, "FLOAT"), tensor(np.zeros((dims[0], *dims[2:])), "INT64")
    loss, total = nll_loss(planner, x, target, NONE)
    assert not loss.any()
    assert total == 0
    assert np.isnan(nll_loss(planner, x, target, MEAN)[0])
    one = tensor(1)
    assert nll_loss_backward(planner, one, x, target, None, MEAN, -100, one).shape == dims


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("NLLLoss2d", {"self": empty((4, 6), "FLOAT")}, ["self", "[N, C, H, W]"]),
        ("NLLLoss2d", {"target": empty((1, 4), "INT64")}, ["target", "[1, 2, 2]"]),
        ("NLLLoss2d", {"weight": empty((2,), "FLOAT")}, ["weight", "[6]"]),
        ("NLLLoss2d", {"out": empty((4,), "FLOAT")}, ["out", "[1, 2, 2]"]),
        ("NLLLossBackward", {"self": empty((1, 6, 2, 2), "FLOAT")}, ["self", "[N, C]"]),
        ("NLLLossBackward", {"gradOutput": empty((), "FLOAT")}, ["gradOutput", "[4]"]),
        ("NLLLossBackward", {"reduction": SUM}, ["gradOutput", "one element"]),
        ("NLLLossBackward", {"reduction": 3}, ["reduction is 3"]),
        ("NLLLossBackward", {"totalWeight": empty((2,), "FLOAT")}, ["totalWeight", "[2]"]),
        ("NLLLossBackward", {"gradInput": empty((6, 4), "FLOAT")}, ["gradInput", "[4, 6]"]),
        ("NLLLossBackward", {"gradInput": empty((4, 6), "BF16")}, ["gradInput", "BF16"]),
        ("NLLLoss2dBackward", {"gradOutput": empty((1, 2, 2), "BF16")}, ["gradOutput", "BF16"]),
        ("NLLLoss2dBackward", {"self": empty((4, 6), "FLOAT")}, ["self", "[N, C, H, W]"]),
    ],
)
def test_refusals_of_partners(planner, name, change, words):
    planner.refuses(INVALID, words, name, *(sample_call(name) | change).values())


@pytest.mark.parametrize("reduction", [NONE, MEAN, SUM])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("dims", [(2, 5, 7, 9), (3, 4, 100, 90), (300, 5), (3, 1100)])
def test_doubles_are_computed_in_double(planner, dims, weighted, reduction):
    rng, aten = np.random.default_rng(0), torch.ops.aten
    x, weight = -rng.random(dims), rng.uniform(0.1, 2, dims[1]) if weighted else None
    labels = rng.integers(dims[1], size=(dims[0], *dims[2:]))
    grad, ignore = rng.normal(size=labels.shape if reduction == NONE else ()), 2
    target = tensor(labels, "INT32" if weighted else "INT64", rng)
    scores, weights = tensor(x, "DOUBLE", rng), tensor(weight, "DOUBLE", rng) if weighted else None
    if len(dims) == 4:
        found = nll_loss(planner, scores, target, reduction, weights, ignore, rng=rng)
        for ours, expected in zip(found, reference(x, labels, weight, reduction, 2), strict=True):
            np.testing.assert_allclose(ours, expected, rtol=2 * labels.size * DOUBLE_UNIT)

    gradient, total = tensor(grad, "DOUBLE"), tensor(3, "DOUBLE")
    actual = nll_loss_backward(
        planner, gradient, scores, target, weights, reduction, ignore, total, rng
    )
    backward = aten.nll_loss2d_backward if len(dims) == 4 else aten.nll_loss_backward
    given = [each if each is None else torch.tensor(each) for each in (grad, x, labels, weight)]
    expected = backward(*given, reduction, ignore, torch.tensor(3.0).double())
    np.testing.assert_allclose(actual, expected, rtol=4 * DOUBLE_UNIT)


@pytest.mark.parametrize("dtype", [*FLOATS, "DOUBLE"])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_gradient_takes_bytes_as_targets(device, dtype, weighted):
    labels, weight = [200, 0, 255, 7], np.arange(201) % 8 + 1 if weighted else np.ones(201)
    grad, x, total = tensor([1, 2, 3, 4], dtype), empty((4, 201), dtype), tensor(1, dtype)
    weights = tensor(weight, dtype) if weighted else None
    actual = nll_loss_backward(device, grad, x, tensor(labels, "UINT8"), weights, NONE, 255, total)
    expected = np.zeros((4, 201))
    expected[[0, 1, 3], [200, 0, 7]] = -weight[[200, 0, 7]] * [1, 2, 4]
    np.testing.assert_array_equal(np.float64(actual), expected)


# Products of two of these, or sums of a thousand large ones, are outside the type's range.
EXTREMES = [
    *[(dtype, 2.0**power) for dtype in ("FLOAT", "BF16") for power in (120, -120)],
    *[("FLOAT16", 2.0**power) for power in (14, -14)],
    *[("DOUBLE", 2.0**power) for power in (1020, -1020)],
]


@pytest.mark.parametrize(("dtype", "size"), EXTREMES)
def test_the_mean_of_huge_or_tiny_losses(device, dtype, size):
    x = np.resize([-size, -3 * size], (1, 1, 40, 50))
    loss, _ = nll_loss(device, x, np.zeros((1, 40, 50)), MEAN, [size], dtype=dtype)
    assert float(loss) == 2 * size


@pytest.mark.parametrize(("dtype", "size"), EXTREMES)
def test_the_gradient_of_a_mean_with_huge_or_tiny_weights(device, dtype, size):
    grad, weight, total = (tensor(each, dtype) for each in (size, [size, 3 * size], 2 * size))
    x, target = empty((2, 2), dtype), tensor([0, 1], "INT64")
    actual = nll_loss_backward(device, grad, x, target, weight, MEAN, -100, total)
    np.testing.assert_array_equal(np.float64(actual), np.diag([-0.5 * size, -1.5 * size]))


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
