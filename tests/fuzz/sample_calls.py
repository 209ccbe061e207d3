"""Writes each operator's sample, in each of its types, as an input of the fuzz target `calls`.

Usage: sample_calls.py FOLDER
"""

import struct
import sys
from pathlib import Path

import numpy as np

from support.every_operator import callable_dtypes
from support.runner import OPERATORS
from support.samples import dtypes_of, sample_call
from support.tensors import (
    DTYPES,
    FORMATS,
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
)

# Longer data repeats, unless it may be indices.
MOST_BYTES = 256


def line_of(name, dtype="FLOAT", tag="ND", data=b"", numbers=()):
    fields = [name, DTYPES[dtype][0], FORMATS[tag], 0, 0, f"x{data.hex()}", *map(int, numbers)]
    return " ".join(map(str, fields))


def lines_of(parameter, argument):
    name = parameter.name
    match argument:
        case None:
            return []
        case TensorList() | ScalarList():
            return [line for member in argument.members for line in lines_of(parameter, member)]
        case Tensor():
            data = b"" if parameter.is_result else argument.read().tobytes()
            data = data if is_whole(argument.dtype) else data[:MOST_BYTES]
            return [line_of(name, argument.dtype, argument.format, data, argument.dims)]
        case Scalar():
            data = array(argument.value, argument.dtype).tobytes()
            return [line_of(name, argument.dtype, data=data)]
        case Ints() | Bools():
            return [line_of(name, numbers=argument.values)]
        case Floats():
            return [line_of(name, data=np.array(argument.values, np.float32).tobytes())]
        case Text():
            return [line_of(name, data=argument.value.encode())]
    number = DTYPES[argument][0] if isinstance(argument, str) else argument
    whole = 0 if isinstance(number, float) else number
    return [line_of(name, data=struct.pack("d", number), numbers=[whole])]


def write_sample_calls(folder, most_dtypes=None):
    folder.mkdir(parents=True, exist_ok=True)
    for name, operator in OPERATORS.items():
        for dtype in callable_dtypes(name, dtypes_of(name))[:most_dtypes]:
            arguments = sample_call(name, dtype)
            lines = [line for p in operator.parameters for line in lines_of(p, arguments[p.name])]
            written = "\n".join([f"aclnn{name} succeeds", *lines, ""])
            (folder / f"{name}_{dtype}").write_text(written)


if __name__ == "__main__":
    write_sample_calls(Path(sys.argv[1]))
