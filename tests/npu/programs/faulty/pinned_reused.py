"""The host refills a pinned buffer before it has waited for the copy from it."""

import sys

import torch

staging = torch.ones(1 << 20).pin_memory()
batch = staging.to("npu", non_blocking=True)  # other
if "--correct" in sys.argv:
    torch.npu.synchronize()
staging.fill_(2)  # pinned-in-use
torch.npu.synchronize()
