"""The same with a buffer that is less than a page, and is written through NumPy."""

import sys

import torch

staging = torch.ones(25).pin_memory()
batch = staging.to("npu", non_blocking=True)  # other
if "--correct" in sys.argv:
    torch.npu.synchronize()
staging.numpy()[5] = 2  # pinned-in-use
torch.npu.synchronize()
