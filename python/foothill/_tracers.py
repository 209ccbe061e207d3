"""PyTorch's tracers record its operators. They cannot see what we do to a tensor's memory."""

import contextlib
import functools
import itertools
import sys
import threading
from collections.abc import Iterator
from typing import Any

from . import _native

ADVICE = (
    "wrap the call in torch.library.custom_op, or call PyTorch's own function after "
    "foothill.torch.accelerate()"
)

_tickets = itertools.count()
_open_tickets: set[int] = set()


def is_compiling() -> bool:
    """Whether torch.compile is reading this frame, or would read the next one."""
    if "torch._dynamo" not in sys.modules:
        return False
    torch = sys.modules["torch"]
    # Old releases lack these, and read our code as they do any other.
    if hasattr(torch.compiler, "is_dynamo_compiling") and torch.compiler.is_dynamo_compiling():
        return True
    hooks = torch._C._dynamo.eval_frame
    return hasattr(hooks, "get_eval_frame_callback") and bool(hooks.get_eval_frame_callback())


def uncompiled(module: str, function: str) -> Any:
    """torch.compile ends its graph at a call of the result, and leaves all of the call alone."""
    return sys.modules["torch"].compiler.disable(getattr(sys.modules[module], function))


def is_watched(torch: Any, tensor: Any) -> bool:
    """Whether a tracer, a mode or a subclass sees the operators that are called on the tensor."""
    return bool(
        torch._C._len_torch_dispatch_stack()
        or torch._C._has_torch_function_unary(tensor)
        or torch._C._is_tracing()
    )


def refuse_known_tracers(torch: Any, name: str) -> None:
    # jit.trace keeps an autograd.Function whole. Its forward runs with forward-mode AD off.
    if torch._C._is_tracing() and (
        torch._C._is_fwd_grad_enabled() or torch.is_inference_mode_enabled()
    ):
        tracer = "torch.jit.trace"
    elif _is_making_fx():
        tracer = "make_fx or torch.export"
    else:
        return
    raise RuntimeError(f"{name} is being traced by {tracer}, which cannot see this call: {ADVICE}")


def _is_making_fx() -> bool:
    module = sys.modules.get("torch.fx.experimental.proxy_tensor")
    current_mode = getattr(module, "get_proxy_mode", None)
    return current_mode is not None and current_mode() is not None


@contextlib.contextmanager
def unwatched(torch: Any) -> Iterator[None]:
    """Inside, a tensor's sizes and address are the true ones, and are plain numbers."""
    trace = torch._C._get_tracing_state()
    torch._C._set_tracing_state(None)
    try:
        with torch._C.DisableTorchFunction():
            yield
    finally:
        torch._C._set_tracing_state(trace)


def spoil_recordings(torch: Any, tensor: Any, written: bool) -> None:
    """Calls an operator that does nothing now, and raises if that call is ever made again.

    Nothing tells a watcher that only counts or logs from one that records. This lets the first
    kind work, and keeps the second from replaying a program that lacks our call.
    """
    ticket = next(_tickets)
    _open_tickets.add(ticket)
    try:
        markers = _markers(torch)
        (markers.unrecorded_write if written else markers.unrecorded_read).default(tensor, ticket)
    finally:
        _open_tickets.discard(ticket)


def _require_open(_tensor: object, ticket: int) -> None:
    if ticket not in _open_tickets:
        raise RuntimeError(f"this recording lacks a call of a foothill function: {ADVICE}")


_defining = threading.Lock()


@functools.cache
def _markers(torch: Any) -> Any:
    with _defining:
        if not hasattr(torch.ops._foothill, "unrecorded_write"):
            library = new_library(torch, "DEF", "_foothill")
            _native.keep_for_ever(library)
            # Only dead code can lose an operator that claims to write.
            for name, kind in ("unrecorded_read", "Tensor"), ("unrecorded_write", "Tensor(a!)"):
                library.define(f"{name}({kind} tensor, int ticket) -> ()")
                library.impl(name, "CompositeExplicitAutograd", _require_open)
    return torch.ops._foothill


def new_library(torch: Any, kind: str, namespace: str) -> Any:
    """A torch.library.Library would remove its kernels at exit, under a daemon thread's feet."""
    return torch._C._dispatch_library(kind, namespace, "")
