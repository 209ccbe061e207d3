"""A mask leaves half of a tensor unwritten, and a clone of it is read."""

import sys

import torch

values = torch.empty(64, device="npu")
values[torch.arange(64).to("npu") < (64 if "--correct" in sys.argv else 32)] = 1
copied = values.clone()  # allocated
result = copied + 1  # uninitialised-read
torch.npu.synchronize()
