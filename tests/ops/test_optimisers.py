"""The optimisers and loss scaling, where their samples do not reach."""

import numpy as np
import pytest

from support.runner import NULL_POINTER
from support.samples import Out, assert_refused, result_of
from support.tensors import FLOATS, array, equal, tensor


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("last", [np.inf, -np.inf, np.nan, 8])
def test_one_value_raises_the_flag(device, dtype, last):
    long = np.append(np.full(70000, 4.0), last)
    gradients = [tensor(values, dtype) for values in (np.ones((0, 3)), long, np.ones(3))]
    name = "ForeachNonFiniteCheckAndUnscale"
    _, flag = result_of(device, name, gradients, [0], [0.25])
    assert flag.read() == (last != 8)
    equal(gradients[1].read(), long / 4)


@pytest.mark.parametrize("dtype", [*FLOATS, "DOUBLE"])
def test_the_flag_is_raised_from_any_lane(device, dtype):
    name = "ForeachNonFiniteCheckAndUnscale"
    for place in [0, 1, 17, 30, 74]:
        values = np.where(np.arange(75) == place, np.inf, np.arange(75.0))
        gradient = tensor(values, dtype)
        _, flag = result_of(device, name, [gradient], [0], [0.375])
        assert flag.read() == 1
        equal(gradient.read(), array(values * 0.375, dtype))


@pytest.mark.parametrize("amsgrad", [False, True])
@pytest.mark.parametrize(
    ("dtype", "power"),
    [("FLOAT", -128), ("FLOAT", -149), ("FLOAT", 120), ("BF16", -133), ("DOUBLE", -1070)],
)
def test_adam_takes_a_scale_of_any_size(device, dtype, power, amsgrad):
    """With both betas 0, a step moves each parameter by `lr` against its gradient's sign."""
    gradient = np.resize([1.0, -2.0, 8.0], 75)
    param, average, square, largest = (tensor(np.zeros(75), dtype) for _ in range(4))
    scaled, scale = tensor(gradient * 2.0**power, dtype), tensor([2.0**power], dtype)
    lists = [[each] for each in (param, scaled, average, square, largest, np.ones(1))]
    result_of(device, "FusedAdam", *lists, scale, None, 0.25, 0.0, 0.0, 0.0, 0.0, amsgrad, False)
    equal(average.read(), gradient)
    equal(square.read(), gradient**2)
    equal(param.read(), -0.25 * np.sign(gradient))


@pytest.mark.parametrize(
    ("scale", "tracker", "found", "expected"),
    [(8, 0, 0, (8, 1)), (8, 2, 0, (16, 0)), (8, 2, 1, (2, 0)), (2.0**127, 2, 0, (2.0**127, 0))],
)
def test_the_next_scale(planner, scale, tracker, found, expected):
    inputs = [scale], np.array([tracker]), [found], 2.0, 0.25, 3
    outputs = result_of(planner, "AmpUpdateScale", *inputs, Out(()), Out((1,)))
    assert tuple(each.read().item() for each in outputs) == expected


def test_sgd_without_momentum_needs_no_buffers(device):
    param = tensor([8, 4], "FLOAT")
    options = 0.5, 0.0, 0.25, 0.5, False, False, False
    result_of(device, "FusedSgd", [param], [np.array([4.0, 2.0])], None, None, *options)
    equal(param.read(), [6, 3])


def test_the_first_step_of_sgd_does_not_read_the_buffer(device):
    param, buffer = tensor([8], "FLOAT"), tensor([np.nan], "FLOAT")
    options = 0.0, 0.5, 0.25, 0.5, False, False, True
    result_of(device, "FusedSgd", [param], [np.array([4.0])], [buffer], None, *options)
    assert (param.read(), buffer.read()) == (7, 4)


def test_refusals(planner):
    assert_refused(planner, "ApplyAdamWV2", "step has shape [2]", step=np.ones(2))
    assert_refused(planner, "ApplyAdamWV2", "grad has shape [6]", grad=np.ones(6))
    assert_refused(planner, "ApplyAdamWV2", "amsgrad needs it", NULL_POINTER, maxExpAvgSq=None)
    assert_refused(planner, "FusedAdam", "maxExpAvgSqs has 0 entries", maxExpAvgSqs=None)
    assert_refused(planner, "FusedSgd", "momentumBuffers has 0 entries", momentumBuffers=None)
