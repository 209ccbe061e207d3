"""Indexing, masks and embeddings, through PyTorch's own calls."""

import pytest
import torch
from torch.nn import functional

from comparison import assert_like_cpu

ROWS = torch.tensor([3, 0, 3, 1])
DISTINCT = torch.tensor([3, 0, 2, 1])
NONE = torch.tensor([], dtype=torch.int64)
EACH = torch.arange(24).reshape(2, 4, 3) * 7 % 5
MASK = torch.arange(120).reshape(4, 5, 6) % 7 < 3

SUBSCRIPTS = {
    "rows": ROWS,
    "int32": ROWS.int(),
    "negative": (slice(None), -DISTINCT - 1),
    "last": (..., DISTINCT),
    "adjacent": (slice(None), DISTINCT[:, None], DISTINCT),
    "apart": (DISTINCT, slice(None), DISTINCT),
    "mask": MASK,
    "inner_mask": (slice(None), MASK[0]),
    "mask_and_index": (MASK[:, 0, 0], slice(None), torch.tensor([2])),
    "false_mask": MASK[:, :, 0] & False,
    "empty": NONE,
    "skipped_and_empty": (slice(None), NONE),
    "index_and_empty": (torch.tensor([1]), NONE),
}


def values(*shape, dtype=torch.float32):
    drawn = torch.randn(shape, generator=torch.Generator().manual_seed(len(shape))) * 4
    return drawn.to(dtype).requires_grad_(dtype.is_floating_point)


@pytest.mark.parametrize("dtype", [torch.float32, torch.int64])
@pytest.mark.parametrize("name", SUBSCRIPTS)
def test_subscripts(name, dtype):
    def read_and_write(x, subscript):
        doubled, filled = x.clone(), x.clone()
        doubled[subscript] = x[subscript].detach() * 2
        filled[subscript] = 7
        return x[subscript], doubled, filled

    assert_like_cpu(read_and_write, values(4, 5, 6, dtype=dtype), SUBSCRIPTS[name])


CALLS = {
    "gather": (lambda x, i: x.gather(1, i), EACH),
    "take": (lambda x, i: x.take(i - 2), EACH),
    "put": (lambda x, i: x.put(i, x[:2, :4, :3].reshape(6, 4), accumulate=True), EACH),
    "scatter": (lambda x, i: x.scatter(1, i.reshape(1, 4, 1), x[:1, :4, :1] * 2), DISTINCT),
    "scatter_value": (lambda x, i: x.scatter(2, i, 1.5), EACH),
    "scatter_": (lambda x, i: torch.empty_like(x[0, 0, :4]).scatter_(0, i, x[0, 0, :4]), DISTINCT),
    "scatter_value_": (lambda x, i: x.clone().scatter_(2, i, 1.5), EACH),
    "scatter_multiply": (lambda x, i: x.detach().scatter(1, i, 2, reduce="multiply"), EACH),
    "scatter_add": (lambda x, i: x.scatter_add(1, i, x[:2, :4, :3]), EACH),
    "scatter_reduce": (lambda x, i: x.scatter_reduce(1, i, x[:2, :4, :3], "sum"), EACH),
    "scatter_reduce_": (lambda x, i: x.clone().scatter_reduce_(1, i, x[:2, :4, :3], "sum"), EACH),
    "index_select": (lambda x, i: x.index_select(2, i), ROWS),
    "index_add": (lambda x, i: x.index_add(1, i, x[:, :4], alpha=-2), ROWS),
    "index_copy": (lambda x, i: x.index_copy(1, i, x[:, 1:]), DISTINCT),
    "index_fill": (lambda x, i: (x.index_fill(1, i, 2), x.clone().index_fill_(2, -i, 3)), ROWS),
    "accumulate": (lambda x, i: x.index_put((i,), x[0], accumulate=True), ROWS),
    "masked_fill": (lambda x, m: x.masked_fill(m[0], -torch.inf), MASK),
    "masked_fill_tensor": (lambda x, m: x.masked_fill(m, x[0, 0, 0].detach()), MASK),
    "masked_select": (lambda x, m: x.masked_select(m[0]), MASK),
    "masked_scatter": (lambda x, m: x.masked_scatter(m, x.transpose(0, 2)), MASK),
    "nonzero": (
        lambda _, m: (m.nonzero(), m[0, 0, 0].nonzero(), m[0, 0, 3].nonzero(), torch.where(m)),
        MASK,
    ),
    "one_hot": (lambda _, i: functional.one_hot(i, 6), EACH),
}


@pytest.mark.parametrize("name", CALLS)
def test_calls(name):
    function, index = CALLS[name]
    assert_like_cpu(function, values(4, 5, 6), index)


@pytest.mark.parametrize("reduction", ["sum", "prod", "amax", "amin", "mean"])
@pytest.mark.parametrize("include_self", [False, True])
def test_scatter_reduce_with_out(reduction, include_self):
    """Only this form sends every reduction to the device."""

    def reduce(x, index):
        out = torch.empty_like(x)
        return torch.scatter_reduce(x, 1, index, -x, reduction, include_self=include_self, out=out)

    assert_like_cpu(reduce, values(4, 5, 6).detach(), EACH)


@pytest.mark.parametrize(
    "options", [{}, {"padding_idx": 3}, {"scale_grad_by_freq": True}, {"max_norm": 9.0}]
)
def test_embedding(options):
    assert_like_cpu(lambda w, i: functional.embedding(i, w, **options), values(7, 6), EACH)


@pytest.mark.parametrize("mode", ["sum", "mean", "max"])
@pytest.mark.parametrize("options", [{}, {"padding_idx": 2}, {"include_last_offset": True}])
def test_embedding_bag(mode, options):
    def bags(weight, index, offsets):
        return functional.embedding_bag(index, weight, offsets, mode=mode, **options)

    assert_like_cpu(bags, values(7, 6), EACH.flatten(), torch.tensor([0, 5, 5, 9, 24]))


def test_embedding_bag_with_weights():
    def bags(weight, index, scales):
        return functional.embedding_bag(index, weight, mode="sum", per_sample_weights=scales)

    assert_like_cpu(bags, values(7, 6), EACH[0], values(4, 3).detach())
