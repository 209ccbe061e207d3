"""The norms, and the rotary position embedding that follows them in a language model."""

import math

import numpy as np
import pytest
import torch
from torch.nn import functional

from support.bounds import DOUBLE_UNIT, UNIT, assert_within, exact
from support.samples import Out, assert_refused, result_of
from support.tensors import FLOATS, assert_identical, tensor

EPS = 1e-5
floats = pytest.mark.parametrize("dtype", FLOATS)
shapes = pytest.mark.parametrize(
    ("shape", "axes"), [((5, 7), 1), ((3, 40, 576), 1), ((2, 150, 150), 2), ((33,), 1)]
)


def normal(rng, shape, dtype, centre=0):
    return tensor(rng.normal(centre, 1, shape), dtype, rng)


def check_statistics(outputs, references):
    for out, expected in zip(outputs, references, strict=True):
        assert_within(
            out, expected.reshape(out.dims), 2.0**-36 * (expected.abs().reshape(out.dims) + 1)
        )


@floats
@shapes
@pytest.mark.parametrize("affine", [False, True])
def test_layer_norm(device, dtype, shape, axes, affine):
    rng = np.random.default_rng(axes)
    x, last = normal(rng, shape, dtype, 30), shape[-axes:]
    weights = [normal(rng, last, dtype) if affine else None for _ in range(2)]
    statistic = Out(shape[:-axes], "FLOAT") if affine else None
    out, *found = result_of(
        device,
        "LayerNorm",
        x,
        last,
        *weights,
        EPS,
        Out(shape),
        statistic,
        statistic,
        dtype=dtype,
        rng=rng,
    )
    weight, bias = (
        exact(w) if affine else torch.full(last, v).double()
        for w, v in zip(weights, (1.0, 0.0), strict=True)
    )
    expected, mean, rstd = torch.native_layer_norm(exact(x), last, weight, bias, EPS)
    # The mean is rounded to float32, and so is each of five steps.
    assert_within(
        out, expected, UNIT * (mean.abs() * rstd * weight.abs() + 5 * (expected.abs() + bias.abs()))
    )
    if affine:
        check_statistics(found, [mean, rstd])


@floats
@pytest.mark.parametrize(("shape", "groups"), [((2, 6, 5, 7), 3), ((1, 4, 9000), 1), ((3, 8), 2)])
def test_group_norm(device, dtype, shape, groups):
    rng = np.random.default_rng(groups)
    x, gamma, beta = (normal(rng, s, dtype) for s in (shape, shape[1:2], shape[1:2]))
    sizes = [*shape[:2], math.prod(shape[2:]), groups]
    statistic = Out((shape[0], groups), "FLOAT")
    out, *found = result_of(
        device,
        "GroupNorm",
        x,
        gamma,
        beta,
        *sizes,
        EPS,
        Out(shape),
        statistic,
        statistic,
        dtype=dtype,
        rng=rng,
    )
    expected, mean, rstd = torch.native_group_norm(
        exact(x).contiguous(), exact(gamma), exact(beta), *sizes, EPS
    )
    shift = (mean * rstd).abs().max() * exact(gamma).abs().max()
    assert_within(out, expected, UNIT * (shift + 5 * (expected.abs() + exact(beta).abs().max())))
    check_statistics(found, [mean, rstd])


@floats
@shapes
def test_rms_norms(device, dtype, shape, axes):
    rng = np.random.default_rng(axes)
    x, other, gamma = (normal(rng, s, dtype) for s in (shape, shape, shape[-axes:]))
    outputs = [Out(shape), Out(shape[:-axes])]
    plain = result_of(device, "RmsNorm", x, gamma, EPS, *outputs, dtype=dtype, rng=rng)
    *fused, total = result_of(
        device, "AddRmsNorm", x, other, gamma, EPS, *outputs, Out(shape), dtype=dtype, rng=rng
    )
    summed = (exact(x) + exact(other)).float().double()
    assert_within(total, summed, 0)
    for (y, rstd), values in [(plain, exact(x)), (fused, summed)]:
        expected = functional.rms_norm(values, shape[-axes:], exact(gamma), EPS)
        assert_within(y, expected, 3 * UNIT * expected.abs())
        check_statistics([rstd], [(values.square().mean(tuple(range(-axes, 0))) + EPS).rsqrt()])


@floats
@pytest.mark.parametrize("mode", [0, 1])
@pytest.mark.parametrize("size", [2, 64, 202])
def test_rotary_position_embedding(device, dtype, mode, size):
    rng = np.random.default_rng(size)
    x = normal(rng, (2, 30, 5, size), dtype)
    cos, sin = (normal(rng, (1, 30, 1, size), dtype) for _ in range(2))
    values = exact(x)
    if mode == 0:
        turned = torch.cat([-values[..., size // 2 :], values[..., : size // 2]], -1)
    else:
        turned = torch.stack([-values[..., 1::2], values[..., ::2]], -1).flatten(-2)
    terms = values * exact(cos), turned * exact(sin)
    for out in (Out(x.dims), x):
        result = result_of(
            device, "RotaryPositionEmbedding", x, cos, sin, mode, out, dtype=dtype, rng=rng
        )
        assert_within(result, sum(terms), 2 * UNIT * sum(term.abs() for term in terms))


NORMS = ["LayerNorm", "GroupNorm", "RmsNorm", "AddRmsNorm"]


def norm_of_rows(device, name, x, eps, dtype, weight=None, in_place=False):
    """The result and rstd. AddRmsNorm adds x to itself, and GroupNorm has one group of channels."""
    rows, length = x.shape
    x = tensor(x, dtype)
    weight = np.ones(length) if weight is None else weight
    out = x if in_place else Out(x.dims)
    statistic = Out((rows,), "DOUBLE" if dtype == "DOUBLE" else "FLOAT")
    arguments = {
        "LayerNorm": [(length,), weight, None, eps, out, statistic, statistic],
        "GroupNorm": [weight, None, rows, length, 1, 1, eps, out, statistic, statistic],
        "RmsNorm": [weight, eps, out, statistic],
        "AddRmsNorm": [x, weight, eps, out, statistic, Out(x.dims)],
    }[name]
    results = result_of(device, name, x, *arguments, dtype=dtype)
    return results[0], results[1 if "Rms" in name else 2]


def pytorchs_norm_of_rows(name, x, eps):
    x = torch.from_numpy(np.float64(x)) * (2 if name == "AddRmsNorm" else 1)
    if "Rms" in name:
        return functional.rms_norm(x, x.shape[1:], eps=eps), (x.square().mean(1) + eps).rsqrt()
    y, _, rstd = torch.native_layer_norm(x, x.shape[1:], None, None, eps)
    return y, rstd[:, 0]


@pytest.mark.parametrize("name", NORMS)
@pytest.mark.parametrize("shape", [(700, 7), (2, 20_000)])
def test_doubles_are_computed_in_double(planner, name, shape):
    rng = np.random.default_rng(0)
    x, weight = rng.normal(1, 1, shape), rng.normal(size=shape[1])
    y, rstd = norm_of_rows(planner, name, x, EPS, "DOUBLE", weight)
    expected, expected_rstd = (each.numpy() for each in pytorchs_norm_of_rows(name, x, EPS))
    error = 2 * (shape[1] + 5) * DOUBLE_UNIT  # Each side has sums of a row, and five more steps.
    np.testing.assert_allclose(rstd.read(), expected_rstd, rtol=error)
    shift = np.abs(x).max(1, keepdims=True) * expected_rstd[:, None]
    bound = error * (np.abs(expected) + shift) * np.abs(weight)
    assert np.all(np.abs(y.read() - expected * weight) <= bound)


def test_one_double_tensor_makes_the_arithmetic_double(planner):
    x = tensor([[1, 2, 4]])
    y, _ = result_of(planner, "RmsNorm", x, np.ones(3), 0.0, Out((1, 3), "DOUBLE"), Out((1,)))
    np.testing.assert_allclose(y.read(), np.array([[1, 2, 4]]) / 7**0.5, rtol=5 * DOUBLE_UNIT)


@pytest.mark.parametrize("mode", [0, 1])
def test_rotary_position_embedding_of_doubles(planner, mode):
    x, cos, sin = np.random.default_rng(mode).normal(size=(3, 5, 6))
    partners, signs = ([3, 4, 5, 0, 1, 2], [-1, -1, -1, 1, 1, 1])
    if mode == 1:
        partners, signs = ([1, 0, 3, 2, 5, 4], [-1, 1] * 3)
    name = "RotaryPositionEmbedding"
    out = result_of(planner, name, x, cos, sin, mode, Out(x.shape), dtype="DOUBLE")
    assert_identical(out.read(), x * cos + x[:, partners] * signs * sin)


# Integers up to 15 are exact at each of these powers of two, which reach both ends of each type.
EXPONENTS = {
    "FLOAT": [124, 70, -70, -130, -149],
    "FLOAT16": [12, -24],
    "BF16": [124, 70, -70, -133],
    "DOUBLE": [1020, 600, -530, -600, -1074],
}


@pytest.mark.parametrize("name", NORMS)
@pytest.mark.parametrize("dtype", EXPONENTS)
@pytest.mark.parametrize(("length", "in_place"), [(7, False), (7, True), (20_000, True)])
def test_huge_and_tiny_rows(device, name, dtype, length, in_place):
    """With no eps, a norm's result does not depend on the scale of its input."""
    pattern = np.resize([15.0, 15, 14, -15, 13, 0, 9], (1, length))
    exponents = np.array([0, *EXPONENTS[dtype]])
    x = np.ldexp(pattern, exponents[:, None])
    y, rstd = norm_of_rows(device, name, x, 0.0, dtype, in_place=in_place)
    expected, expected_rstd = pytorchs_norm_of_rows(name, pattern, 0.0)
    error = 2 * (length + 5) * DOUBLE_UNIT + (0 if dtype == "DOUBLE" else 5 * UNIT)
    assert_within(y, expected.expand(x.shape), error * (expected.abs() + 1))
    with np.errstate(over="ignore"):
        scaled = np.ldexp(expected_rstd.numpy(), -exponents)
        rounded = scaled.astype(rstd.read().dtype)
    info = np.finfo(rounded.dtype)
    np.testing.assert_allclose(rstd.read(), rounded, rtol=error, atol=info.smallest_subnormal)


@pytest.mark.parametrize("name", NORMS)
def test_a_row_does_not_depend_on_its_neighbours(device, name):
    x = np.random.default_rng(0).normal(size=(9, 33))
    alone, _ = norm_of_rows(device, name, x, EPS, "FLOAT")
    x[3], x[5, 0] = x[3] * 1e37, np.nan
    mixed, _ = norm_of_rows(device, name, x, EPS, "FLOAT")
    others = [0, 1, 2, 4, 6, 7, 8]
    assert_identical(mixed.read()[others], alone.read()[others])
    assert np.isnan(mixed.read()[5]).all()


@pytest.mark.parametrize(
    ("dtype", "value"), [("FLOAT", 3e38), ("DOUBLE", 1e100), ("DOUBLE", 1e308)]
)
def test_a_huge_constant_row_has_no_spread(planner, dtype, value):
    y, rstd = norm_of_rows(planner, "LayerNorm", np.full((1, 5001), value), 0.25, dtype)
    assert not y.read().any()
    assert rstd.read() == 2


@pytest.mark.parametrize("exponent", [0, 1000, -1000])
def test_complex_rms_norm(planner, exponent):
    rng = np.random.default_rng(0)
    x, gamma = (
        rng.normal(3, 1, (3, 2, 4)) + 1j * rng.normal(size=(3, 2, 4)),
        rng.normal(size=(2, 4)),
    )
    arguments = [x * 2.0**exponent, tensor(gamma, "DOUBLE"), 0.0, Out(x.shape), Out((3,))]
    y, rstd = result_of(planner, "RmsNorm", *arguments, dtype="COMPLEX128", rng=rng)
    expected = functional.rms_norm(torch.from_numpy(x), gamma.shape, eps=0).numpy()
    error = 2 * (8 + 10) * DOUBLE_UNIT  # Each side has a sum of 8 terms, and a few complex steps.
    np.testing.assert_allclose(y.read(), expected * gamma, rtol=error)
    np.testing.assert_allclose(rstd.read() * 2.0**exponent, (expected / x)[:, 0, 0], rtol=error)


def test_a_sum_that_overflows_is_stored_as_infinity(planner):
    x = [[3e38, 1]]
    outputs = Out((1, 2)), Out((1,)), Out((1, 2))
    *_, total = result_of(planner, "AddRmsNorm", x, x, np.ones(2), EPS, *outputs)
    assert total.read().tolist() == [[np.inf, 2]]


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("LayerNorm", "normalizedShape is [3]", {"normalizedShape": (3,)}),
        ("LayerNorm", "bias has shape [3]", {"bias": np.ones(3)}),
        ("GroupNorm", "groups is 3", {"groups": 3}),
        ("GroupNorm", "as N, C and HxW say", {"HxW": 11}),
        ("GroupNorm", "gamma has shape [3]", {"gamma": np.ones(3)}),
        ("RmsNorm", "the shape of gamma is [3]", {"gamma": np.ones(3)}),
        ("RmsNorm", "must have 6 elements", {"rstd": Out((5,))}),
        ("RmsNorm", "x has dtype FLOAT, but it must be complex", {"rstd": Out((6,), "COMPLEX64")}),
        ("AddRmsNorm", "x2 has shape [4]", {"x2": np.ones(4)}),
        ("RotaryPositionEmbedding", "mode is 2", {"mode": 2}),
        ("RotaryPositionEmbedding", "even length", {"x": np.ones((3, 3))}),
        ("RotaryPositionEmbedding", "sin has shape [2]", {"sin": np.ones(2)}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)


def test_refusals_of_the_rotary_gradient(planner):
    name = "RotaryPositionEmbeddingGrad"
    assert_refused(planner, name, "mode is 2", mode=2)
    assert_refused(planner, name, "dy has shape [3]", dy=np.ones(3))
    assert_refused(planner, name, "x has shape [4]", x=np.ones(4))
    assert_refused(planner, name, "dsin has shape [4]", dsin=Out((4,)))
