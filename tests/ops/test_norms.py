"""The norms, and the rotary position embedding that follows them in a language model."""

import math

import numpy as np
import pytest
import torch
from torch.nn import functional

from support.bounds import UNIT, assert_within, exact
from support.samples import Out, assert_refused, result_of
from support.tensors import FLOATS, tensor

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


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("LayerNorm", "normalizedShape is [3]", {"normalizedShape": (3,)}),
        ("LayerNorm", "bias has shape [3]", {"bias": np.ones(3)}),
        ("LayerNorm", "eps is -1", {"eps": -1.0}),
        ("GroupNorm", "groups is 3", {"groups": 3}),
        ("GroupNorm", "as N, C and HxW say", {"HxW": 11}),
        ("GroupNorm", "gamma has shape [3]", {"gamma": np.ones(3)}),
        ("RmsNorm", "the shape of gamma is [3]", {"gamma": np.ones(3)}),
        ("RmsNorm", "must have 6 elements", {"rstd": Out((5,))}),
        ("AddRmsNorm", "x2 has shape [4]", {"x2": np.ones(4)}),
        ("RotaryPositionEmbedding", "mode is 2", {"mode": 2}),
        ("RotaryPositionEmbedding", "even length", {"x": np.ones((3, 3))}),
        ("RotaryPositionEmbedding", "sin has shape [2]", {"sin": np.ones(2)}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)
