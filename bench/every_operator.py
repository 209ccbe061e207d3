"""A contest for every operator, from the sample and the reference in its family's references.py."""

import copy
import ctypes
from collections.abc import Sequence
from ctypes import c_int64, c_size_t, c_void_p
from functools import partial
from typing import Any

import torch

from api import Call, Foothill, Handle
from contests import Contest
from sized_contest import spare_pytorch_page_faults
from support import expected, references, samples, tensors
from support.runner import OPERATORS

# Most samples then have 2^18 to 2^19 elements.
SIZE = 2**14


def names() -> list[str]:
    return [name for name, operator in OPERATORS.items() if references.has_reference(operator)]


def _counted(kind: Any, values: Sequence[Any]) -> tuple[Any, c_size_t]:
    return (kind * len(values))(*values), c_size_t(len(values))


class _DeviceArguments:
    """A sample's arguments, as descriptors over device memory."""

    def __init__(self, api: Foothill) -> None:
        self._api = api
        self._memory: dict[int, torch.Tensor] = {}

    def memory_of(self, tensor: Any) -> torch.Tensor:
        if id(tensor) not in self._memory:
            raw = torch.from_numpy(tensor.buffer.bytes)
            self._memory[id(tensor)] = self._api.zeros(raw.shape, torch.uint8).copy_(raw)
        return self._memory[id(tensor)]

    def convert(self, kind: str, argument: Any) -> Handle | float:
        if argument is None:
            return Handle(None)
        if kind == "Value":
            number: float = tensors.DTYPES[argument][0] if isinstance(argument, str) else argument
            return number
        if kind == "String":
            return self._api.text(argument.value)
        return self._create(kind, argument, owned=True)

    def _create(self, kind: str, argument: Any, owned: bool) -> Handle:
        fields: tuple[Any, ...]
        if kind.endswith("Array"):
            return self._api.sequence(kind, argument.values)
        if kind.endswith("List"):  # A list ends its members.
            members = [self._create(kind.removesuffix("List"), m, False) for m in argument.members]
            return self._api.sequence(kind, [member.value for member in members])
        if kind == "Scalar":
            raw = tensors.array(argument.value, argument.dtype).tobytes()
            fields = (ctypes.create_string_buffer(raw), tensors.DTYPES[argument.dtype][0])
        else:
            dtype, layout = tensors.DTYPES[argument.dtype][0], tensors.FORMATS[argument.format]
            strides, _ = _counted(c_int64, argument.strides)
            memory = (None, c_size_t(0), c_void_p(self.memory_of(argument).data_ptr()))
            fields = (
                *_counted(c_int64, argument.dims),
                dtype,
                strides,
                c_int64(0),
                layout,
                *memory,
            )
        return self._api.create(kind, *fields, owned=owned)


def _in_turn(calls: Sequence[Call]) -> Call:
    return calls[0] if len(calls) == 1 else lambda: [call() for call in calls]


def contest(name: str, api: Foothill) -> Contest:
    """In FLOAT, if the operator takes it. PyTorch allocates its results."""
    spare_pytorch_page_faults()
    operator, arguments = OPERATORS[name], samples.sample_call(name, size=SIZE)
    reference = references.reference_of(operator)
    results = expected.results_of(name, arguments, with_errors=True)
    peer = [
        expected.bind(
            name, reference.twin or reference.function, call, "FLOAT", tensors.TORCH_DTYPES.get
        )
        for call in expected.entry_calls(name, arguments)
    ]
    device = _DeviceArguments(api)
    values = [device.convert(p.kind, arguments[p.name]) for p in operator.parameters]

    # Updating a tensor again and again would drive it to zero or infinity, so both sides reset it.
    updated = [
        t for p in operator.parameters if p.updated for t in tensors.tensors_in(arguments[p.name])
    ]
    resets = [partial(memory.copy_, memory.clone()) for memory in map(device.memory_of, updated)]

    def with_new_outputs() -> Call:
        """A call that sets its output's shape leaves that descriptor too small for the next."""
        fresh = zip(operator.parameters, values, strict=True)
        given = [device.convert(p.kind, arguments[p.name]) if p.is_result else v for p, v in fresh]
        return api.operator(f"aclnn{name}", *given)

    ours = api.operator(f"aclnn{name}", *values)
    written = copy.deepcopy(arguments)
    for key, members in results.items():
        if key is None:  # A result of the entry that this variant lacks.
            continue
        outputs = zip(
            tensors.tensors_in(arguments[key]),
            tensors.tensors_in(written[key]),
            members,
            strict=True,
        )
        for given, output, result in outputs:
            output.buffer.bytes[:] = device.memory_of(given).numpy()
            if output.dims != (dims := tuple(result.values.shape)):
                output.dims, output.strides = dims, tensors.contiguous_strides(dims)
    expected.assert_results(name, written, results)
    if reference.capacity:
        ours = with_new_outputs
    return Contest(_in_turn([*resets, ours]), {"PyTorch": _in_turn([*resets, *peer])})
