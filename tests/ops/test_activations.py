import math

import numpy as np
import pytest
import torch
from torch.nn import functional

from support.bounds import UNIT, assert_within, exact
from support.samples import Out, assert_refused, result_of
from support.tensors import FLOATS, broadcast, equal, every_value, random_shape, tensor


def gelu_by_tanh(x):
    """PyTorch's own 1 + tanh cancels for negative x, even in float64."""
    return x * torch.sigmoid(2 * math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))


def gelu_by_erf(x):
    return x * torch.special.erfc(-x / math.sqrt(2)) / 2


# The attributes, the reference, and the error in units of the result's last place. An exponential
# multiplies the rounding of its argument by that argument.
ACTIVATIONS = {
    "Sqrt": ((), torch.sqrt, lambda x: 1),
    "Rsqrt": ((), torch.rsqrt, lambda x: 3),
    "Reciprocal": ((), torch.reciprocal, lambda x: 1),
    "Erf": ((), torch.erf, lambda x: 8),
    "LogSigmoid": ((), functional.logsigmoid, lambda x: 10),
    "Celu": ((0.5,), lambda x: functional.celu(x, 0.5), lambda x: 10),
    "Log": ((), torch.log, lambda x: 8),
    "Exp": ((), torch.exp, lambda x: 3),
    "Sin": ((), torch.sin, lambda x: 6),
    "Cos": ((), torch.cos, lambda x: 6),
    "Tanh": ((), torch.tanh, lambda x: 8),
    "Sigmoid": ((), torch.sigmoid, lambda x: 6),
    "Silu": ((), functional.silu, lambda x: 7),
    "Hardsigmoid": ((), functional.hardsigmoid, lambda x: 2),
    "Hardswish": ((), lambda x: x * functional.hardsigmoid(x), lambda x: 3),
    "Gelu": (
        (),
        gelu_by_tanh,
        lambda x: 7 + 5 * (1.6 * x.abs() + 0.072 * x.abs() ** 3).clamp(max=110),
    ),
    "GeluV2": ((0,), gelu_by_erf, lambda x: 16 + (x * x).clamp(max=220)),
    "LeakyRelu": ((0.375,), lambda x: functional.leaky_relu(x, 0.375), lambda x: 1),
    "Elu": ((1.5, 0.75, 2.0), lambda x: torch.ops.aten.elu(x, 1.5, 0.75, 2.0), lambda x: 10),
    "Softplus": ((2.0, 9.0), lambda x: functional.softplus(x, 2.0, 9.0), lambda x: 10),
    "Mish": ((), functional.mish, lambda x: 20),
}
SPECIAL = [0.0, -0.0, np.inf, -np.inf, np.nan, 1e-45, 1e-38, 3e38, -3e38, 39_000.5, 131_071.0, 1e9]


def check(device, name, x, rng=None):
    attributes, reference, units = ACTIVATIONS[name]
    values = exact(x)
    out = result_of(device, name, x, *attributes, Out(x.dims, x.dtype), rng=rng)
    expected = reference(values)
    # A factor that is subnormal has lost digits. Near a zero of the sine, so has the reduced angle.
    floor = 2.0**-148 * values.abs().clamp(min=1, max=200)
    if name in ("Sin", "Cos"):
        floor = floor + UNIT * values.abs().clamp(max=39_000) * 2.0**-15
    assert_within(out, expected, UNIT * units(values) * expected.abs() + floor)


@pytest.mark.parametrize("name", ACTIVATIONS)
@pytest.mark.parametrize("dtype", ["FLOAT16", "BF16"])
def test_every_16_bit_value(device, name, dtype):
    check(device, name, tensor(every_value(dtype), dtype))


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_floats_of_every_size_and_layout(device, name):
    rng = np.random.default_rng(len(name))
    wide = rng.normal(size=30_000) * 10.0 ** rng.uniform(-6, 6, 30_000)
    check(device, name, tensor(np.concatenate([wide, SPECIAL])))
    for dtype in FLOATS:
        check(
            device,
            name,
            broadcast(rng, tensor(rng.normal(size=random_shape(rng, 9000)) * 4, dtype, rng)),
            rng,
        )


def test_the_references_are_pytorchs():
    x = torch.linspace(-4, 9, 100, dtype=torch.float64)
    torch.testing.assert_close(gelu_by_tanh(x), functional.gelu(x, approximate="tanh"))
    torch.testing.assert_close(gelu_by_erf(x), functional.gelu(x))


@pytest.mark.parametrize("name", ["Exp", "Sin", "Cos"])
def test_in_place_and_from_integers(device, name):
    rng = np.random.default_rng(0)
    whole = rng.integers(-9, 9, (70, 30))
    expected = ACTIVATIONS[name][1](torch.from_numpy(whole).double())
    for out in (
        result_of(device, f"Inplace{name}", whole, rng=rng),
        result_of(device, name, tensor(whole, "INT64", rng), Out(whole.shape)),
    ):
        assert_within(out, expected, 6 * UNIT * expected.abs())


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("dim", [0, 1, -1])
def test_gated_units(device, dtype, dim):
    rng = np.random.default_rng(dim + 1)
    x = tensor(rng.normal(size=(6, 10, 150)), dtype, rng)
    first, second = exact(x).chunk(2, dim)
    half = Out(first.shape)
    expected = functional.silu(first) * second
    assert_within(
        result_of(device, "SwiGlu", x, dim, half, dtype=dtype, rng=rng),
        expected,
        8 * UNIT * expected.abs(),
    )
    for approximate, name in enumerate(["GeluV2", "Gelu"]):
        _, gelu, units = ACTIVATIONS[name]
        for left, (gated, other) in enumerate([(second, first), (first, second)]):
            outputs = result_of(
                device, "GeGluV3", x, dim, approximate, left, half, half, dtype=dtype, rng=rng
            )
            for out, expected in zip(outputs, [gelu(gated) * other, gelu(gated)], strict=True):
                assert_within(out, expected, UNIT * (units(gated) + 1) * expected.abs())


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("Silu", "out has shape [6, 4]", {"out": Out((6, 4))}),
        ("GeluV2", "approximate is 2", {"approximate": 2}),
        ("GeGluV3", "approximate is -1", {"approximate": -1}),
        ("GeGluV3", "outGelu has shape [4]", {"outGelu": Out((4,))}),
        ("SwiGlu", "axis 2 must have an even length", {"dim": 2}),
        ("SwiGlu", "dim is 4", {"dim": 4}),
        ("SwiGlu", "with axis dim halved", {"dim": 1}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)


def test_hardtanh_keeps_integers_whole(planner):
    out = result_of(planner, "Hardtanh", np.arange(-4, 5), -1.5, 2.5, Out((9,)), dtype="INT32")
    equal(out.read(), np.arange(-4, 5).clip(-1, 2))


@pytest.mark.parametrize("shape", [(1,), (3,), (1, 3, 1), ()])
def test_prelu_takes_its_weights_in_several_shapes(planner, shape):
    x, gradient = np.arange(-12.0, 12).reshape(2, 3, 4), np.arange(24.0).reshape(2, 3, 4)
    weight = np.resize([0.25, 2, -1], shape)
    slopes = np.where(x > 0, 1, weight.reshape(-1, 1))
    equal(result_of(planner, "Prelu", x, weight, Out(x.shape)).read(), x * slopes)
    outs = result_of(planner, "PreluBackward", gradient, x, weight, Out(x.shape), Out(shape))
    equal(outs[0].read(), gradient * slopes)
    terms = gradient * np.minimum(x, 0)
    equal(outs[1].read(), terms.sum((0, 2) if weight.size == 3 else None).reshape(shape))


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("Celu", "alpha is 0", {"alpha": 0.0}),
        ("Prelu", "weight has shape [3], but must have 1 element", {"weight": np.ones(3)}),
        ("Glu", "its axis 2 must have an even length", {"dim": 2}),
        ("GluBackward", "gradOutput has shape [2]", {"gradOutput": np.ones(2)}),
        ("SwiGluGrad", "yGrad has shape [2]", {"yGrad": np.ones(2)}),
        ("GeGluV3Backward", "gelu has shape [2]", {"gelu": np.ones(2)}),
        ("GeGluV3Backward", "approximate is 2", {"approximate": 2}),
        ("LogSigmoidForward", "buffer has shape [2]", {"buffer": Out((2,))}),
    ],
)
def test_a_parameter_that_does_not_fit_is_refused(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)
