"""Arguments by a short notation, and a valid call of every operator at any size."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from support.expected import member_count, results_of
from support.references import SAME_DTYPE, Values, reference_of, sample_of
from support.runner import INVALID, OPERATORS
from support.tensors import (
    Bools,
    Floats,
    Ints,
    Scalar,
    ScalarList,
    Tensor,
    TensorList,
    Text,
    array,
    empty,
    is_whole,
    tensor,
)

# Sizes of samples. The second fills several vectors, and the third is worth several threads.
SMALL, MEDIUM, LARGE = 1, 2**6, 2**12

_DESCRIPTORS = (Tensor, TensorList, Scalar, ScalarList, Ints, Floats, Bools, Text)
_WRAPPERS = {"IntArray": Ints, "FloatArray": Floats, "BoolArray": Bools, "String": Text}
_SCALAR_DTYPES = {bool: "BOOL", int: "INT64", float: "DOUBLE", complex: "COMPLEX128"}


@dataclass
class Out:
    dims: tuple
    dtype: str | None = None
    contiguous: bool = False  # Whatever layouts the other tensors get.


def _own_dtype(parameter, dtype):
    if parameter.kind == "TensorList" and parameter.name == "indices":
        return "INT64"  # Such a list takes other types only in the members that skip an axis.
    return dtype if dtype in parameter.dtypes else next(iter(parameter.dtypes), None)


def arguments_for(name, values, dtype="FLOAT", rng=None):
    """By parameter name. Arrays and `Out` become tensors of `dtype` where that is allowed, and
    numbers and tuples what their parameter takes. `values` leaves out what must be null."""

    def as_tensor(value, own):
        if isinstance(value, Out):
            return empty(value.dims, value.dtype or own, None if value.contiguous else rng)
        return value if isinstance(value, Tensor) else tensor(value, own, rng)

    def as_scalar(value):
        if isinstance(value, Scalar):
            return value
        if isinstance(value, complex):
            return Scalar(value, "COMPLEX128")
        return Scalar(value, "INT64" if isinstance(value, int) else "FLOAT")

    def convert(parameter, value):
        own = _own_dtype(parameter, dtype)
        if value is None or isinstance(value, _DESCRIPTORS) or parameter.kind == "Value":
            return value
        if parameter.kind == "TensorList":
            return TensorList([as_tensor(member, own) for member in value])
        if parameter.kind == "ScalarList":
            return ScalarList([as_scalar(member) for member in value])
        if parameter.kind == "Tensor":
            return as_tensor(value, own)
        return as_scalar(value) if parameter.kind == "Scalar" else _WRAPPERS[parameter.kind](value)

    parameters = OPERATORS[name].parameters
    given = zip(OPERATORS[name].planned.values(), values, strict=True)
    return dict.fromkeys(p.name for p in parameters) | {p.name: convert(p, v) for p, v in given}


def result_of(device, name, *values, dtype="FLOAT", rng=None):
    """The output that the call has filled, or a list if it has several."""
    arguments = arguments_for(name, values, dtype, rng)
    device.call(name, *arguments.values())
    outputs = [arguments[p.name] for p in OPERATORS[name].parameters if p.is_output]
    return outputs[0] if len(outputs) == 1 else outputs


def dtypes_of(name):
    """Each type that one of the operator's inputs takes, or else its output."""
    tensors = [p for p in OPERATORS[name].planned.values() if p.is_tensor]
    inputs = [p for p in tensors if not p.is_result] or tensors
    return list(dict.fromkeys(dtype for p in inputs for dtype in p.dtypes))


def _scalar_for(number, dtype):
    """A scalar that does not promote tensors of `dtype`, in a type that PyTorch would send."""
    if dtype == "BOOL":
        number = bool(number)
    elif is_whole(dtype):
        number = int(number) if number == int(number) else math.ceil(number) + 1
        number = abs(number) if dtype.startswith("U") else number
    elif dtype in ("DOUBLE", "COMPLEX128") and number != int(number):
        number *= 1 + 2.0**-30  # So that float32 cannot hold it.
    return Scalar(number, _SCALAR_DTYPES[type(number)])


def sample_inputs(name, dtype, size, any_dtype=False):
    """The sample's arguments but for the results, by parameter name. A variant's are its entry's,
    with a number for a tensor that it takes as a scalar, and one sample for each place in a list.

    With `any_dtype`, random tensors have `dtype` even if the operator does not take it.
    """
    operator, rng = OPERATORS[name], np.random.default_rng(size)
    own = {p.name: p for p in operator.planned.values()}
    tensors = [p for p in own.values() if p.is_tensor]
    is_taken = any_dtype or any(dtype in p.dtypes for p in tensors)
    scalar_dtype = dtype if is_taken else tensors[0].dtypes[0]

    def drawn(parameter, value, member):
        own_dtype = _own_dtype(parameter, dtype)
        if value is SAME_DTYPE:
            output = next(p for p in tensors if p.is_output)
            return dtype if any_dtype else _own_dtype(output, dtype)
        if value is None or not parameter.dtypes:
            return value
        if isinstance(value, list):
            return [drawn(parameter, each, place) for place, each in enumerate(value)]
        if parameter.is_tensor and not isinstance(value, Values):
            return array(value, own_dtype)
        if parameter.is_tensor:
            values = value.draw(dtype if any_dtype else own_dtype, rng, in_eighths=size == SMALL)
            return tensor(values, dtype) if any_dtype else values
        number = value.typical if isinstance(value, Values) else value
        return _scalar_for(number + member * (parameter.kind == "ScalarList"), scalar_dtype)

    inputs = {}
    for member, member_size in enumerate([size, SMALL, size][: member_count(operator)]):
        for key, value in sample_of(operator, member_size).items():
            if not isinstance(source := operator.sources.get(key, key), str):
                continue
            if "foreach" in operator.form and own[source].kind.endswith("List"):
                inputs.setdefault(source, []).append(drawn(own[source], value, member))
            elif member == 0:
                inputs[source] = drawn(own[source], value, member)
    return inputs


def with_outputs(name, inputs, dtype="FLOAT"):
    """In the notation of `arguments_for`, with outputs of the reference's shapes and types."""
    operator = OPERATORS[name]
    values = {p.name: inputs.get(p.name) for p in operator.planned.values()}
    results = results_of(name, arguments_for(name, values.values(), dtype), dtype)
    capacity = reference_of(operator).capacity

    def out(result):
        if capacity:
            return Out(capacity(*inputs.values()), result.dtype, contiguous=True)
        return Out(result.values.shape, result.dtype)

    for p in operator.parameters:
        if p.is_result and results[p.name]:
            outs = [out(result) for result in results[p.name]]
            values[p.name] = outs if p.kind == "TensorList" else outs[0]
    return list(values.values())


@functools.lru_cache(maxsize=256)
def _small_sample(name, dtype):
    return with_outputs(name, sample_inputs(name, dtype, SMALL), dtype)


def sample_call(name, dtype="FLOAT", rng=None, size=SMALL):
    """The sample's arguments by name. `rng` chooses the layouts, and changes no value."""
    if size == SMALL:
        return arguments_for(name, _small_sample(name, dtype), dtype, rng)
    values = with_outputs(name, sample_inputs(name, dtype, size), dtype)
    return arguments_for(name, values, dtype, rng)


def assert_refused(planner, name, words, status=INVALID, **changes):
    """Makes the sample call with some arguments changed, in the notation of `arguments_for`."""
    arguments = sample_call(name) | changes
    assert len(arguments) == len(OPERATORS[name].parameters)
    values = [arguments[p.name] for p in OPERATORS[name].planned.values()]
    planner.refuses(status, [words], name, *arguments_for(name, values).values())
