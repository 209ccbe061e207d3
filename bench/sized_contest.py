"""Sets up a case of model_sizes beside PyTorch, and checks that the two agree."""

import ctypes
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch

import compiled
from api import ACL_DTYPES, Call, Foothill, Handle
from contests import Contest
from model_sizes import Sized, Tensors
from support.runner import OPERATORS

SCALARS: dict[type, tuple[Any, torch.dtype]] = {
    bool: (ctypes.c_bool, torch.bool),
    int: (ctypes.c_int64, torch.int64),
    float: (ctypes.c_double, torch.float64),
}


def spare_pytorch_page_faults() -> None:
    """Our results are allocated once. With this, PyTorch's also come from pages in use."""
    trim_threshold, mmap_max = -1, -4
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(mmap_max, 0)
    mallopt(trim_threshold, -1)


def each_tensor(values: Any, change: Callable[[torch.Tensor], Any]) -> Any:
    if isinstance(values, list | tuple):
        return [each_tensor(value, change) for value in values] if tensors_in(values) else values
    return change(values) if torch.is_tensor(values) else values


def tensors_in(values: Any) -> list[torch.Tensor]:
    if isinstance(values, list | tuple):
        return [tensor for value in values for tensor in tensors_in(value)]
    return [values] if torch.is_tensor(values) else []


def described(api: Foothill, kind: str, argument: Any, owned: bool = True) -> Handle | float:
    if argument is None:
        return Handle(None)
    if kind == "Value":
        return ACL_DTYPES[argument] if isinstance(argument, torch.dtype) else argument
    if kind == "String":
        return api.text(argument)
    if kind == "Tensor":
        return api.describe(argument, owned=owned)
    if kind == "Scalar":
        c_type, dtype = SCALARS[type(argument)]
        return api.create(kind, ctypes.byref(c_type(argument)), ACL_DTYPES[dtype], owned=owned)
    if kind.endswith("List"):  # A list ends its members.
        members = [described(api, kind.removesuffix("List"), each, False) for each in argument]
        argument = [member.value for member in members if isinstance(member, Handle)]
    return api.sequence(kind, argument)


def assert_agrees(result: torch.Tensor, right: torch.Tensor) -> None:
    """`right` was computed in float32, in another order. The tests hold the tight bounds."""
    if not result.is_floating_point():
        torch.testing.assert_close(result, right.to(result.dtype), rtol=0, atol=0)
        return
    rounding = torch.finfo(result.dtype).eps
    largest = float(right.nan_to_num(0, 0, 0).abs().max()) if right.numel() else 0
    torch.testing.assert_close(
        result.float(),
        right.float(),
        rtol=rounding,
        atol=max(1e-4, rounding / 4) * largest,
        equal_nan=True,
    )


def _outputs(case: Sized, inputs: Sequence[Any], prepare: Callable[[torch.Tensor], Any]) -> Any:
    """What the call must give, for copies of the inputs that `prepare` makes."""
    given = each_tensor(list(inputs), prepare)
    if case.expected:
        returned = case.expected(*given)
    else:
        returned = case.peer(*(case.peer_inputs(*given) if case.peer_inputs else given))
    count = sum(parameter.is_output for parameter in OPERATORS[case.operator].parameters)
    return [returned] if count == 1 else returned


def _checked_call(case: Sized, inputs: Sequence[Any], api: Foothill) -> tuple[Call, list[Any]]:
    """Also returns the outputs."""
    operator = OPERATORS[case.operator]
    taken = [p.name for p in operator.planned.values() if not p.is_result]
    arguments = dict(zip(taken, inputs, strict=True))
    outputs = [p for p in operator.parameters if p.is_output]
    right = _outputs(case, inputs, lambda t: t.float() if t.itemsize == 2 else t.clone())
    if case.results_like:
        likes = case.results_like(*inputs)
    else:
        own = zip(outputs, _outputs(case, inputs, torch.clone), strict=True)
        likes = [like for parameter, like in own if parameter.is_result]
    for parameter, like in zip((p for p in outputs if p.is_result), likes, strict=True):
        arguments[parameter.name] = each_tensor(like, api.zeros_like)

    values = [described(api, p.kind, arguments.get(p.name)) for p in operator.parameters]
    ours = api.operator(f"aclnn{case.operator}", *values)
    compared = [
        pair
        for parameter, expected in zip(outputs, right, strict=True)
        if expected is not None
        for pair in zip(tensors_in(arguments[parameter.name]), tensors_in(expected), strict=True)
    ]
    if not compared:
        raise AssertionError(f"No result of {case.operator} is checked")
    for result, expected in compared:
        if case.shrinks:
            result = result.flatten()[: expected.numel()].view(expected.shape)
        assert_agrees(result, expected)

    def with_new_output() -> Call:
        """The last call has left the output's descriptor too small."""
        return api.operator(f"aclnn{case.operator}", *values[:-1], arguments[outputs[-1].name])

    if case.shrinks:
        ours = with_new_output
    return ours, [arguments[parameter.name] for parameter in outputs]


def contest(case: Sized, dtype: str, beside_compiled: bool, api: Foothill) -> Contest:
    spare_pytorch_page_faults()
    inputs = case.inputs(Tensors(api, dtype))
    ours, outputs = _checked_call(case, inputs, api)
    theirs = case.peer_inputs(*inputs) if case.peer_inputs else inputs
    made = Contest(ours, {"PyTorch": partial(case.peer, *theirs)})
    if beside_compiled:
        made.peers |= compiled.peers(case.peer, theirs)
    if case.flops:
        made.peers["peak"] = api.multiply_adds(case.flops // 2)
    if case.streams:
        moved = tensors_in([inputs, outputs])
        made.moved_bytes = sum(min(t.nbytes, t.untyped_storage().nbytes()) for t in moved)
        made.peers |= api.copies(made.moved_bytes)
    return made
