"""The faulty operator runs on autograd's own thread, and another thread has launched since."""

import sys
import threading

import torch

weight = torch.arange(100.0).to("npu").requires_grad_()
output = weight * 2
make = torch.zeros if "--correct" in sys.argv else torch.empty
gradient = make(100, device="npu")  # allocated
other = threading.Thread(target=lambda: torch.ones(3).to("npu"))
other.start()
other.join()
output.backward(gradient)  # uninitialised-read
torch.npu.synchronize()
