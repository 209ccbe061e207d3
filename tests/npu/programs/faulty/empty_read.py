"""torch.empty gets a block that another tensor has filled, and is read."""

import sys

import torch

torch.arange(100.0).to("npu") * 2
make = torch.zeros if "--correct" in sys.argv else torch.empty
total = make(100, device="npu")  # allocated
result = total + 1  # uninitialised-read
torch.npu.synchronize()
