"""Calls operators through the C API, in a call_runner process.

FOOTHILL_TEST_RUNNER is the command for that process, which may be a sanitized build or another
architecture's under an emulator.
"""

import json
import os
import shlex
import struct
import subprocess
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from operator_specs import load_operators
from support.tensors import (
    DTYPES,
    FORMATS,
    Bools,
    Buffer,
    Floats,
    Ints,
    Scalar,
    ScalarList,
    Tensor,
    TensorList,
    Text,
    array,
    codes,
    contiguous_strides,
    tensors_in,
)

ROOT = Path(__file__).resolve().parents[2]
OPERATORS = {operator.name: operator for operator in load_operators()}

NULL_POINTER = 161001
INVALID = 161002
TILING_ERROR = 561002


def clean_environment(**settings):
    """The user's own FOOTHILL_* variables must not change what a test sees."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("FOOTHILL_")}
    return kept | {f"FOOTHILL_{name.upper()}": str(value) for name, value in settings.items()}


@dataclass
class Reply:
    status: int
    message: str
    buffers: list  # The new bytes of each, or None if they are as they were.
    shapes: dict  # What aclGetViewShape gives afterwards for each output, by its place.
    threaded: bool = field(compare=False)  # Whether a second thread did part of the work.


def _describe(argument, buffers):
    if argument is None:
        return None
    if isinstance(argument, Tensor):
        places = [i for i, buffer in enumerate(buffers) if buffer is argument.buffer]
        return {
            "dims": argument.dims,
            "strides": argument.strides,
            "offset": argument.offset,
            "dtype": DTYPES[argument.dtype][0] if argument.dtype in DTYPES else argument.dtype,
            "format": FORMATS.get(argument.format, argument.format),
            "storage": argument.storage,
            "buffer": places[0] if places else None,
            "stale": argument.stale,
        }
    if isinstance(argument, TensorList):
        return {
            "members": [_describe(m, buffers) for m in argument.members],
            "stale": argument.stale,
        }
    if isinstance(argument, Text):
        return {"text": argument.value}
    if isinstance(argument, Scalar):
        raw = list(array(argument.value, argument.dtype).tobytes())
        return {"bytes": raw, "dtype": DTYPES[argument.dtype][0], "stale": argument.stale}
    if isinstance(argument, ScalarList):
        scalars = [_describe(member, buffers) for member in argument.members]
        return {"scalars": scalars, "stale": argument.stale}
    if isinstance(argument, Bools):
        return {"bools": [bool(value) for value in argument.values], "stale": argument.stale}
    if isinstance(argument, Floats):
        bits = codes(array(argument.values, "FLOAT")).tolist()
        return {"float_bits": bits, "stale": argument.stale}
    if isinstance(argument, Ints):
        return {"ints": [int(value) for value in argument.values], "stale": argument.stale}
    number = DTYPES[argument][0] if isinstance(argument, str) else argument
    (real_bits,) = struct.unpack("q", struct.pack("d", number))
    return {"integer": 0 if isinstance(number, float) else int(number), "real_bits": real_bits}


def _buffers_of(arguments):
    found = {id(t.buffer): t.buffer for a in arguments for t in tensors_in(a) if t.buffer}
    return list(found.values())


class Runner:
    """One process, with the given FOOTHILL_* settings."""

    def __init__(self, **settings):
        command = os.environ.get(
            "FOOTHILL_TEST_RUNNER", shlex.quote(f"{ROOT}/build/release/tests/call_runner")
        )
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        self._seen = 0
        self._process = subprocess.Popen(
            shlex.split(command),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            env=clean_environment(**settings) | {"OMP_WAIT_POLICY": "passive"},
        )
        self.simd = self._read_line().strip()

    def _read_line(self):
        line = self._process.stdout.readline().decode()
        assert line, f"call_runner ended with {self._process.wait()}: {self.diagnostics()}"
        return line

    def diagnostics(self):
        """What the process has printed since the last look."""
        printed = os.pread(self._stderr.fileno(), 1 << 20, self._seen)
        self._seen += len(printed)
        return printed.decode()

    def peak_bytes(self):
        """The most memory that the process has had resident."""
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024

    def has_ended(self):
        return self._process.poll() is not None

    def send(self, name, arguments, plan_only=False, deterministic=False):
        buffers = _buffers_of(arguments)
        given = enumerate(zip(OPERATORS[name].parameters, arguments, strict=True))
        request = {
            "operator": f"aclnn{name}",
            "arguments": [_describe(argument, buffers) for argument in arguments],
            "buffers": [{"size": b.bytes.size, "place": b.place} for b in buffers],
            "shapes_of": [i for i, (p, a) in given if p.is_result and isinstance(a, Tensor)],
            "plan_only": plan_only,
            "deterministic": deterministic,
        }
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        for buffer in buffers:
            self._process.stdin.write(buffer.bytes)
        self._process.stdin.flush()
        reply = json.loads(self._read_line())
        changed = zip(buffers, reply.pop("changed"), strict=True)
        read = self._process.stdout.read
        return Reply(**reply, buffers=[read(b.bytes.size) if has else None for b, has in changed])

    def close(self):
        self._process.stdin.close()
        assert self._process.wait() == 0, self.diagnostics()
        self._process.stdout.close()
        self._stderr.close()


class Device:
    """Makes each call on its first runner, which has the most threads. If a second thread takes
    part, the call is made on the other runners too, which must agree to the bit.

    `checker` is one more, in checking mode. It gets the calls that a correct program could make.
    """

    def __init__(self, *runners, checker=None):
        self.runners = runners
        self.checker = checker
        self.threaded = False  # Whether the latest call used a second thread.

    def _send(self, name, arguments, **options):
        first = self.runners[0].send(name, arguments, **options)
        self.threaded = first.threaded
        others = self.runners[1:] if first.threaded else ()
        agreed = all(runner.send(name, arguments, **options) == first for runner in others)
        assert agreed, "the result depends on the thread count"
        return first

    def call(self, name, *arguments, warns=False, **options):
        """Updates the outputs, and checks that no other byte changed and nothing was printed.

        An output takes the shape that the call gave it. With `warns`, returns what was printed.
        """
        reply = self._send(name, arguments, **options)
        assert (reply.status, reply.message) == (0, "")
        if self.checker and not warns:
            agreed = self.checker.send(name, arguments, **options) == reply
            assert agreed, "the result depends on checking mode"
            assert "foothill: error" not in (found := self.checker.diagnostics()), found
        buffers = _buffers_of(arguments)
        after = {
            id(b): Buffer(np.frombuffer(raw, np.uint8))
            for b, raw in zip(buffers, reply.buffers, strict=True)
            if raw is not None
        }
        for parameter, argument in zip(OPERATORS[name].parameters, arguments, strict=True):
            for output in tensors_in(argument) if parameter.is_output else ():
                if id(output.buffer) in after:
                    output.write(replace(output, buffer=after[id(output.buffer)]).read())
        for place, dims in reply.shapes.items():
            if (output := arguments[int(place)]).dims != tuple(dims):
                output.dims, output.strides = tuple(dims), contiguous_strides(dims)
        for buffer in (each for each in buffers if id(each) in after):
            assert np.array_equal(buffer.bytes, after[id(buffer)].bytes), (
                "wrote outside the outputs"
            )
        printed = [runner.diagnostics() for runner in self.runners]
        assert warns or not any(printed), printed
        return printed[0]

    def refuses(self, status, words, name, *arguments):
        """The message must name the call and hold each of `words`. Nothing may be written."""
        reply = self._send(name, arguments)
        assert reply.status == status, reply.message
        assert reply.message.removeprefix("aclrtSynchronizeStream: ").startswith(f"aclnn{name}")
        for word in words:
            assert word in reply.message
        assert not any(reply.buffers), "it wrote something"

    def has_crashed(self):
        return any(runner.has_ended() for runner in filter(None, [*self.runners, self.checker]))

    def close(self):
        for runner in filter(None, [*self.runners, self.checker]):
            runner.close()
