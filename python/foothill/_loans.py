"""How an array of any kind is handed to the native module."""

from collections.abc import Callable
from typing import TypeAlias

# An object with a buffer or else a DLPack capsule; the dtype's number, or -1 for the capsule's own;
# and whether each byte holds two elements.
Loan: TypeAlias = tuple[object, int, bool]

# What remains to be done for the outputs once the operator has run. The native module calls these,
# and none may run Python code: that is where a KeyboardInterrupt would come between the two.
Finishes: TypeAlias = list[Callable[[], object]]

# From this size on, malloc would hand out fresh pages, which cost more than filling them does.
POOLED_BYTES = 256 << 10
