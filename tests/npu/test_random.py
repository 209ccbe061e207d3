import math

import pytest
import torch
from torch.nn import functional

COUNT = 20_000


def full(value, dtype=torch.float32):
    return torch.full((COUNT,), value, dtype=dtype).npu()


# How to draw, and the mean and the standard deviation of what is drawn.
DISTRIBUTIONS = {
    "rand": (lambda: torch.rand(COUNT, device="npu"), 0.5, 12**-0.5),
    "rand_like": (lambda: torch.rand_like(full(0, torch.bfloat16)), 0.5, 12**-0.5),
    "uniform_": (lambda: full(0).view(100, -1).t().uniform_(-1, 5), 2, 3**0.5),
    "randn": (lambda: torch.randn(COUNT, device="npu", dtype=torch.float16), 0, 1),
    "normal_": (lambda: full(0).normal_(3, 2), 3, 2),
    "normal of numbers": (lambda: torch.normal(3, 2, (COUNT,), device="npu"), 3, 2),
    "normal of means": (lambda: torch.normal(full(3), 2), 3, 2),
    "normal of deviations": (lambda: torch.normal(3, full(2)), 3, 2),
    "normal of tensors": (lambda: torch.normal(full(3), full(2)), 3, 2),
    "randint": (lambda: torch.randint(1, 7, (COUNT,), device="npu"), 3.5, (35 / 12) ** 0.5),
    "random_": (lambda: full(0, torch.bfloat16).random_(), 128, 74.2),
    "bernoulli": (lambda: full(0.2).bernoulli(), 0.2, 0.4),
    "bernoulli_": (lambda: full(0, torch.bool).bernoulli_(0.2), 0.2, 0.4),
    "exponential_": (lambda: full(0).exponential_(2), 0.5, 0.5),
    "randperm": (lambda: torch.randperm(COUNT, device="npu"), COUNT / 2, COUNT / 12**0.5),
    "multinomial": (lambda: torch.tensor([4.0, 0, 1]).npu().multinomial(COUNT, True), 0.4, 0.8),
    "dropout": (lambda: functional.dropout(full(1), 0.2), 1, 0.5),
    "dropout1d": (lambda: functional.dropout1d(full(1).view(100, -1, 1), 0.2), 1, 0.5),
    "rrelu": (lambda: functional.rrelu(full(-1), 0.1, 0.7, training=True), -0.4, 0.03**0.5),
}


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_values_have_their_moments_and_repeat_from_a_seed(name):
    draw, mean, deviation = DISTRIBUTIONS[name]
    first, second = draw().cpu(), draw().cpu()
    torch.manual_seed(0)
    assert torch.equal(draw().cpu(), first)
    assert not torch.equal(second, first)
    assert first.double().mean() == pytest.approx(mean, abs=4 * deviation / math.sqrt(COUNT))
    assert first.double().std() == pytest.approx(deviation, rel=0.04)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("p", [0, 0.5, 1])
def test_the_gradient_of_dropout_has_its_mask(p, dtype):
    x = torch.ones(37, 11, dtype=dtype).npu().requires_grad_()
    y = functional.dropout(x.t(), p)
    y.backward(torch.ones(11, 37, dtype=dtype).npu())
    assert torch.equal(x.grad.cpu().t(), y.cpu())
    assert y.cpu().unique().tolist() == {0: [1], 0.5: [0, 2], 1: [0]}[p]


def test_a_graph_draws_what_the_same_calls_would():
    ones = full(1)

    def draw():
        return [
            torch.rand(9, device="npu"),
            torch.randn(9, device="npu"),
            torch.randint(99, (9,), device="npu"),
            ones.multinomial(9),
            functional.dropout(ones, 0.5),
        ]

    expected = [[each.cpu() for each in draw()] for _ in range(2)]
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        results = draw()
    torch.manual_seed(0)
    for values in expected:
        graph.replay()
        torch.testing.assert_close([each.cpu() for each in results], values, rtol=0, atol=0)
