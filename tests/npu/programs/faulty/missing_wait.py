"""A second stream reads what the first has written, without waiting for it."""

import sys

import torch

values = torch.arange(1024.0).to("npu")
side = torch.npu.Stream()
doubled = values * 2  # other
if "--correct" in sys.argv:
    side.wait_stream(torch.npu.current_stream())
with torch.npu.stream(side):
    result = doubled + 1  # stream-race
torch.npu.synchronize()
