"""Tools for the tests that every operator inherits from its entry and its reference."""

import pytest

from support.expected import NoResultError, assert_results, results_of
from support.references import has_reference
from support.runner import OPERATORS
from support.samples import arguments_for, sample_inputs, with_outputs
from support.tensors import assert_identical, tensors_in

MOST_FAILURES_SHOWN = 12


def operators(chosen=lambda operator: True):
    """Runs a test once for each operator that `chosen` accepts. One without a reference fails a
    test of its own instead."""
    names = [name for name, o in OPERATORS.items() if has_reference(o) and chosen(o)]
    return pytest.mark.parametrize("name", names)


def operators_with(chosen):
    """As `operators`, for those with a parameter that `chosen` accepts."""
    return operators(lambda operator: any(map(chosen, operator.planned.values())))


def parameters_of(name, chosen):
    return [parameter for parameter in OPERATORS[name].planned.values() if chosen(parameter)]


def check_each(cases, check):
    """Goes on after a failure, so that one report names every case that fails."""
    failures = []
    for case in cases:
        try:
            check(case)
        except (AssertionError, NoResultError) as error:
            failures.append((case, error))
    if failures:
        lines = [
            f"{case}: {' '.join([str(error)[:400], *getattr(error, '__notes__', [])])}"
            for case, error in failures[:MOST_FAILURES_SHOWN]
        ]
        raise AssertionError("\n".join(lines)) from failures[0][1]


def outputs_of(device, name, arguments):
    """Makes the call, and reads every tensor that it wrote."""
    device.call(name, *arguments.values())
    written = [arguments[p.name] for p in parameters_of(name, lambda p: p.is_output)]
    return [output.read() for argument in written for output in tensors_in(argument)]


def assert_same_outputs(actual, expected):
    for ours, theirs in zip(actual, expected, strict=True):
        assert_identical(ours, theirs)


def assert_as_reference(devices, name, inputs, dtype):
    """Calls each device with `inputs`, which are as `sample_inputs` gives them."""
    values = with_outputs(name, inputs, dtype)
    results = results_of(name, arguments_for(name, values, dtype), dtype, with_errors=True)
    for device in devices:
        arguments = arguments_for(name, values, dtype)
        device.call(name, *arguments.values())
        assert_results(name, arguments, results)


def has_result(name, inputs, dtype):
    try:
        with_outputs(name, inputs, dtype)
    except NoResultError:
        return False
    return True


def callable_dtypes(name, dtypes):
    """Without those in which an in-place variant cannot hold its result."""
    if "inplace" not in OPERATORS[name].form:
        return list(dtypes)
    return [dtype for dtype in dtypes if has_result(name, sample_inputs(name, dtype, 1), dtype)]
