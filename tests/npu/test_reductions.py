"""Reductions, scans, sorting and products, through the calls that torch_npu makes for them."""

import pytest
import torch
from torch.nn import functional

from comparison import assert_like_cpu


def floats(*shape):
    generator = torch.Generator().manual_seed(sum(shape))
    return torch.randn(shape, generator=generator).requires_grad_()


def integers(*shape):
    return torch.randint(5, shape, generator=torch.Generator().manual_seed(sum(shape)))


def cases(**functions):
    return pytest.mark.parametrize("function", functions.values(), ids=functions.keys())


@cases(
    sums=lambda x: (x.sum(), x.sum(-1, True), x.nansum(0), x.mean(), x.mean(0), x.cumsum(0)),
    products=lambda x: (x.prod(), x.prod(-1, True), x.cumprod(0)),
    extremes=lambda x: (x.max(), x.min(), *x.max(0), *x.min(-1, True), x.amax(), x.amin(0)),
    both_extremes=lambda x: (*x.detach().aminmax(), *x.detach().aminmax(dim=0, keepdim=True)),
    positions=lambda x: (x.argmax(), x.argmin(0), *x.cummax(0), *x.cummin(-1)),
    truths=lambda x: ((x > 0).all(), (x > 0).any(0), x.all(-1, True), x.equal(x), x.equal(-x)),
    norms=lambda x: [torch.linalg.vector_norm(x, p, 0) for p in (1, 2, 2.5, torch.inf)],
    norms_of_lists=lambda x: torch._foreach_norm([x.detach(), 2 * x.detach()]),
    exponentials=lambda x: (x.logsumexp(0), x.softmax(0), x.log_softmax(-1)),
    sorting=lambda x: (*x.sort(0, True), x.argsort(), *x.topk(1), *x.kthvalue(1, 0)),
    medians=lambda x: (x.median(), x.nanmedian(), *x.median(0), *x.nanmedian(-1, True)),
)
@pytest.mark.parametrize("shape", [(), (3, 4, 5)])
def test_floats(function, shape):
    assert_like_cpu(function, floats(*shape))


@cases(
    sums=lambda x: (x.sum(), x.sum(0, dtype=torch.int32), x.cumsum(1), x.prod(1), x.nansum()),
    means=lambda x: x.mean(0, dtype=torch.float32),
    extremes=lambda x: (x.max(), *x.min(1), x.amax(0), x.all(), x.any(1), x.equal(x.T)),
    sorting=lambda x: x.sort(dim=1, stable=True),
    distinct=lambda x: (*x.unique(True, True, True), x.unique(), x.unique(return_counts=True)),
    slices=lambda x: x[:, [0, 1, 0]].unique(True, True, True, 1),
    runs=lambda x: (*x.unique_consecutive(True, True), x.unique_consecutive(dim=0)),
)
@pytest.mark.parametrize("dtype", [torch.bool, torch.uint8, torch.int64])
def test_whole_numbers(function, dtype):
    assert_like_cpu(function, integers(4, 6).to(dtype))


@cases(
    sums=lambda x: (x.sum(), x.sum(0), x.sum(1), x.mean(0), x.prod(0), x.cumsum(0), x.norm()),
    others=lambda x: (x.all(), x.any(0), x.amax(1), x.softmax(0), x.logsumexp(0), *x.sort(0)),
    distinct=lambda x: x.detach().unique(return_counts=True),
    products=lambda x: (x.T @ x, x @ x.T, torch.addmm(x.new_ones(3), x.T, x)),
)
def test_empty_tensors(function):
    assert_like_cpu(function, floats(0, 3))


@cases(
    variances=lambda x: (x.var(), x.var(1, correction=0), *torch.var_mean(x, (0, 2), keepdim=True)),
    deviations=lambda x: (x.std(), x.std(-1), *torch.std_mean(x, 0)),
    wider=lambda x: (x.half().sum(0, dtype=torch.float32), x.half().softmax(1, torch.float32)),
    histogram=lambda x: (x.detach().histc(5), x.detach().histc(4, -1, 1)),
    search=lambda x: torch.searchsorted(x[0].sort().values, x[1], right=True),
    buckets=lambda x: [torch.bucketize(y, x[0, 0].sort().values, out_int32=True) for y in (x, 0.1)],
    cross=lambda x: torch.linalg.cross(x, x[:, :1].cos(), dim=0),
    distances=lambda x: (torch.cdist(x, x[:1].cos(), 3), torch.cdist(x.detach(), x.detach()[0])),
)
def test_batches(function):
    assert_like_cpu(function, floats(3, 4, 5))


def test_counting_and_membership():
    def function(x, weights, many):
        found = [torch.isin(x, x[:2]), torch.isin(x, many), torch.isin(x, 3, invert=True)]
        return (
            *found,
            torch.isin(2, x),
            x.bincount(),
            x.bincount(weights, 9),
            x[:0].bincount(None, 2),
        )

    assert_like_cpu(function, integers(20), floats(20).detach(), integers(50) * 2)


@cases(
    linear=lambda c, a, b: functional.linear(a, b[0].T, c[0]),
    addmm=lambda c, a, b: (c.addmm(a[0], b[0], beta=0.5, alpha=2), c.clone().addmm_(a[0], b[0])),
    batches=lambda c, a, b: (c.baddbmm(a, b, alpha=0.5), c.addbmm(a, b, beta=2), a @ b, a.bmm(b)),
    addmv=lambda c, a, b: (c[:, 0].addmv(a[0], b[0, :, 0], beta=2, alpha=3), a[0] @ b[0, :, 0]),
    addr=lambda c, a, b: (c.addr(a[0, :, 0], b[0, 0], beta=2), c.clone().addr_(c[:, 0], c[0])),
    dot=lambda c, a, b: a[0, 0].dot(b[0, :, 0]),
)
def test_products(function):
    assert_like_cpu(function, floats(3, 5), floats(2, 3, 4), floats(2, 4, 5))


def test_a_beta_of_zero_reads_nothing():
    def function(a, b):
        return a.new_empty(2, 3, 5).baddbmm(a, b, beta=0), a.new_empty(3, 5).addmm_(
            a[0], b[0], beta=0
        )

    assert_like_cpu(function, floats(2, 3, 4), floats(2, 4, 5))


@pytest.mark.parametrize("p", [0, 1, 2, 3.5, float("inf")])
@pytest.mark.parametrize("shape", [(6, 4), (1, 4), (3, 0)])
def test_pdist(p, shape):
    assert_like_cpu(torch.pdist, floats(*shape).detach(), p)
