"""The faulty operator runs on autograd's own thread."""

import sys

import torch

weight = torch.arange(100.0).to("npu").requires_grad_()
output = weight * 2
make = torch.zeros if "--correct" in sys.argv else torch.empty
gradient = make(100, device="npu")  # allocated
output.backward(gradient)  # uninitialised-read
torch.npu.synchronize()
