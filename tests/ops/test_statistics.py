"""Variances, histograms, distances and LogSumExp."""

import numpy as np
import pytest
import torch

from support.bounds import UNIT, assert_within, exact
from support.samples import Out, arguments_for, assert_refused, result_of
from support.tensors import equal, tensor

TASK_FAILED = 100000


def test_a_large_mean_costs_a_variance_no_accuracy(planner):
    x = tensor(2.0**40 + np.tile([-1, 1], 5000), "DOUBLE")
    variance, mean = result_of(
        planner, "VarMean", x, (), 0, False, Out(()), Out(()), dtype="DOUBLE"
    )
    assert (variance.read(), mean.read()) == (1, 2.0**40)


@pytest.mark.parametrize(
    ("values", "correction", "expected"),
    [([], 0, np.nan), ([3], 1, np.nan), ([1, 3], 5, np.inf), ([1, 3], -2, 0.5)],
)
def test_few_degrees_of_freedom(planner, values, correction, expected):
    out = result_of(planner, "VarCorrection", np.array(values), (0,), correction, False, Out(()))
    equal(out.read(), expected)


def test_log_sum_exp_of_huge_and_special_values(planner):
    x = np.array([[1e30, 1e30], [-np.inf, -np.inf], [np.inf, 1], [np.inf, np.nan], [-np.inf, -200]])
    out = result_of(planner, "LogSumExp", x, (1,), False, Out((5,)))
    assert_within(out, exact(tensor(x)).logsumexp(1), 0)
    equal(result_of(planner, "LogSumExp", np.ones(0), (0,), False, Out(())).read(), -np.inf)


def test_bincount_without_weights(planner):
    out = result_of(planner, "Bincount", np.array([3, 0, 3]), None, 2, Out((5,), "INT64"))
    equal(out.read(), [1, 0, 0, 2, 0])


@pytest.mark.parametrize("number", [-1, 3])
def test_a_number_with_no_bin_fails_the_task(planner, number):
    arguments = arguments_for("Bincount", [np.array([0, number]), None, 0, Out((3,))])
    planner.refuses(TASK_FAILED, [f"self[1] is {number}"], "Bincount", *arguments.values())


@pytest.mark.parametrize(
    ("values", "low", "high"),
    [([0.1, -0.1, np.nan, 7, 0.01], -0.1, 0.1), ([1, 2, 9], 4, 4), ([5, 5], 0, 0), ([], 0, 0)],
)
def test_the_range_of_a_histogram(planner, values, low, high):
    out = result_of(planner, "Histc", np.array(values), 4, low, high, Out((4,)))
    equal(out.read(), torch.tensor(values, dtype=torch.float32).histc(4, low, high))


def test_elements_that_give_no_finite_range_fail_the_task(planner):
    arguments = arguments_for("Histc", [np.array([0, np.inf]), 2, 0, 0, Out((2,))])
    planner.refuses(TASK_FAILED, ["from 0 to inf"], "Histc", *arguments.values())


@pytest.mark.parametrize("p", [0, 0.5, 1, 2, 3, np.inf])
def test_distances_and_their_gradients(planner, p):
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, 3, 5)), rng.normal(size=(1, 4, 5))
    second[0, 0], second[0, 1, 0] = first[0, 0], first[0, 1, 0]
    x1, x2, grad = tensor(first), tensor(second), tensor(rng.normal(size=(2, 3, 4)))
    leaf = exact(x1).requires_grad_()
    expected = torch.cdist(leaf, exact(x2), p)
    distances = result_of(planner, "Cdist", x1, x2, p, 0, Out((2, 3, 4)))
    assert_within(distances, expected.detach(), UNIT * expected.detach())
    expected.backward(exact(grad))
    code = -1 if np.isinf(p) else p
    out = result_of(planner, "CdistBackward", grad, x1, x2, distances, code, Out(x1.dims))
    # Each of four terms has the rounding of its distance, raised to at most the power 2.
    assert_within(out, leaf.grad, 8 * UNIT * leaf.grad.abs().max())


def test_refusals(planner):
    assert_refused(planner, "Bincount", "at least minlength", minlength=99)
    assert_refused(planner, "Bincount", "minlength is -1", minlength=-1)
    assert_refused(planner, "Histc", "bins is 0", bins=0)
    assert_refused(planner, "Histc", "not reversed", min=9)
    assert_refused(planner, "Cdist", "p is -2", p=-2.0)
    assert_refused(planner, "Cdist", "computeMode is 3", computeMode=3)
    assert_refused(planner, "Cdist", "must have 4 columns", x2=np.ones((2, 2, 3)))
    assert_refused(planner, "Cumprod", "dim is 1.5", dim=1.5)
    assert_refused(planner, "LinalgVectorNorm", "dtype is DOUBLE", dtype="DOUBLE")


def test_refusals_of_pdist(planner):
    assert_refused(planner, "Pdist", "p is -1", p=-1.0)
    assert_refused(planner, "Pdist", "[N, M]", self=np.ones(3))
    assert_refused(planner, "Pdist", "one for each two rows", out=Out((9,)))
