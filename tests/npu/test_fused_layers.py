"""torch_npu's own layers, and their gradients, against what PyTorch's CPU composes."""

import pytest
import torch
import torch_npu
from torch.nn import functional

from comparison import assert_like_cpu


@pytest.mark.parametrize("dim", [0, -1])
def test_swiglu(dim):
    def swiglu(x):
        if x.is_npu:
            return torch_npu.npu_swiglu(x, dim)
        gate, other = x.chunk(2, dim)
        return functional.silu(gate) * other

    assert_like_cpu(swiglu, torch.randn(4, 3, 10, requires_grad=True))


@pytest.mark.parametrize("approximate", [0, 1])
@pytest.mark.parametrize("left", [False, True])
def test_geglu(approximate, left):
    def geglu(x):
        if x.is_npu:
            return torch_npu.npu_geglu(x, -1, approximate, left)[0]
        gate, other = x.chunk(2, -1)[:: 1 if left else -1]
        return functional.gelu(gate, approximate="tanh" if approximate else "none") * other

    assert_like_cpu(geglu, torch.randn(4, 3, 10, requires_grad=True))


@pytest.mark.parametrize("mode", ["half", "interleave"])
@pytest.mark.parametrize("learns_angles", [False, True])
def test_rotary_mul(mode, learns_angles):
    def rotary_mul(x, cos, sin):
        if x.is_npu:
            return torch_npu.npu_rotary_mul(x, cos, sin, mode)
        if mode == "half":
            return x * cos + torch.cat([-x[..., 4:], x[..., :4]], -1) * sin
        return x * cos + torch.stack([-x[..., 1::2], x[..., ::2]], -1).flatten(-2) * sin

    tables = [torch.randn(1, 5, 1, 8, requires_grad=learns_angles) for _ in range(2)]
    assert_like_cpu(rotary_mul, torch.randn(2, 5, 3, 8, requires_grad=True), *tables)
