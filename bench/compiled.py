"""torch.compile as a peer."""

import ctypes
import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

from api import Call


@functools.cache
def check_vector_instructions() -> None:
    """Scalar code would flatter us."""
    from torch._inductor import config, cpu_vec_isa

    # conda's PyTorch keeps SLEEF in a library that the compiled code is not linked with. So that
    # code needs its symbols to be global, and the probe, in another process, fails in silence.
    ctypes.CDLL("libtorch_cpu.so", ctypes.RTLD_GLOBAL)
    config.cpp.vec_isa_ok = True
    if not cpu_vec_isa.pick_vec_isa():
        raise SystemExit("torch.compile finds no vector instructions. Mend that, or pass --quick.")


def peers(function: Callable[..., Any], arguments: Sequence[Any]) -> dict[str, Call]:
    """Empty if it has made no vector loop of this function."""
    from torch._inductor.utils import run_and_get_code

    check_vector_instructions()
    torch.compiler.reset()
    call = functools.partial(torch.compile(lambda *given: function(*given)), *arguments)
    _, sources = run_and_get_code(call)
    return {"torch.compile": call} if any("at::vec::" in source for source in sources) else {}
