"""A long run's memory stays flat, on the device and in the process."""

import ctypes
from pathlib import Path

import torch
from torch import nn


def held_bytes():
    """What is resident, without the libraries' pages and those that malloc has spare.

    Whenever the thread of torch_npu's task queue is kept waiting, the queue fills. That takes
    about 18 MB, which malloc would keep once it is free again.
    """
    ctypes.CDLL(None).malloc_trim(ctypes.c_size_t(0))
    fields = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return sum(int(fields[name].removesuffix("kB")) << 10 for name in ("RssAnon", "RssShmem"))


def test_a_thousand_steps():
    block = nn.TransformerEncoderLayer(16, 2, 32, batch_first=True)
    model = nn.Sequential(nn.Embedding(50, 16), block, nn.Linear(16, 50)).to("npu")
    optimiser = torch.optim.AdamW(model.parameters())

    def after(steps):
        for _ in range(steps):
            tokens = torch.randint(50, (2, 8)).pin_memory().to("npu", non_blocking=True)
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(tokens).flatten(0, 1), tokens.flatten()).backward()
            optimiser.step()
        torch.npu.synchronize()
        return torch.npu.memory_reserved(), held_bytes()

    (device_before, host_before), (device_after, host_after) = after(200), after(800)
    assert device_after == device_before
    # A step launches about 200 tasks, so this is 50 bytes for each.
    assert host_after - host_before < 8 << 20
