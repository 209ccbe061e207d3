"""Operators at the sizes that models give them. Each module here has a list named CASES:

CASES = [
    Sized("Add", "2x512x768 and a row", lambda t: [t.normal(2, 512, 768), t.normal(768), 1],
          lambda x, y, alpha: torch.add(x, y, alpha=alpha), elementwise=True),
]
"""

import importlib
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from api import Foothill
from contests import DTYPES

# The groups that have goals of their own. The rest is OTHERS.
PRODUCTS = "Model sizes, products"
CONVOLUTIONS = "Model sizes, convolution"
ATTENTION = "Model sizes, attention"
OTHERS = "Model sizes, others"


class Tensors:
    """Makes a case's inputs in device memory. Any view of one may be an argument."""

    def __init__(self, api: Foothill, dtype: str) -> None:
        self._api = api
        self.dtype = DTYPES[dtype]

    def of(self, values: torch.Tensor) -> torch.Tensor:
        """A contiguous copy, in the values' own type."""
        return self._api.zeros(values.shape, values.dtype).copy_(values)

    def normal(self, *shape: int, spread: float = 1) -> torch.Tensor:
        return self.of((torch.randn(shape) * spread).to(self.dtype))

    def uniform(self, *shape: int, low: float, high: float) -> torch.Tensor:
        return self.of(torch.empty(shape).uniform_(low, high).to(self.dtype))

    def channels_last(self, batch: int, channels: int, *sides: int) -> torch.Tensor:
        return self.normal(batch, *sides, channels).movedim(-1, 1)

    def indices(self, *shape: int, below: int) -> torch.Tensor:
        return self.of(torch.randint(below, shape))

    def mask(self, *shape: int, share: float = 0.5) -> torch.Tensor:
        return self.of(torch.rand(shape) < share)


@dataclass
class Sized:
    operator: str
    name: str
    # The arguments in order, without the results and those that must be null: tensors, numbers,
    # tuples, lists, strings, PyTorch's dtypes and None. A tensor that is updated is never reset.
    inputs: Callable[[Tensors], Sequence[Any]]
    # PyTorch's operator on those arguments. It returns the outputs in order, updated ones too.
    peer: Callable[..., Any]
    dtypes: Sequence[str] = ("f32", "bf16")
    group: str = OTHERS
    flops: int = 0  # If given, the share of the processor's peak is measured.
    streams: bool = False  # It only streams memory, so it is also timed beside a copy.
    elementwise: bool = False  # The operator's first such case is also timed beside torch.compile.
    # From our arguments to the peer's, where they differ. It is not timed.
    peer_inputs: Callable[..., Sequence[Any]] | None = None
    # From our arguments to the right outputs, where the peer gives others. None is not compared.
    expected: Callable[..., Any] | None = None
    # From our arguments to tensors like our results, where those are not like the expected ones.
    results_like: Callable[..., Sequence[Any]] | None = None
    # The data decides the result's shape. It lies at the start of the room that results_like gives.
    shrinks: bool = False


def all_sized() -> list[Sized]:
    modules = [
        importlib.import_module(f"{__name__}.{m.name}") for m in pkgutil.iter_modules(__path__)
    ]
    return [case for module in modules for case in module.CASES]
