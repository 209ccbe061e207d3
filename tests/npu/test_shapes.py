"""Making, joining, repeating and padding tensors, through PyTorch's own calls."""

import pytest
import torch
from torch.nn import functional

from comparison import assert_like_cpu

X = torch.randn(2, 4, 5, 6, generator=torch.Generator().manual_seed(0)).requires_grad_()


def counts(x, length):
    return torch.tensor([2, 0, 1, 3, 1, 2][:length], device=x.device)


def wide_split(x):
    """torch_npu has the device split only a matrix as wide as this."""
    wide = x.detach().reshape(1, -1).repeat(1, 330)
    parts = [wide.new_empty(1, 2400) for _ in range(33)]
    torch.split_with_sizes_copy(wide, [2400] * 33, 1, out=parts)
    return parts


CALLS = {
    "ones": lambda x: [torch.ones_like(x, dtype=t) for t in (torch.bool, torch.bfloat16)],
    "fill": lambda x: torch.empty_like(x).fill_(x.detach()[0, 0, 0, 1]),
    "arange": lambda x: torch.arange(0.5, 4, 0.3, device=x.device),
    "whole_arange": lambda x: torch.arange(0.1, -7.9, -4.0, dtype=torch.int64, device=x.device),
    "range": lambda x: torch.ops.aten.range.step(1, 4, 0.5, device=x.device),
    "linspace": lambda x: [torch.linspace(-1, 9, n, device=x.device) for n in (0, 1, 8)],
    "whole_linspace": lambda x: torch.linspace(-3.5, 9.5, 6, dtype=torch.int32, device=x.device),
    "logspace": lambda x: torch.logspace(-1, 3, 7, 2, device=x.device),
    "eye": lambda x: torch.eye(3, 5, device=x.device),
    "fill_diagonal": lambda x: x.detach().reshape(-1, 6).clone().fill_diagonal_(3, wrap=True),
    "diag": lambda x: (torch.diag(x[0, 0], 1), torch.diag(x[0, 0, 0], -1)),
    "trace": lambda x: (x[0, 0].trace(), x[0, 0].int().trace()),
    "triangles": lambda x: (x.clone().tril_(-1), x.triu(1)),
    "cat": lambda x: torch.cat([x, x.new_empty(0), x[:, :0], x.half(), x.int()], 1),
    "stack": lambda x: (torch.stack([x, x.bfloat16()], -1), torch.stack([x[0, 0, 0, 0]] * 3)),
    "chunk_cat": lambda x: torch._chunk_cat([x.detach()[0, 0], x.detach()[1], x.new_ones(1)], 0, 3),
    "split": wide_split,
    "flip": lambda x: (x.flip(1, -1), x.flip([])),
    "roll": lambda x: (x.roll(7), x.roll((1, -2), (1, 3))),
    "repeat": lambda x: x.repeat(2, 1, 1, 2, 1),
    "channel_shuffle": lambda x: torch.channel_shuffle(x, 2),
    "interleave": lambda x: (x.repeat_interleave(2), x.repeat_interleave(3, 1)),
    "interleave_counts": lambda x: x.repeat_interleave(counts(x, 5), 2),
    "interleave_flat": lambda x: x[0, :2, 0, :3].repeat_interleave(counts(x, 6)),
    "interleave_numbers": lambda x: torch.repeat_interleave(counts(x, 6)),
    "unfold": lambda x: (x.unfold(2, 3, 1), x.unfold(-1, 2, 3), x[0, 0, 0, 0].unfold(0, 1, 1)),
    "constant_pad": lambda x: functional.pad(x, (1, -2, 0, 3), value=1.5),
    "complex": lambda x: torch.cat([torch.view_as_complex(x.detach()[..., :2])] * 2).flip(0),
}


@pytest.mark.parametrize("name", CALLS)
def test_calls(name):
    assert_like_cpu(CALLS[name], X)


@pytest.mark.parametrize("mode", ["reflect", "replicate"])
@pytest.mark.parametrize("axes", [1, 2, 3])
def test_edge_padding(mode, axes):
    padding = (5, 2, -1, 3, 0, 1)[: 2 * axes]
    assert_like_cpu(lambda x: functional.pad(x[0] if axes == 1 else x, padding, mode), X)
