"""With no `out`, each Python function gives its reference's shapes, types and values."""

import inspect
import typing

import pytest
import torch

import foothill
from operator_specs import snake_case
from support.bounds import assert_within
from support.every_operator import callable_dtypes, check_each, operators, parameters_of
from support.expected import plain, results_of
from support.samples import dtypes_of, sample_call
from support.tensors import (
    DTYPE_NAMES,
    TORCH_DTYPES,
    Tensor,
    TensorList,
    array,
    as_torch,
    tensor,
    widened,
)

pytestmark = pytest.mark.filterwarnings("ignore:ComplexHalf")


def for_python(parameter, argument, annotation):
    if isinstance(argument, TensorList):
        return [for_python(parameter, member, None) for member in argument.members]
    if isinstance(argument, Tensor):
        return as_torch(argument.read(), argument.dtype)
    if parameter.type == "aclDataType":
        return TORCH_DTYPES[argument]
    if typing.get_origin(annotation) is typing.Literal:
        return typing.get_args(annotation)[argument]
    return plain(argument)


def flattened(returned):
    if torch.is_tensor(returned):
        return [returned]
    return [member for each in returned for member in flattened(each)]


@operators(lambda operator: operator.python)
def test_the_results_are_the_references(name):
    function = getattr(foothill, snake_case(name))
    annotations = [
        p.annotation for p in inspect.signature(function, eval_str=True).parameters.values()
    ]
    inputs = parameters_of(name, lambda p: not p.is_result)
    has_arrays = any(p.is_tensor for p in inputs)

    def check(dtype):
        arguments = sample_call(name, dtype)
        results = results_of(name, arguments, dtype, with_errors=True)
        returned = function(
            *(
                for_python(p, arguments[p.name], annotation)
                for p, annotation in zip(inputs, annotations, strict=False)
            )
        )
        outputs = parameters_of(name, lambda p: p.is_output)
        expected = [(p, result) for p in outputs for result in results[p.name]]
        made = flattened(returned) if has_arrays else [torch.as_tensor(returned)]
        for values, (parameter, result) in zip(made, expected, strict=True):
            own = DTYPE_NAMES[values.dtype]
            right = result.dtype if parameter.is_result else dtype
            assert (own, values.shape) == (right, result.values.shape), parameter.name
            assert_within(tensor(array(widened(values), own), own), result.values, result.error)

    # With no array to follow, the scalars choose between these two.
    dtypes = dtypes_of(name) if has_arrays else ["FLOAT", "INT64"]
    check_each(callable_dtypes(name, [dtype for dtype in dtypes if dtype in TORCH_DTYPES]), check)
