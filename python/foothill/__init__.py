"""Ascend's operators on the CPU, for NumPy arrays and PyTorch tensors.

Each operator is a function here, such as `softshrink` or `cast`. `foothill.torch.accelerate()`
makes PyTorch itself use them.
"""

import atexit
import builtins
import importlib
import sys
from types import ModuleType
from typing import TYPE_CHECKING

# Such a Python would load the native module, and crash on the layout of its objects.
if "t" in sys.abiflags:
    raise ImportError(
        f"foothill does not run on free-threaded Python, which {sys.executable} is: "
        "use an ordinary build of Python 3.11 or later"
    )

from . import _native, _operators
from ._arrays import Packed
from ._operators import *  # noqa: F403
from ._operators import __version__

__all__ = ["Packed", "__version__"]
# `from foothill import *` must not replace Python's own abs or slice.
__all__ += [name for name in _operators.__all__ if not hasattr(builtins, name)]

atexit.register(_native.prepare_for_exit)

if TYPE_CHECKING:
    from . import torch as torch
else:

    def __getattr__(name: str) -> ModuleType:
        """Imports PyTorch only for those who use it."""
        if name == "torch":
            return importlib.import_module("foothill.torch")
        raise AttributeError(f"module 'foothill' has no attribute {name!r}")
