import numpy as np
import pytest
import torch

from support.bounds import DOUBLE_UNIT, UNIT, assert_within, exact
from support.runner import INVALID
from support.samples import Out, assert_refused, result_of, sample_call
from support.tensors import (
    FLOATS,
    assert_identical,
    broadcast,
    empty,
    random_shape,
    tensor,
)

FORWARD = {"Softmax": torch.softmax, "LogSoftmax": torch.log_softmax}
BACKWARD = {
    "Softmax": torch.ops.aten._softmax_backward_data,
    "LogSoftmax": torch.ops.aten._log_softmax_backward_data,
}
both = pytest.mark.parametrize("name", FORWARD)


def summing_units(x, dim):
    """A sum is partial sums of 128 terms, which are then added up, as are the lanes."""
    length = x.shape[dim] if x.ndim else 1
    return min(length, 128) + length / 128 + 5


def check_forward(device, name, x, dim, out):
    """The distance from the maximum is rounded, and its exponential is within 3 units more."""
    values = exact(x)
    device.call(name, x, dim, out)
    distance = values.amax(dim, keepdim=True) - values
    chances = torch.softmax(values, dim)
    of_sum = ((distance + 3) * chances).sum(dim, keepdim=True) + summing_units(values, dim)
    expected = FORWARD[name](values, dim)
    if name == "Softmax":
        assert_within(out, expected, (distance + 5 + of_sum) * UNIT * expected)
    else:
        logarithm = -expected - distance  # It is within 8 units.
        assert_within(out, expected, (distance + of_sum + 8 * logarithm) * UNIT)


def check_backward(device, name, grad, y, dim, out):
    g, values = exact(grad), exact(y)
    device.call(f"{name}Backward", grad, y, dim, out)
    terms, factor = (g * values, values) if name == "Softmax" else (g, values.exp())
    of_sum = (summing_units(g, dim) + 5) * terms.abs().sum(dim, keepdim=True)
    error = (of_sum * factor.abs() + 2 * terms.abs()) * UNIT
    assert_within(out, BACKWARD[name](g, values, dim, torch.float64), error)


def check_both_ways(device, name, rng, dims, dim, dtypes, strided):
    layout = rng if strided else None
    x = tensor(rng.normal(size=dims) * rng.choice([1, 5, 30]), dtypes[0], layout)
    y = empty(dims, dtypes[1], layout)
    check_forward(device, name, broadcast(rng, x) if strided else x, dim, y)
    grad = tensor(rng.normal(size=dims), dtypes[0], layout)
    grad = broadcast(rng, grad) if strided else grad
    check_backward(device, name, grad, y, dim, empty(dims, dtypes[2], layout))


@both
@pytest.mark.parametrize("seed", range(48))
def test_random_views(device, name, seed):
    rng = np.random.default_rng(seed)
    dims = random_shape(rng, 60_000)
    rank = max(1, len(dims))
    dtypes = [str(each) for each in rng.choice(FLOATS, 3)] if seed % 4 else [FLOATS[seed % 3]] * 3
    check_both_ways(device, name, rng, dims, int(rng.integers(-rank, rank)), dtypes, seed % 3 > 0)


@both
@pytest.mark.parametrize("dtype", ["FLOAT", "BF16"])
@pytest.mark.parametrize(
    ("dims", "dim"),
    [
        pytest.param((300, 15), 1, id="short rows, transposed"),
        pytest.param((190, 17), 1, id="rows with a last vector that overlaps"),
        pytest.param((3, 32000), 1, id="rows longer than a tile"),
        pytest.param((2, 170_003), 1, id="rows in segments"),
        pytest.param((2, 21, 30, 33), 1, id="channels"),
        pytest.param((4100, 70), 0, id="columns in segments"),
        pytest.param((50, 60, 3), 1, id="too few columns to fill a vector"),
    ],
)
def test_shapes_that_take_their_own_path(device, name, dims, dim, dtype):
    check_both_ways(device, name, np.random.default_rng(0), dims, dim, [dtype] * 3, False)


@both
@pytest.mark.parametrize(("length", "dim"), [(5, 1), (67, 1), (67, 0), (200_000, 1)])
def test_infinities_and_nan_are_pytorchs(device, name, length, dim):
    rows = np.zeros((9, length), np.float32)
    rows[0, 1:] = rows[1, :-1] = rows[2] = -np.inf
    rows[3, 0] = rows[4, -1] = np.nan
    rows[5, 2] = np.inf
    rows[6, :2] = 3e38, -3e38
    rows[7] = -np.inf
    rows[7, 3] = np.nan
    rows[8, : length // 2] = -np.inf
    x = np.ascontiguousarray(rows if dim == 1 else rows.T)
    out = empty(x.shape, "FLOAT")
    device.call(name, tensor(x), dim, out)
    expected = FORWARD[name](torch.from_numpy(x).double(), dim).float()
    np.testing.assert_allclose(out.read(), expected, rtol=8 * UNIT, atol=0)


@both
@pytest.mark.parametrize(("dims", "dim"), [((7, 67), 1), ((9, 70), 0), ((1, 170_003), 1)])
def test_in_place(device, name, dims, dim):
    x, grad = (tensor(np.random.default_rng(seed).normal(size=dims)) for seed in (0, 1))
    y, gradient = empty(dims, "FLOAT"), empty(dims, "FLOAT")
    device.call(name, x, dim, y)
    device.call(f"{name}Backward", grad, y, dim, gradient)
    device.call(name, x, dim, x)
    assert_identical(x.read(), y.read())
    device.call(f"{name}Backward", grad, x, dim, x)
    device.call(f"{name}Backward", grad, y, dim, grad)
    assert_identical(x.read(), gradient.read())
    assert_identical(grad.read(), gradient.read())


@both
def test_the_gradient_is_the_adjoint_of_the_forwards_derivative(planner, name):
    rng = np.random.default_rng(0)
    x, direction, grad = rng.normal(size=(3, 4, 6))
    step = 2.0**-7

    def forward(values):
        out = empty(values.shape, "FLOAT")
        planner.call(name, tensor(values), 1, out)
        return np.float64(out.read())

    gradient = empty(x.shape, "FLOAT")
    planner.call(f"{name}Backward", tensor(grad), tensor(forward(x)), 1, gradient)
    change = (forward(x + step * direction) - forward(x - step * direction)) / (2 * step)
    # The central difference is off by about the step's square, and by a unit over the step.
    assert np.sum(gradient.read() * direction) == pytest.approx(np.sum(grad * change), abs=5e-4)


@both
@pytest.mark.parametrize("dims", [(0, 3), (3, 0)])
def test_empty_tensors_succeed(planner, name, dims):
    x, out = empty(dims, "FLOAT"), empty(dims, "FLOAT")
    assert planner.call(name, x, 1, out) == ""
    assert planner.call(f"{name}Backward", x, x, 1, out) == ""


@both
@pytest.mark.parametrize(
    ("suffix", "change", "words"),
    [
        ("", {"dim": 2}, ["dim is 2", "from -2 to 1", "[4, 6]"]),
        ("", {"dim": -3}, ["dim is -3"]),
        ("", {"dim": 2**32}, ["dim is 4294967296"]),
        ("", {"out": empty((6, 4), "FLOAT")}, ["out", "[6, 4]", "[4, 6]"]),
        ("Backward", {"dim": 2}, ["dim is 2"]),
        ("Backward", {"output": empty((1, 6), "FLOAT")}, ["output", "[1, 6]"]),
        ("Backward", {"gradInput": empty((24,), "FLOAT")}, ["gradInput", "[24]"]),
    ],
)
def test_refusals(planner, name, suffix, change, words):
    planner.refuses(INVALID, words, name + suffix, *(sample_call(name + suffix) | change).values())


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("shape", [(1, 1), (300, 10), (3, 20_000), (0, 4)])
def test_cross_entropy_with_soft_labels(device, dtype, shape):
    rng = np.random.default_rng(shape[0])
    logits = tensor(rng.normal(size=shape) * 5, dtype, rng)
    labels = tensor(rng.random(shape) / shape[1], dtype, rng)
    loss, backprop = result_of(
        device,
        "SoftmaxCrossEntropyWithLogits",
        logits,
        labels,
        Out(shape[:1]),
        Out(shape),
        dtype=dtype,
        rng=rng,
    )
    x, wanted = exact(logits), exact(labels)
    units = x.amax(1, keepdim=True) - x + 4
    expected = torch.nn.functional.cross_entropy(x, wanted, reduction="none")
    assert_within(loss, expected, UNIT * (x.softmax(1) * units).sum(1) * wanted.sum(1))
    assert_within(
        backprop, x.softmax(1) - wanted, UNIT * (2 * units.amax(1, True) * x.softmax(1) + wanted)
    )


@both
@pytest.mark.parametrize(("dims", "dim"), [((), 0), ((300, 15), 1), ((3, 700, 5), 1)])
@pytest.mark.parametrize("input_dtype", ["DOUBLE", "FLOAT16"])
def test_doubles_are_computed_in_double(planner, name, dims, dim, input_dtype):
    rng = np.random.default_rng(0)
    x, grad = (tensor(rng.normal(size=dims), input_dtype, rng) for _ in range(2))
    y, gradient = empty(dims, "DOUBLE", rng), empty(dims, "DOUBLE", rng)
    planner.call(name, x, dim, y)
    planner.call(f"{name}Backward", grad, y, dim, gradient)
    # Each side has a sum of a line, and the exponential of a rounded distance below 10.
    error = 2 * ((dims[dim] if dims else 1) + 15) * DOUBLE_UNIT
    expected = FORWARD[name](exact(x), dim)
    assert (
        (exact(y) - expected).abs() <= error * expected.abs().clamp(min=name != "Softmax")
    ).all()
    expected = BACKWARD[name](exact(grad), exact(y), dim, torch.float64)
    size = exact(grad).abs().sum(dim, keepdim=True) * torch.softmax(exact(x), dim)
    assert ((exact(gradient) - expected).abs() <= error * (size + expected.abs())).all()


@both
def test_infinities_and_nan_among_doubles(planner, name):
    inf, nan = np.inf, np.nan
    x = np.array([[0, -inf], [-inf, -inf], [nan, 0], [0, nan], [inf, 0], [1e308, -1e308]])
    out = result_of(planner, name, x, 1, Out(x.shape), dtype="DOUBLE")
    np.testing.assert_array_equal(out.read(), FORWARD[name](torch.from_numpy(x), 1))


@both
@pytest.mark.parametrize(("dtype", "exponent"), [("FLOAT", 124), ("BF16", 124), ("DOUBLE", 1020)])
@pytest.mark.parametrize(("length", "dim"), [(8, 1), (67, 1), (67, 0), (170_003, 1)])
def test_a_gradient_whose_sum_overflows(device, name, dtype, exponent, length, dim):
    """The result is linear in the gradient, so a huge one has the result of a small one, scaled.

    The sum of the second line overflows for LogSoftmax, and its distance from the sum for Softmax.
    The third line is huge only at its end, and the others are not at all.
    """
    lines = 3 if length > 1000 else 20
    small = np.resize([15.0, 14, 15, 13], (lines, length))
    if name == "Softmax":
        small[:, 1] = -15
    small[2, :-3] = 0
    exponents = np.where(np.isin(np.arange(lines), [1, 2]), exponent, 0)[:, None]
    forward = FORWARD[name](torch.zeros(lines, length, dtype=torch.float64), 1).numpy()

    def turned(values):
        return np.ascontiguousarray(values if dim == 1 else values.T)

    grad, y = tensor(turned(np.ldexp(small, exponents)), dtype), tensor(turned(forward), dtype)
    device.call(f"{name}Backward", grad, y, dim, grad)

    g, values = torch.from_numpy(turned(small)), exact(y)
    terms, factor = (g * values, values) if name == "Softmax" else (g, values.exp())
    units = (length if dtype == "DOUBLE" else summing_units(g, dim)) + 5
    error = units * terms.abs().sum(dim, keepdim=True) * factor + 2 * terms.abs()
    scale = torch.from_numpy(turned(np.ldexp(1.0, exponents)))
    expected = BACKWARD[name](g, values, dim, torch.float64) * scale
    assert np.isfinite(np.float64(grad.read())).all()
    assert_within(grad, expected, error * (2 * DOUBLE_UNIT if dtype == "DOUBLE" else UNIT) * scale)


@both
def test_a_huge_line_leaves_its_neighbours_alone(device, name):
    grad, x = np.random.default_rng(0).normal(size=(2, 9, 33))
    y = FORWARD[name](torch.from_numpy(x), 1).numpy()
    alone = result_of(device, f"{name}Backward", grad, y, 1, Out(x.shape))
    grad[0] = 3e38
    mixed = result_of(device, f"{name}Backward", grad, y, 1, Out(x.shape))
    assert_identical(mixed.read()[1:], alone.read()[1:])


def cross_entropy(device, logits, labels, dtype):
    outputs = Out(logits.shape[:1]), Out(logits.shape)
    name = "SoftmaxCrossEntropyWithLogits"
    return (each.read() for each in result_of(device, name, logits, labels, *outputs, dtype=dtype))


def test_cross_entropy_of_doubles(planner):
    logits, labels = np.random.default_rng(0).random((2, 30, 10))
    loss, backprop = cross_entropy(planner, logits, labels, "DOUBLE")
    x, wanted = torch.from_numpy(logits), torch.from_numpy(labels)
    error = 2 * (10 + 5) * DOUBLE_UNIT  # Each side has sums of 10 terms, and a few more steps.
    expected = torch.nn.functional.cross_entropy(x, wanted, reduction="none")
    np.testing.assert_allclose(loss, expected, rtol=error)
    np.testing.assert_allclose(backprop, x.softmax(1) - wanted, rtol=0, atol=error)


@pytest.mark.parametrize(("dtype", "huge"), [("FLOAT", 2.0**127), ("DOUBLE", 2.0**1023)])
def test_cross_entropy_of_logits_whose_distance_overflows(device, dtype, huge):
    loss, backprop = cross_entropy(device, np.array([[huge, -huge]]), [[0.75, 0.25]], dtype)
    assert (loss.tolist(), backprop.tolist()) == ([huge / 2], [[0.25, -0.25]])


def test_cross_entropy_refuses_other_shapes(planner):
    name = "SoftmaxCrossEntropyWithLogits"
    assert_refused(planner, name, "logits has shape [4], but it must be [N, C]", logits=np.ones(4))
    assert_refused(planner, name, "loss has shape [4]", loss=Out((4,)))
