"""Every operator gives its reference's values: in each type, on any number of threads, for special
values, and with scalars of each type."""

import itertools

import ml_dtypes
import numpy as np
import pytest

from support.every_operator import (
    assert_as_reference,
    callable_dtypes,
    check_each,
    has_result,
    operators,
    operators_with,
    outputs_of,
    parameters_of,
)
from support.expected import assert_results, results_of
from support.references import reference_of
from support.runner import INVALID, OPERATORS
from support.samples import (
    LARGE,
    MEDIUM,
    SMALL,
    arguments_for,
    dtypes_of,
    sample_call,
    sample_inputs,
    with_outputs,
)
from support.tensors import FLOATS, INTEGERS, SMALL_FLOATS, Scalar, array, array_type


def is_scalar(parameter):
    return parameter.kind in ("Scalar", "ScalarList")


def among(name, dtypes):
    """Those of `dtypes` that the operator takes, or else its first."""
    taken = dtypes_of(name)
    return callable_dtypes(name, [dtype for dtype in dtypes if dtype in taken] or taken[:1])


@operators()
def test_values_in_every_dtype(devices, name):
    dtypes = callable_dtypes(name, dtypes_of(name))
    assert dtypes

    def check(dtype):
        inputs = sample_inputs(name, dtype, MEDIUM)
        if dtype in dtypes:
            assert_as_reference(devices, name, inputs, dtype)
        else:
            values = [inputs[p.name] for p in OPERATORS[name].planned.values()]
            devices[-1].refuses(
                INVALID, [dtype], name, *arguments_for(name, values, dtype).values()
            )

    check_each(dtypes_of(name), check)


# These never use a second thread, although their entry does for another variant or type.
ONE_THREAD = {"SearchSorteds": ["FLOAT", "DOUBLE"], "Dot": ["DOUBLE"]}


@operators()
def test_a_large_sample_on_several_threads(devices, name):
    """The device compares the bits from 7, 2 and 1 threads. DOUBLE shows a change in the order of
    a sum that rounding to FLOAT would hide."""
    device, dtypes = devices[-1], among(name, ["FLOAT", "DOUBLE"])
    assert_as_reference([device], name, sample_inputs(name, dtypes[0], LARGE), dtypes[0])
    if reference_of(OPERATORS[name]).one_thread:
        assert not device.threaded, "it uses threads now, so remove one_thread from its reference"
        return
    for dtype in dtypes[1:] if device.threaded else dtypes:
        for size in (LARGE, 4 * LARGE, 16 * LARGE):
            outputs_of(device, name, sample_call(name, dtype, size=size))
            if device.threaded:
                break
        if dtype in ONE_THREAD.get(name, ()):
            assert not device.threaded, f"it uses threads in {dtype}, so correct ONE_THREAD"
        else:
            assert device.threaded, f"no second thread ran in {dtype}, so nothing was compared"


@operators(lambda operator: reference_of(operator).is_elementwise)
@pytest.mark.parametrize("shape", [(), (0,), (2, 0)])
def test_rankless_and_empty_tensors(planner, name, shape):
    def reshaped(value):
        if isinstance(value, list):
            return list(map(reshaped, value))
        return np.resize(value, shape) if isinstance(value, np.ndarray) else value

    dtype = among(name, ["FLOAT"])[0]
    inputs = {key: reshaped(value) for key, value in sample_inputs(name, dtype, SMALL).items()}
    assert_as_reference([planner], name, inputs, dtype)


def has_special_values(operator):
    reference = reference_of(operator)
    return (
        reference.is_elementwise
        and not reference.finite_only
        and "FLOAT" in dtypes_of(operator.name)
    )


@operators(has_special_values)
def test_special_values(devices, name):
    """In every combination. The extremes are for one input only, since with more an intermediate
    result may overflow in PyTorch too."""

    def check(dtype):
        inputs, info = sample_inputs(name, dtype, SMALL), ml_dtypes.finfo(array_type(dtype))
        members = {k: v if isinstance(v, list) else [v] for k, v in inputs.items()}
        arrays = {k: v for k, v in members.items() if isinstance(v[0], np.ndarray)}
        sizes = [0, 0.5, 1, 30, np.inf]
        if len(arrays) == 1:
            sizes += map(float, [info.smallest_subnormal, info.tiny, 1000, info.max])
        special = [np.nan, *map(float, sizes), *(-float(size) for size in sizes)]
        grids = np.meshgrid(*[special] * min(len(arrays), 3))
        for (key, old), grid in zip(arrays.items(), itertools.cycle(grids)):
            is_mask = old[0].dtype != array_type(dtype)
            new = grid > 0 if is_mask else array(grid, dtype)
            inputs[key] = [new] * len(old) if isinstance(inputs[key], list) else new
        assert_as_reference(devices, name, inputs, dtype)

    check_each(among(name, [*FLOATS, "DOUBLE"]), check)


def with_scalar(inputs, key, scalar):
    return inputs | {key: [scalar] * len(inputs[key]) if isinstance(inputs[key], list) else scalar}


@operators_with(is_scalar)
def test_a_scalar_of_any_real_type_is_accepted(planner, name):
    dtype = among(name, ["FLOAT"])[0]
    inputs = sample_inputs(name, dtype, SMALL)
    scalars = [Scalar(2, own) for own in INTEGERS if own != "INT4"]
    number = 1 if dtype in INTEGERS else 1.5
    scalars += [Scalar(number, own) for own in (*FLOATS, "DOUBLE", *SMALL_FLOATS)]

    def check(case):
        key, scalar = case
        if not has_result(name, with_scalar(inputs, key, scalar), dtype):
            scalar = Scalar(1, scalar.dtype)  # A probability can be no larger.
        assert_as_reference([planner], name, with_scalar(inputs, key, scalar), dtype)

    check_each(itertools.product([p.name for p in parameters_of(name, is_scalar)], scalars), check)


@operators_with(is_scalar)
def test_the_scalars_that_pytorch_sends_are_honoured_or_refused(planner, name):
    def check(case):
        dtype, key, scalar = case
        usual = sample_inputs(name, dtype, SMALL)
        inputs = with_scalar(usual, key, scalar)
        # PyTorch refuses some BOOL scalars that can only mean 1.
        meant = inputs
        if scalar.dtype == "BOOL" and not has_result(name, inputs, dtype):
            meant = with_scalar(usual, key, Scalar(1, "INT64"))
        is_defined = has_result(name, meant, dtype)
        values = with_outputs(name, meant if is_defined else usual, dtype)
        values[[p.name for p in OPERATORS[name].planned.values()].index(key)] = inputs[key]
        arguments = arguments_for(name, values, dtype)
        if planner.runners[0].send(name, list(arguments.values())).status != 0:
            assert not (scalar.dtype == "BOOL" and is_defined), "BOOL is refused"
            planner.refuses(INVALID, [], name, *arguments.values())
            return
        assert is_defined, "it is accepted, but the reference has no result for it"
        results = results_of(
            name,
            arguments_for(name, with_outputs(name, meant, dtype), dtype),
            dtype,
            with_errors=True,
        )
        planner.call(name, *arguments.values())
        assert_results(name, arguments, results)

    def scalars(dtype):
        has_tensors = parameters_of(name, lambda p: p.is_tensor and not p.is_result)
        whole = 2**53 + 1 if dtype == "INT64" and has_tensors else 3
        numbers = {"DOUBLE": 1.3, "INT64": whole, "BOOL": True, "COMPLEX128": 1.5 + 0.5j}
        return [Scalar(number, own) for own, number in numbers.items()]

    dtypes = among(name, ["FLOAT", "DOUBLE", "INT64", "COMPLEX128"])
    keys = [p.name for p in parameters_of(name, is_scalar)]
    check_each([(d, key, scalar) for d in dtypes for key in keys for scalar in scalars(d)], check)
