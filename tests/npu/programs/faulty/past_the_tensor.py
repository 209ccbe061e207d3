"""A view reaches past its tensor, but stays in the allocator's block."""

import contextlib
import sys

import torch

values = torch.arange(20.0).to("npu")
values.untyped_storage().resize_(80 if "--correct" in sys.argv else 40)
with contextlib.suppress(RuntimeError):
    result = values * 2  # out-of-bounds
torch.npu.synchronize()
