"""The batch norm, and the gradients of all the norms, where their samples do not reach."""

import numpy as np
import pytest
import torch

from support.bounds import UNIT, assert_within, exact
from support.every_operator import assert_as_reference, outputs_of
from support.runner import NULL_POINTER
from support.samples import SMALL, Out, assert_refused, result_of, sample_call, sample_inputs
from support.tensors import Bools, assert_identical, equal, tensor

EPS = 1e-5
MASKED = ["LayerNormBackward", "GroupNormBackward", "BatchNormBackward"]
GRADIENTS = ["gradInput", "gradWeight", "gradBias"]


@pytest.mark.parametrize("name", MASKED)
@pytest.mark.parametrize("wanted", range(3))
def test_a_mask_leaves_the_other_gradients_null_or_untouched(planner, name, wanted):
    expected = outputs_of(planner, name, sample_call(name))[wanted]
    mask = {"outputMask": Bools([i == wanted for i in range(3)])}
    others = GRADIENTS[:wanted] + GRADIENTS[wanted + 1 :]
    (alone,) = outputs_of(planner, name, sample_call(name) | mask | dict.fromkeys(others))
    assert_identical(alone, expected)
    arguments = sample_call(name) | mask
    before = [arguments[key].read() for key in others]
    planner.call(name, *arguments.values())
    for key, old in zip(others, before, strict=True):
        assert_identical(arguments[key].read(), old)


@pytest.mark.parametrize("shape", [(3, 20000), (0, 8), (700, 1)])
def test_layer_norm_gradients_of_long_rows_and_of_none(device, shape):
    rng = np.random.default_rng(0)
    x, dy = rng.normal(size=(2, *shape))
    mean, rstd = rng.uniform(0.5, 2, (2, shape[0], 1))
    weight = rng.normal(size=shape[1])
    values = [dy, x, shape[1:], mean, rstd, weight, weight, (True,) * 3]
    names = sample_inputs("LayerNormBackward", "FLOAT", SMALL)
    inputs = dict(zip(names, values, strict=True))
    assert_as_reference([device], "LayerNormBackward", inputs, "FLOAT")


@pytest.mark.parametrize("shape", [(40000, 3), (3, 2, 9000)])
def test_a_large_mean_does_not_spoil_the_variance(device, shape):
    rng = np.random.default_rng(0)
    x, each = tensor(rng.normal(1e5, 1, shape), "FLOAT", rng), Out(shape[1:2])
    mean, invstd = result_of(device, "BatchNormStats", x, EPS, each, each)
    variance, expected = torch.var_mean(exact(x).transpose(0, 1).flatten(1), 1, correction=0)
    assert_within(mean, expected, UNIT * expected)
    assert_within(invstd, (variance + EPS).rsqrt(), UNIT)


def test_evaluation_only_reads_the_running_statistics(device):
    x, nothing = [[3, 8], [5, np.nan]], Out((0,))
    options = [False, 0.5, 0.0, Out((2, 2)), nothing, nothing]
    *running, out, _, _ = result_of(device, "BatchNorm", x, None, None, [1, 4], [4, 16], *options)
    equal(out.read(), [[1, 1], [2, np.nan]])
    assert [each.read().tolist() for each in running] == [[1, 4], [4, 16]]
    options = [None, None, False, 0.0, (True, False, False), Out((2, 2)), None, None]
    dx, *_ = result_of(
        device, "BatchNormBackward", np.ones((2, 2)), x, [6, 8], [1, 4], [4, 16], *options
    )
    equal(dx.read(), [[3, 2], [3, 2]])


def test_a_device_with_no_elements_is_left_out(planner):
    statistics = [[2], [np.nan]], [[0.5], [0]]
    options = [None, None, 0.1, 0.0, [6, 0], Out((1,)), Out((1,))]
    name = "BatchNormGatherStatsWithCounts"
    *_, mean, invstd = result_of(planner, name, np.ones((1, 1)), *statistics, *options)
    assert (mean.read(), invstd.read()) == (2, 0.5)


def test_a_negative_eps_is_honoured(planner):
    x = [[2, -2], [1, -1]]
    out, *_ = result_of(planner, "LayerNorm", x, (2,), None, None, -3.0, Out((2, 2)), None, None)
    equal(out.read(), [[2, -2], [np.nan, np.nan]])


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("LayerNormBackward", "outputMask has 2 entries", {"outputMask": (True, True)}),
        ("LayerNormBackward", "must have 6 elements", {"mean": np.ones(5)}),
        ("GroupNormBackward", "rstd has shape [3]", {"rstd": np.ones(3)}),
        ("RmsNormGrad", "dy has shape [4]", {"dy": np.ones(4)}),
        ("BatchNorm", "runningVar has shape [3]", {"runningVar": np.ones(3)}),
        ("BatchNorm", "it must be [N, C, ...]", {"input": np.ones(2)}),
        ("BatchNormStats", "each channel must have an element", {"input": np.ones((0, 2))}),
        ("Renorm", "p is 0", {"p": 0}),
        ("Renorm", "maxNorm is -1", {"maxNorm": -1}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)


@pytest.mark.parametrize(
    ("name", "key", "changes"),
    [
        *((name, "gradBias", {}) for name in MASKED),
        ("BatchNorm", "runningVar", {"training": False}),
        ("BatchNormBackward", "saveMean", {}),
    ],
)
def test_what_is_needed_may_not_be_null(planner, name, key, changes):
    assert_refused(planner, name, f"{key} is null", NULL_POINTER, **changes, **{key: None})
