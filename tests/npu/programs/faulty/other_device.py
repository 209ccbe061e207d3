"""An operator is given a tensor of another device."""

import sys

import torch

first = torch.arange(16.0).reshape(4, 4).to("npu:0")
second = torch.arange(16.0).reshape(4, 4).to("npu:0" if "--correct" in sys.argv else "npu:1")
result = first * second  # wrong-device
torch.npu.synchronize()
