"""The foreach operators that are no variants of a plain one."""

import numpy as np
import pytest

from support.samples import Out, assert_refused, result_of, sample_call
from support.tensors import equal

TASK_FAILED = 100000
HALVES = np.arange(-2.5, 3, 0.25)
ROUNDINGS = {1: np.round, 2: np.floor, 3: np.ceil, 5: np.trunc, 7: lambda x: np.modf(x)[0]}


@pytest.mark.parametrize("mode", ROUNDINGS)
def test_each_mode_of_rounding(planner, mode):
    for name, code in [("ForeachRoundOffNumberV2", mode), ("ForeachRoundOffNumber", [mode])]:
        out = result_of(planner, name, [HALVES], code, [Out(HALVES.shape)])
        equal(out.members[0].read(), ROUNDINGS[mode](HALVES))


def test_a_bad_mode_is_refused_as_soon_as_it_is_known(planner):
    assert_refused(planner, "ForeachRoundOffNumberV2", "roundMode is 4", roundMode=4)
    assert_refused(planner, "ForeachRoundOffNumber", "roundMode is 4", TASK_FAILED, roundMode=[4])


def test_a_tensor_of_scalars_must_fit_the_lists(planner):
    assert_refused(planner, "ForeachMulScalar", "must have one element", scalar=np.ones(3))
    assert_refused(planner, "ForeachAddcmulScalarList", "scalars has shape [2]", scalars=np.ones(2))


@pytest.mark.parametrize("name", ["ForeachMulScalar", "ForeachAddList", "ForeachAddcdivScalar"])
def test_the_lists_must_be_of_one_length(planner, name):
    assert_refused(planner, name, "out has 1 entries", out=sample_call(name)["out"].members[:1])
