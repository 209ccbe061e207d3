"""The allocator hands out a block that a second stream is still reading."""

import sys

import torch

values = torch.arange(1024.0).to("npu")
side = torch.npu.Stream()
doubled = values * 2
side.wait_stream(torch.npu.current_stream())
with torch.npu.stream(side):
    result = doubled + 1  # other
if "--correct" in sys.argv:
    doubled.record_stream(side)
del doubled
tripled = values * 3  # stream-race
torch.npu.synchronize()
