"""Makes an unchanged PyTorch program use Foothill's kernels on the CPU.

import foothill.torch

foothill.torch.accelerate()
"""

import functools
import os
import re
import threading
import warnings
from typing import Any, NamedTuple, Self

import torch

from . import _native, _tracers

__all__ = ["Acceleration", "Calls", "accelerate", "report", "undo"]

# The native module calls PyTorch's C++ functions through its own copies of their types, and nothing
# would show a change of layout. So a release is added here only once the tests have passed with it.
_TESTED_TORCH = ((2, 13),)


class Calls(NamedTuple):
    """How many calls of an operator Foothill served, and how many it left to PyTorch."""

    served: int
    left: int


class Acceleration:
    """What `accelerate` returns. As a context manager, it is undone at the end of the block."""

    def __init__(self) -> None:
        self._before = report()
        self._after: dict[str, Calls] | None = None

    def undo(self) -> None:
        """Gives PyTorch its kernels back, unless another acceleration is still in force."""
        with _lock:
            if self in _in_force:
                _in_force.remove(self)
                self._after = report()
                if not _in_force:
                    _kernels.remove()

    def report(self) -> dict[str, Calls]:
        """The calls that any thread made while this was in force, by ATen operator."""
        during = {}
        for name, after in (report() if self._after is None else self._after).items():
            before = self._before.get(name, Calls(0, 0))
            if after != before:
                during[name] = Calls(after.served - before.served, after.left - before.left)
        return during

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.undo()


def accelerate() -> Acceleration:
    """From now on, PyTorch uses Foothill's CPU kernels in all threads, forward and backward.

    Calls that Foothill does not support, or would not speed up, still go to PyTorch's kernels. Do
    not call this, or undo it, while another thread is running PyTorch operators.

    With a newer release of PyTorch than Foothill has been tested with, it only warns.

    Raises:
        RuntimeError: This PyTorch is too old, or its build lacks a function that Foothill needs.
        ValueError: A FOOTHILL_ environment variable has a bad value.
    """
    release = tuple(map(int, re.findall(r"\d+", torch.__version__)[:2]))
    if release not in _TESTED_TORCH:
        tested = "{}.{}".format(*_TESTED_TORCH[-1])
        problem = f"foothill.torch needs PyTorch {tested}, but this is {torch.__version__}"
        if release < _TESTED_TORCH[0]:
            raise RuntimeError(problem)
        warnings.warn(
            f"{problem}, so PyTorch keeps its own kernels. To use Foothill's: "
            f"pip install 'torch=={tested}.*'",
            RuntimeWarning,
            stacklevel=2,
        )
        return Acceleration()
    with _lock:
        acceleration = Acceleration()
        try:
            if not _in_force:
                _kernels.install()
            _in_force.append(acceleration)
        finally:
            if not _in_force:
                _kernels.remove()
        return acceleration


def undo() -> None:
    """Undoes every `accelerate` that is in force."""
    with _lock:
        while _in_force:
            _in_force[-1].undo()
        _kernels.remove()  # In case a KeyboardInterrupt cut an earlier undo short.


def report() -> dict[str, Calls]:
    """The calls that this process has made while accelerated, by ATen operator."""
    return {
        f"aten::{name}": Calls(served, left)
        for name, _, served, left in _native.torch_routes()
        if served or left
    }


class _Kernels:
    """Our entries in PyTorch's dispatcher."""

    def __init__(self) -> None:
        self._library: Any = None

    def install(self) -> None:
        self.remove()  # A KeyboardInterrupt may have cut the last removal short.
        # PyTorch warns of the first override in a process. Only one that is made from Python, as
        # our first is, warns in a way that can be caught.
        warns_always = torch.is_warn_always_enabled()
        torch.set_warn_always(False)
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
                self._register()
        finally:
            torch.set_warn_always(warns_always)

    def remove(self) -> None:
        _native.torch_unregister()
        if self._library is not None:
            self._library.reset()
            self._library = None

    def _register(self) -> None:
        self._library = _tracers.new_library(torch, "IMPL", "aten")
        cpu = torch._C.DispatchKeySet(torch._C.DispatchKey.CPU)
        native = []
        for name, needs_python, _, _ in _native.torch_routes():
            if "CPU (inactive)" in torch._C._dispatch_dump(f"aten::{name}"):
                continue  # Someone else has overridden it, and theirs stays.
            if needs_python:
                original = torch.library.get_kernel(f"aten::{name}", "CPU")
                fallback = functools.partial(original.call_boxed, cpu)
                kernel = _native.torch_python_kernel(name, fallback)
                self._library.impl(name, "CPU", kernel)
            else:
                native.append(name)
        _native.torch_register(native)


_lock = threading.RLock()
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)
_kernels = _Kernels()
_native.keep_for_ever(_kernels)  # A daemon thread may be running them as Python exits.
_in_force: list[Acceleration] = []
