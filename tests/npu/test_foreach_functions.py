"""The foreach functions, and the optimisers that are made of them."""

import pytest
import torch

from comparison import assert_like_cpu

# torch_npu cuts a list into pieces of at most 48 tensors.
COUNT = 50
GENERATOR = torch.Generator().manual_seed(0)
FIRST, SECOND, THIRD = (
    [torch.rand(1 + i % 5, generator=GENERATOR) * 0.8 + 0.1 for i in range(COUNT)] for _ in range(3)
)
SCALARS = [0.5 + i / COUNT for i in range(COUNT)]
OF_ONE = """abs acos asin atan ceil cos cosh erf erfc exp expm1 floor frac log log10 log1p log2 neg
reciprocal round sigmoid sign sin sinh sqrt tan tanh trunc"""


def in_place(name):
    def function(tensors, *others):
        getattr(torch, f"_foreach_{name}_")(tensors, *others)
        return tensors

    return function


def assert_both_forms(name, *others):
    assert_like_cpu(getattr(torch, f"_foreach_{name}"), FIRST, *others)
    assert_like_cpu(in_place(name), FIRST, *others)


@pytest.mark.parametrize("name", OF_ONE.split())
def test_a_function_of_one_list(name):
    assert_like_cpu(getattr(torch, f"_foreach_{name}"), FIRST[:3])


@pytest.mark.parametrize("name", ["add", "sub", "mul", "div", "pow", "maximum", "minimum"])
def test_a_function_of_two_operands(name):
    for other in (SECOND, 0.7, SCALARS):
        assert_both_forms(name, other)


@pytest.mark.parametrize("name", ["addcmul", "addcdiv"])
def test_a_function_of_three_lists(name):
    assert_both_forms(name, SECOND, THIRD, 0.3)
    function = getattr(torch, f"_foreach_{name}")
    assert_like_cpu(lambda *lists: function(*lists, torch.tensor(SCALARS)), FIRST, SECOND, THIRD)


def test_the_irregular_functions():
    assert_both_forms("lerp", SECOND, 0.3)
    assert_both_forms("lerp", SECOND, THIRD)
    assert_like_cpu(torch._foreach_pow, 2.5, FIRST)
    assert_like_cpu(in_place("copy"), FIRST, SECOND)
    assert_like_cpu(in_place("zero"), FIRST)


@pytest.mark.parametrize(
    ("optimiser", "options"),
    [
        (torch.optim.SGD, {"momentum": 0.9, "nesterov": True}),
        (torch.optim.Adam, {"amsgrad": True}),
        (torch.optim.AdamW, {}),
    ],
)
def test_an_optimiser_with_clipped_gradients(optimiser, options):
    def train(parameters, targets):
        steps = optimiser(parameters, lr=0.1, weight_decay=0.01, foreach=True, **options)
        for _ in range(3):
            for parameter, target in zip(parameters, targets, strict=True):
                parameter.grad = parameter - target
            torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
            steps.step()
        return parameters

    assert_like_cpu(train, FIRST, SECOND)
