"""Overlap on tensors large enough for vectors, tiles and threads to get ahead of each other."""

import numpy as np
import pytest

from support.calls import SUM
from support.tensors import Scalar, array, assert_identical, empty, tensor

SIDE = 400


@pytest.fixture
def square():
    return tensor(np.random.default_rng(0).normal(size=(SIDE, SIDE)))


def shrunk(x):
    return x - np.clip(x, -0.5, 0.5)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        pytest.param({}, {}, id="in place"),
        pytest.param({"strides": (1, SIDE)}, {"strides": (1, SIDE)}, id="in place, transposed"),
        pytest.param({"dims": (SIDE, 301)}, {"dims": (SIDE, 301)}, id="in place, rows with tails"),
        pytest.param({"strides": (1, SIDE)}, {}, id="onto its transpose"),
        pytest.param({"strides": (0, 1)}, {}, id="from its own first row"),
        pytest.param({"strides": (SIDE, -1), "offset": SIDE - 1}, {}, id="mirrored"),
        pytest.param(
            {"dims": (SIDE - 1, SIDE)}, {"dims": (SIDE - 1, SIDE), "offset": 1}, id="one further"
        ),
        pytest.param(
            {"dims": (SIDE, 200)}, {"dims": (SIDE, 200), "offset": 100}, id="columns, half shared"
        ),
    ],
)
def test_softshrink(device, square, source, target):
    x, out = square.but(**source), square.but(**target)
    expected = shrunk(x.read())
    device.call("Softshrink", x, Scalar(0.5), out)
    assert_identical(out.read(), expected)


def test_all_operands_may_be_one_tensor(device, square):
    x = square.read()
    device.call("HardShrinkGrad", square, square, 0.5, square)
    assert_identical(square.read(), np.where(np.abs(x) > 0.5, x, np.float32(0)))


@pytest.mark.parametrize(
    ("source", "target"),
    [("FLOAT16", "FLOAT"), ("FLOAT", "FLOAT16"), ("FLOAT", "INT32"), ("UINT16", "FLOAT16")],
)
def test_cast_onto_its_own_source(device, square, source, target):
    values = array(np.arange(SIDE * SIDE).reshape(SIDE, SIDE) % 2000, source)
    x, out = square.but(dtype=source), square.but(dtype=target)
    x.write(values)
    device.call("Cast", x, target, out)
    assert_identical(out.read(), array(values, target))


def test_an_output_that_overlaps_itself_gets_the_same_values_on_any_threads(device, square):
    out = empty(square.dims, "FLOAT", strides=(1, 1))
    device.call("Softshrink", square, Scalar(0.5), out)
    assert out.read()[0, 0] == shrunk(square.read())[0, 0]


def test_outputs_may_overlap_each_other(device):
    both = empty((1,), "FLOAT")
    device.call("NLLLoss", tensor([[-5, -6]]), tensor([1], "INT64"), None, SUM, -100, both, both)
    assert both.read()[0] in (6, 1)
