import itertools
from functools import partial

import pytest
import torch
import torch_npu
from torch.nn.functional import scaled_dot_product_attention as sdpa

from comparison import assert_like_cpu

# A result of about 1 is rounded to its type, and so is what the gradient reads of it.
TOLERANCES = {torch.float32: 2e-5, torch.float16: 4e-3, torch.bfloat16: 3e-2}


def heads(queries, keys, dtype=torch.float32, key_heads=2, width=16):
    shapes = [(2, 4, queries, 16), (2, key_heads, keys, 16), (2, key_heads, keys, width)]
    return [torch.randn(shape).to(dtype).requires_grad_() for shape in shapes]


def assert_alike(function, *arguments):
    tolerance = TOLERANCES[arguments[0].dtype]
    assert_like_cpu(function, *arguments, atol=tolerance, rtol=tolerance)


def fixed_mask():
    return torch.ones(2048, 2048, dtype=torch.bool).triu(1).npu()


@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize("is_causal", [False, True])
@pytest.mark.parametrize("lengths", [(140, 140), (1, 150), (50, 20)])
def test_sdpa(lengths, is_causal, dtype):
    assert_alike(partial(sdpa, is_causal=is_causal, enable_gqa=True), *heads(*lengths, dtype))


@pytest.mark.parametrize("dims", [(9, 12), (2, 1, 9, 12), (2, 1, 1, 12), (4, 9, 12), (9, 1)])
def test_sdpa_with_a_mask_that_hides_whole_rows(dims):
    mask = torch.rand(dims) > 0.3
    mask[..., 3:4, :] = False
    assert_alike(partial(sdpa, scale=0.4), *heads(9, 12, key_heads=4, width=8), mask)


def test_sdpa_on_views_of_one_projection():
    def attend(joined):
        return sdpa(*joined.permute(2, 0, 3, 1, 4), is_causal=True)

    assert_alike(attend, torch.randn(2, 30, 3, 4, 8, requires_grad=True))


def test_the_gradient_of_sdpa_drops_what_the_forward_call_dropped():
    """With the identity for values, the result is the weights after dropout."""
    q, k, _ = heads(40, 16, key_heads=4)
    v = torch.eye(16).repeat(2, 4, 1, 1).requires_grad_()
    torch.manual_seed(1)
    kept = sdpa(q.npu(), k.npu(), v.npu(), dropout_p=0.25).cpu() != 0
    assert 0.72 < kept.float().mean() < 0.78

    def attend(q, k, v):
        if q.is_cpu:
            return (q @ k.mT / 4).softmax(3) * kept / 0.75 @ v
        torch.manual_seed(1)
        return sdpa(q, k, v, dropout_p=0.25)

    assert_alike(attend, q, k, v)


LAYOUTS = {
    "BNSD": lambda x: x,
    "BSND": lambda x: x.transpose(1, 2),
    "BSH": lambda x: x.transpose(1, 2).flatten(2),
    "SBH": lambda x: x.permute(2, 0, 1, 3).flatten(2),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", ["npu_fusion_attention", "npu_fusion_attention_v2"])
def test_fusion_attention_with_a_bias(name, layout):
    laid_out = LAYOUTS[layout]

    def attend(q, k, v, pse):
        if q.is_cpu:
            hidden = torch.ones(9, 12, dtype=torch.bool).triu(4)
            bias = (pse * 0.3).masked_fill(hidden, -torch.inf)
            return laid_out(sdpa(q, k, v, bias, scale=0.3, enable_gqa=True))
        options = {"pse": pse, "atten_mask": fixed_mask(), "sparse_mode": 3, "scale": 0.3}
        return getattr(torch_npu, name)(*map(laid_out, (q, k, v)), 4, layout, **options)[0]

    assert_alike(attend, *heads(9, 12), torch.randn(1, 4, 9, 12, requires_grad=True))


def test_fusion_attention_with_a_sink():
    def attend(q, k, v, sink):
        if q.is_cpu:
            logits = torch.cat([q @ k.mT / 4, sink[:, None, None].expand(2, 4, 9, 1)], 3)
            return logits.softmax(3)[..., :-1] @ v
        return torch_npu.npu_fusion_attention(q, k, v, 4, "BNSD", sink=sink, scale=0.25)[0]

    assert_alike(attend, *heads(9, 12, key_heads=4), torch.randn(4, requires_grad=True))


@pytest.mark.parametrize("softmax_layout", ["", "TND"])
def test_fusion_attention_on_packed_sequences(softmax_layout):
    ends = [5, 6, 20]

    def attend(*inputs):
        if inputs[0].is_cpu:
            parts = [
                sdpa(*(x[first:end].transpose(0, 1) for x in inputs), is_causal=True)
                for first, end in itertools.pairwise([0, *ends])
            ]
            return torch.cat(parts, 1).transpose(0, 1)
        options = {"actual_seq_qlen": ends, "actual_seq_kvlen": ends, "scale": 0.25}
        options |= {"atten_mask": fixed_mask(), "sparse_mode": 3, "softmax_layout": softmax_layout}
        return torch_npu.npu_fusion_attention(*inputs, 4, "TND", **options)[0]

    assert_alike(attend, *(torch.randn(20, 4, 16, requires_grad=True) for _ in range(3)))
