"""The checks that the other tests rely on fail when they should."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from support.bounds import assert_within, exact
from support.every_operator import check_each
from support.expected import assert_results, results_of
from support.references import reference_of
from support.runner import OPERATORS, Device, Reply
from support.samples import LARGE, MEDIUM, sample_call
from support.tensors import DTYPES, array, assert_identical, equal, tensor

BIG = 2**53


@pytest.mark.parametrize(
    ("actual", "right", "wrong"),
    [
        (array([BIG + 1], "INT64"), [BIG + 1], [BIG]),
        (array([BIG + 1], "INT64"), torch.tensor([BIG + 1]), np.float64([BIG + 1])),
        (np.uint64([2**64 - 1]), [2**64 - 1], [2**64 - 2]),
        (np.uint64([2**64 - 1]), [2**64 - 1], [-1]),
        (array([1 + 2j], "COMPLEX64"), [1 + 2j], [1 - 2j]),
        (array([1 + 2j], "COMPLEX32"), torch.tensor([1 + 2j]), [1]),
        (array([complex(math.nan, 1)], "COMPLEX128"), [complex(math.nan, 1)], [math.nan]),
        (array([1], "FLOAT"), [1 + 0j], [1 + 1e-30j]),
        (array([-0.0, math.nan], "BF16"), [0, math.nan], [0, 0]),
        (array([1, 1], "BOOL"), 1, [1, 1, 1]),
    ],
)
def test_equal_is_exact(actual, right, wrong):
    equal(actual, right)
    with pytest.raises(AssertionError):
        equal(actual, wrong)


def test_exact_loses_nothing():
    assert exact(tensor([BIG + 1, -3], "INT64")).tolist() == [BIG + 1, -3]
    assert exact(tensor(np.uint64([2**64 - 1]), "UINT64")).tolist() == [2**64 - 1]
    assert exact(tensor([1 + 2j], "COMPLEX32")).tolist() == [1 + 2j]
    for dtype in DTYPES:
        assert exact(tensor([0, 1], dtype)).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("dtype", "actual", "right", "wrong"),
    [
        ("FLOAT", 1, 1 + 2**-25, 1 + 2**-23),
        ("FLOAT16", math.inf, 1e6, 65504),
        ("BF16", math.nan, math.nan, math.inf),
        ("FLOAT8_E5M2", 1, 1.1, 1.2),
        ("DOUBLE", 1, 1, 1 + 2**-51),
        ("INT64", BIG + 1, BIG + 1, BIG),
        ("COMPLEX64", 1 + 1j, complex(1, 1 + 2**-25), complex(1, 1 + 2**-23)),
        ("FLOAT", 1, 1, 1 + 1j),
    ],
)
def test_with_no_error_only_the_rounding_is_allowed(dtype, actual, right, wrong):
    assert_within(tensor([actual], dtype), np.array([right]), 0)
    with pytest.raises(AssertionError):
        assert_within(tensor([actual], dtype), np.array([wrong]), 0)


def test_identical_tells_the_zeros_apart_but_not_nans():
    assert_identical(np.float32([math.nan]), -np.float32([math.nan]))
    for zero in (np.float32([0]), np.complex64([0])):
        with pytest.raises(AssertionError):
            assert_identical(zero, -zero)


@pytest.mark.parametrize("name", ["Div", "ReduceSum", "Norm", "TriangularSolve"])
def test_a_double_result_with_the_precision_of_float_fails(planner, name):
    arguments = sample_call(name, "DOUBLE", size=MEDIUM)
    results = results_of(name, arguments, "DOUBLE", with_errors=True)
    planner.call(name, *arguments.values())
    assert_results(name, arguments, results)
    out = arguments[next(iter(results))]
    out.write(out.read().astype(np.float32).astype(np.float64))
    with pytest.raises(AssertionError, match="are wrong"):
        assert_results(name, arguments, results)


def test_a_jump_in_the_reference_widens_no_tolerance():
    arguments = sample_call("Hardshrink") | {"self": tensor([0.5])}
    (result,) = results_of("Hardshrink", arguments, with_errors=True)["out"]
    assert (result.values.item(), arguments["lambd"].value) == (0, 0.5)
    assert result.error.item() < 1e-14


def test_the_runner_tells_whether_a_second_thread_ran(new_device):
    for threads, size, is_shared in [(2, LARGE, True), (2, 1, False), (1, LARGE, False)]:
        device = new_device(threads=threads)
        device.call("Softmax", *sample_call("Softmax", size=size).values())
        assert device.threaded == is_shared


class FixedRunner:
    def __init__(self, written):
        self._reply = Reply(0, "", [written], {}, threaded=True)

    def send(self, *_):
        return self._reply

    def diagnostics(self):
        return ""


def test_thread_counts_that_disagree_fail():
    device = Device(FixedRunner(b"1"), FixedRunner(b"1"), FixedRunner(b"2"))
    with pytest.raises(AssertionError, match="depends on the thread count"):
        device.call("InplaceZero", tensor([1], "INT8"))


def test_a_write_outside_the_output_fails():
    first_of_two = tensor([1, 1], "INT8").but(dims=(1,))
    Device(FixedRunner(b"\0\1")).call("InplaceZero", first_of_two)
    with pytest.raises(AssertionError, match="wrote outside"):
        Device(FixedRunner(b"\0\0")).call("InplaceZero", first_of_two)


def test_a_missing_reference_says_what_to_add():
    with pytest.raises(AssertionError, match=r"Add Novel to REFERENCES in src/ops/cast/references"):
        reference_of(replace(OPERATORS["Cast"], name="Novel"))


def test_each_failing_case_is_named():
    with pytest.raises(AssertionError, match=r"(?s)^2: .*\n4: "):
        check_each([1, 2, 3, 4], lambda case: equal(case % 2, 1))
