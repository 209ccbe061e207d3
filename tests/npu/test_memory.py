"""A long run's memory stays flat, on the device and in the process."""

from pathlib import Path

import torch
import torch_npu
from torch import nn


def resident_bytes():
    """Without the libraries' pages, which the kernel maps and drops as it likes."""
    fields = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return sum(int(fields[name].removesuffix("kB")) << 10 for name in ("RssAnon", "RssShmem"))


def drain_task_queue():
    """torch_npu empties its queue before it gives out a stream's handle, and does not synchronise.

    A queue that fills while its thread is kept waiting takes 18 MB, which would pass for a leak.
    """
    assert torch.npu.current_stream().npu_stream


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
            drain_task_queue()
        torch.npu.synchronize()
        return torch.npu.memory_reserved(), resident_bytes()

    (device_before, host_before), (device_after, host_after) = after(200), after(800)
    assert device_after == device_before
    # A step launches about 200 tasks, so this is 50 bytes for each.
    assert host_after - host_before < 8 << 20


def test_a_tensor_in_swapped_memory():
    swapped = torch_npu.empty_with_swapped_memory([3, 500], dtype=torch.float32, device="npu")
    swapped.fill_(2)
    assert torch.equal((swapped * 3).cpu(), torch.full((3, 500), 6.0))
