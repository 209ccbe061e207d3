"""Ascend's operators on the CPU, for NumPy arrays and PyTorch tensors.

Each operator is a function here, such as `softshrink` or `cast`. `foothill.torch.accelerate()`
makes PyTorch itself use them.
"""

import builtins
import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from . import _operators
from ._arrays import Packed
from ._operators import *  # noqa: F403
from ._operators import __version__

__all__ = ["Packed", "__version__"]
# `from foothill import *` must not replace Python's own abs or slice.
__all__ += [name for name in _operators.__all__ if not hasattr(builtins, name)]

if TYPE_CHECKING:
    from . import torch as torch
else:

    def __getattr__(name: str) -> ModuleType:
        """Imports PyTorch only for those who use it."""
        if name == "torch":
            return importlib.import_module("foothill.torch")
        raise AttributeError(f"module 'foothill' has no attribute {name!r}")
