"""Element-wise functions, their gradients and their forms in place."""

import pytest
import torch
from torch.nn import functional

from comparison import assert_like_cpu


def uniform(*shape, low=-3.0, high=3.0, seed=0):
    generator = torch.Generator().manual_seed(seed)
    return torch.empty(shape).uniform_(low, high, generator=generator).requires_grad_()


def in_place(name):
    return lambda x, *others: getattr(x.clone(), f"{name}_")(*others)


X, Y = uniform(3, 4, 6), uniform(4, 1, seed=1)
CHANCES = uniform(3, 4, 6, low=0.1, high=0.9)
WHOLE, DIVISORS = torch.arange(-12, 12).view(4, 6), torch.tensor([1, -2, 3, -4, 5, 7])

OF_ONE = """abs acos asin asinh atan atanh ceil cos cosh erf erfc erfinv exp exp2 expm1 floor frac
log log10 log1p log2 logit neg reciprocal relu round rsqrt sigmoid sin sinc sinh sqrt tan tanh
trunc"""
ACTIVATIONS = "celu elu hardsigmoid hardswish hardtanh leaky_relu mish relu relu6 selu silu"
COMPARISONS = "eq ne lt le gt ge"


@pytest.mark.parametrize("name", OF_ONE.split())
def test_a_function_of_one_tensor(name):
    assert_like_cpu(getattr(torch, name), CHANCES)
    assert_like_cpu(in_place(name), CHANCES.detach())


@pytest.mark.parametrize("name", ACTIVATIONS.split())
@pytest.mark.parametrize("inplace", [False, True])
def test_an_activation(name, inplace):
    assert_like_cpu(lambda x: getattr(functional, name)(x * 2, inplace=inplace), X)


def test_the_activations_with_no_form_in_place():
    for function in (functional.softplus, functional.logsigmoid, functional.glu):
        assert_like_cpu(function, X)
    for channels in (1, 4):
        assert_like_cpu(functional.prelu, X, uniform(channels))


def test_gelu_is_the_tanh_form_whatever_is_asked_for():
    def gelu(x):
        return functional.gelu(x, approximate="none" if x.is_npu else "tanh")

    assert_like_cpu(gelu, X)


@pytest.mark.parametrize("name", ["maximum", "minimum", "atan2", "logaddexp", "logaddexp2", "rsub"])
def test_a_function_of_two_tensors(name):
    assert_like_cpu(getattr(torch, name), X, Y)


def test_functions_of_three_operands():
    assert_like_cpu(lambda x, y, z: torch.addcmul(x, y, z, value=0.3), X, Y, CHANCES)
    assert_like_cpu(lambda x, y, z: x.clone().addcdiv_(y, z, value=-2), X, Y, CHANCES)
    assert_like_cpu(torch.clamp, X, Y, CHANCES)
    for weight in (0.25, CHANCES):
        assert_like_cpu(torch.lerp, X, Y, weight)
        assert_like_cpu(in_place("lerp"), X, Y, weight)


def test_a_scalar_on_either_side():
    def on_both_sides(x):
        host = torch.tensor(0.5)
        powers = [x**exponent for exponent in (2, 3, 0.5, -0.5, -1, 1.7)]
        return [1 - x, 2 / x, 2**x, host + x, torch.xlogy(2, x), torch.xlogy(x, 2), *powers]

    assert_like_cpu(on_both_sides, CHANCES)
    assert_like_cpu(lambda x: torch.tensor(2) >= x, WHOLE)


@pytest.mark.parametrize("name", COMPARISONS.split())
def test_a_comparison(name):
    for other in (DIVISORS, 3, 2.5):
        assert_like_cpu(getattr(torch, name), WHOLE, other)
        assert_like_cpu(in_place(name), WHOLE.float(), other)


def test_numbers_that_are_not_finite():
    x = torch.tensor([-torch.inf, -1, -0.0, 1e-9, torch.inf, torch.nan])
    for name in ("isfinite", "isinf", "isnan", "isposinf", "isneginf", "signbit", "nan_to_num"):
        assert_like_cpu(getattr(torch, name), x)
    assert_like_cpu(torch.isclose, x, x.round())


@pytest.mark.parametrize("x", [WHOLE, WHOLE.float()])
@pytest.mark.parametrize("other", [DIVISORS, -5])
def test_whole_quotients(x, other):
    for name in ("floor_divide", "remainder", "fmod"):
        assert_like_cpu(getattr(torch, name), x, other)
        assert_like_cpu(in_place(name), x, other)
    for mode in ("trunc", "floor"):
        assert_like_cpu(lambda a, b, m=mode: torch.div(a, b, rounding_mode=m), x, other)


def test_bits_and_truth_values():
    def bits(x, y):
        return [
            x & y,
            x | y,
            x ^ y,
            ~x,
            x & True,
            x.logical_and(y),
            x.logical_or(y),
            x.logical_not(),
        ]

    assert_like_cpu(bits, WHOLE, DIVISORS)
    assert_like_cpu(bits, WHOLE > 0, DIVISORS > 0)
    assert_like_cpu(lambda x: [x << 3, x >> 2, x.clone().bitwise_or_(5)], WHOLE)


def test_complex_numbers_from_their_parts():
    x, y = X.detach(), CHANCES.detach()
    assert_like_cpu(lambda a, b: [torch.complex(a, b), torch.polar(b, a), a.angle()], x, y)


def test_gcd():
    assert_like_cpu(torch.gcd, torch.arange(-12, 12), torch.tensor([[18], [0]]))


def test_fake_quantisation():
    scales, zeros = torch.tensor([0.1, 0.3, 0.7]), torch.tensor([0, 3, -2], dtype=torch.int32)
    x = uniform(2, 3, 50)
    assert_like_cpu(torch.fake_quantize_per_tensor_affine, x, scales[:1], zeros[1:2], -8, 7)
    assert_like_cpu(torch.fake_quantize_per_channel_affine, x, scales, zeros, 1, -8, 7)
