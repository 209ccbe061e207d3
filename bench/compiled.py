"""torch.compile as a peer."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

from api import Call


@functools.cache
def check_vector_instructions() -> None:
    """Its probes can fail in silence, and then it emits scalar code, which would flatter us."""
    from torch._inductor import cpu_vec_isa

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
