"""What a call must give, according to the reference of the operator's entry.

Floats are computed in float64 or complex128, and integers in their own type. A float result may be
off by the reference's `units` times the rounding unit of float32, or of float64 for results of that
precision, times its magnitude. That is its own size plus its sensitivity: how far it moves when
each input tensor changes by a small fraction, divided by that fraction.
"""

import functools
import warnings
from dataclasses import dataclass

import numpy as np
import torch

from support.bounds import DOUBLE_UNIT, UNIT, assert_within
from support.references import reference_of, sample_of
from support.runner import OPERATORS
from support.tensors import (
    DTYPE_NAMES,
    FLOATS,
    PARTS,
    TORCH_DTYPES,
    Bools,
    Floats,
    Ints,
    Scalar,
    ScalarList,
    Tensor,
    TensorList,
    Text,
    array,
    is_whole,
    tensors_in,
    widened,
)

NUDGE = 2.0**-30


class NoResultError(Exception):
    """PyTorch refuses the call, or the output cannot hold a result of that kind."""


@dataclass
class Result:
    values: torch.Tensor
    dtype: str
    error: torch.Tensor | float = 0


def member_count(operator):
    """How many calls of its entry an operator's sample stands for."""
    return 3 if "foreach" in operator.form else 1


@functools.cache
def _inputs_of(name):
    """The entry's inputs, each with whether its sample is an index or a mask."""
    operator = OPERATORS[name]
    parameters = {p.name: p for p in (operator.entry or operator).parameters}

    def fixed_dtype(value):
        first = value[0] if isinstance(value, list) else value
        return isinstance(first, np.ndarray) and first.dtype.kind in "bi" and first.dtype

    return [(parameters[key], fixed_dtype(value)) for key, value in sample_of(operator, 1).items()]


def plain(argument):
    """A descriptor that holds no tensor, as Python's own numbers, tuples and strings."""
    if isinstance(argument, ScalarList):
        return [plain(member) for member in argument.members]
    if isinstance(argument, Scalar):
        number = widened(array(argument.value, argument.dtype)).item()
        return bool(number) if argument.dtype == "BOOL" else number
    if isinstance(argument, Ints | Floats | Bools):
        return tuple(argument.values)
    return argument.value if isinstance(argument, Text) else argument


def entry_calls(name, arguments):
    """The arguments of each call of the entry that this call stands for, without the results."""
    operator = OPERATORS[name]
    lists = [a for a in arguments.values() if isinstance(a, TensorList | ScalarList)]
    is_foreach = "foreach" in operator.form

    def given(parameter, member):
        source = operator.sources.get(parameter.name, parameter.name)
        argument = arguments[source] if isinstance(source, str) else source
        is_list = is_foreach and isinstance(argument, TensorList | ScalarList)
        return argument.members[member] if is_list else argument

    count = len(lists[0].members) if is_foreach else 1
    return [[given(p, member) for p, _ in _inputs_of(name)] for member in range(count)]


def bind(name, function, call, dtype, torch_dtype):
    """`function` with the arguments of a call of the entry. `torch_dtype` gives the type to compute
    in for each of ours. `dtype` is the result's, which an entry with no input tensor needs."""

    def convert(parameter, fixed, argument):
        if isinstance(argument, TensorList):
            return [convert(parameter, fixed, member) for member in argument.members]
        if isinstance(argument, Tensor):
            values = widened(argument.read())
            if fixed is not False:
                return torch.from_numpy(values.astype(fixed))
            return torch.from_numpy(values).to(torch_dtype(argument.dtype))
        if parameter.type == "aclDataType":
            return torch_dtype(argument)
        if parameter.kind == "Tensor" and argument is not None:
            number = plain(argument)
            return torch.from_numpy(np.array(number))
        return plain(argument)

    inputs = _inputs_of(name)
    options = {} if any(p.is_tensor for p, _ in inputs) else {"dtype": torch_dtype(dtype)}
    values = [convert(*each, argument) for each, argument in zip(inputs, call, strict=True)]
    return functools.partial(function, *values, **options)


def _each_tensor(values, change):
    return [
        _each_tensor(v, change) if isinstance(v, list) else change(v) if torch.is_tensor(v) else v
        for v in values
    ]


def _is_fractional(values):
    return values.is_floating_point() or values.is_complex()


def _run(bound, change=torch.clone):
    """A list of tensors for each output."""
    with warnings.catch_warnings(action="ignore"):
        returned = bound.func(*_each_tensor(bound.args, change), **bound.keywords)
    outputs = returned if isinstance(returned, tuple) else [returned]
    return [[] if o is None else o if isinstance(o, list) else [o] for o in outputs]


def _wide(dtype):
    return torch.complex128 if dtype in PARTS else torch.float64


def _own_or_wide(dtype):
    return TORCH_DTYPES.get(dtype, torch.int8) if is_whole(dtype) else _wide(dtype)


def _int64_or_wide(dtype):
    return torch.int64 if is_whole(dtype) else _wide(dtype)


def _sensitivities(bound, outputs, is_elementwise):
    """Of the two directions, the lesser change counts, so that a jump widens no tolerance."""
    inputs = []
    _each_tensor(bound.args, inputs.append)
    totals = [[0] * len(output) for output in outputs]
    generator = torch.Generator().manual_seed(0)
    for nudged in filter(_is_fractional, inputs):
        step = nudged * NUDGE * (torch.randint(2, nudged.shape, generator=generator) * 2 - 1)
        sides = [
            _run(bound, lambda v, old=nudged, new=new: new if v is old else v.clone())
            for new in (nudged + step, nudged - step)
        ]
        for i, output in enumerate(outputs):
            for j, values in enumerate(output):
                if _is_fractional(values) and values.numel():
                    change = torch.minimum(*((side[i][j] - values).abs() for side in sides))
                    change = change.nan_to_num(0, 0) / NUDGE
                    totals[i][j] += change if is_elementwise else change.max()
    return totals


def _result_dtype(values, leading):
    """PyTorch's type for a result that was computed in a wider one."""
    if values.is_complex():
        by_part = {part: name for name, part in PARTS.items()}
        return leading if leading in PARTS else by_part.get(leading, "COMPLEX64")
    if values.is_floating_point():
        return "FLOAT" if is_whole(leading) else PARTS.get(leading, leading)
    return DTYPE_NAMES[values.dtype]


def _kind(dtype):
    return 0 if dtype == "BOOL" else 1 if is_whole(dtype) else 3 if dtype in PARTS else 2


def _entry_results(name, call, dtype, with_errors):
    """A list of results for each output of the entry."""
    operator, inputs = OPERATORS[name], _inputs_of(name)
    reference = reference_of(operator)
    given = list(zip(inputs, call, strict=True))
    typed = [t.dtype for (_, fixed), a in given if fixed is False for t in tensors_in(a)]
    asked = [argument for (p, _), argument in given if p.type == "aclDataType"]
    leading = [*asked, *typed, dtype][0]

    # PyTorch lacks kernels for some integer types.
    for torch_dtype in (_own_or_wide, _int64_or_wide, _wide):
        try:
            bound = bind(name, reference.function, call, dtype, torch_dtype)
            outputs = _run(bound)
            break
        except (RuntimeError, TypeError) as error:
            if torch_dtype is _wide or not any(map(is_whole, [*typed, leading])):
                raise NoResultError(error) from error

    flat = [values for output in outputs for values in output]
    if any(map(is_whole, typed)) and all(map(_is_fractional, flat)):
        # Integers are promoted to the result's type, and the rest is done in float64.
        promoted = torch.float32 if is_whole(leading) else torch.float64
        bound = bind(
            name,
            reference.function,
            call,
            dtype,
            lambda own: promoted if is_whole(own) else _wide(own),
        )
        widen = _each_tensor(bound.args, lambda v: v.double() if v.dtype == promoted else v)
        bound = functools.partial(bound.func, *widen, **bound.keywords)
        outputs = _run(bound)

    def result(parameter, values, sensitivity):
        own = _result_dtype(values, leading)
        if own in FLOATS and parameter.name in reference.at_least_float:
            own = "FLOAT"
        stands_in = torch_dtype is _int64_or_wide or leading == "INT4"
        if stands_in and own in ("INT64", "INT8") and leading in parameter.dtypes:
            own = leading
        if own not in parameter.dtypes:
            if own in PARTS:
                raise NoResultError(f"{parameter.name} cannot be complex")
            own = parameter.dtypes[0]
        if not _is_fractional(values):
            return Result(torch.from_numpy(widened(array(widened(values), own))), own)
        unit = DOUBLE_UNIT if own in ("DOUBLE", "COMPLEX128") else UNIT
        # The last term is the reference's own error, where it cancels terms of about 1.
        error = unit * (values.abs().nan_to_num(0, 0) + sensitivity) + DOUBLE_UNIT
        return Result(values, own, reference.units * error)

    if with_errors and reference.units:
        sensitivities = _sensitivities(bound, outputs, reference.is_elementwise)
    else:
        sensitivities = [[0] * len(output) for output in outputs]
    parameters = [p for p in (operator.entry or operator).parameters if p.is_output]
    return {
        p.name: [result(p, *each) for each in zip(output, sensitivity, strict=True)]
        for p, output, sensitivity in zip(parameters, outputs, sensitivities, strict=True)
    }


def results_of(name, arguments, dtype="FLOAT", with_errors=False):
    """A list of results for each output, by its name. The arguments of results are not read."""
    operator, results = OPERATORS[name], {}
    for call in entry_calls(name, arguments):
        for key, found in _entry_results(name, call, dtype, with_errors).items():
            results.setdefault(operator.sources.get(key, key), []).extend(found)
    for parameter in operator.parameters:
        if parameter.is_output and not parameter.is_result:
            given = tensors_in(arguments[parameter.name])
            for result, output in zip(results[parameter.name], given, strict=True):
                if _kind(result.dtype) > _kind(output.dtype):
                    raise NoResultError(f"{output.dtype} cannot hold {result.dtype}")
    return results


def assert_results(name, arguments, results):
    """Holds the outputs of a call that has been made to `results_of` its arguments before."""
    for parameter in OPERATORS[name].parameters:
        if parameter.is_output:
            outputs = tensors_in(arguments[parameter.name])
            for output, result in zip(outputs, results[parameter.name], strict=True):
                try:
                    assert_within(output, result.values, result.error)
                except AssertionError as error:
                    error.add_note(f"In {parameter.name}, of type {output.dtype}")
                    raise
