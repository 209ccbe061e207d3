"""A token lies outside the vocabulary."""

import contextlib
import sys

import torch

embedding = torch.nn.Embedding(10, 4).to("npu")
tokens = torch.tensor([1, 9 if "--correct" in sys.argv else 10]).to("npu")
vectors = embedding(tokens)  # index-out-of-range
with contextlib.suppress(RuntimeError):
    torch.npu.synchronize()
