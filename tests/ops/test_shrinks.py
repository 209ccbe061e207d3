import numpy as np
import pytest
import torch

from support.calls import hard_shrink_grad, softshrink
from support.runner import INVALID
from support.samples import Out, result_of, sample_call
from support.tensors import (
    FLOATS,
    Scalar,
    array,
    assert_identical,
    broadcast,
    empty,
    every_value,
    from_torch,
    random_shape,
    tensor,
    to_torch,
)

LAMBDAS = (0.0, -0.0, 1e-42, 3e-8, 0.1, 0.3, 0.5, 2.995, 65504.0, 65519.0, 1e5, 3.4e38)


def expected_softshrink(x, lambd, dtype):
    # PyTorch's zero has a sign that depends on its place in the tensor. Ours is +0.
    return from_torch(torch.nn.functional.softshrink(to_torch(x), lambd) + 0.0, dtype)


def expected_hard_shrink_grad(grad, x, lambd):
    # PyTorch's answer for a NaN in x depends on its place in the tensor. Ours is 0.
    passed = torch.ops.aten.hardshrink_backward(torch.ones(x.shape), to_torch(x), lambd).numpy()
    return np.where((passed == 1) & ~np.isnan(x.astype(np.float32)), grad, np.zeros_like(grad))


def hard_values(dtype, lambd):
    if dtype != "FLOAT":
        return every_value(dtype)
    edge = np.float32(lambd)
    near = [
        edge,
        np.nextafter(edge, np.float32(np.inf)),
        np.nextafter(edge, np.float32(-1)),
        0,
        np.inf,
        np.nan,
    ]
    noise = np.frombuffer(np.random.default_rng(0).bytes(4 * 20000), np.float32)
    return np.concatenate([np.float32(near), -np.float32(near), noise])


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("dtype", FLOATS)
def test_every_value_at_many_thresholds(device, dtype):
    for lambd in LAMBDAS:
        x = hard_values(dtype, lambd)
        assert_identical(softshrink(device, x, lambd, dtype), expected_softshrink(x, lambd, dtype))
        grad = np.roll(x, 12345)
        for signed in (lambd, -lambd):
            assert_identical(
                hard_shrink_grad(device, grad, x, signed, dtype),
                expected_hard_shrink_grad(grad, x, signed),
            )


@pytest.mark.parametrize("dtype", FLOATS)
def test_an_infinite_band_holds_infinity(device, dtype):
    x = array([np.inf, -np.inf, -3, np.nan], dtype)
    assert_identical(softshrink(device, x, np.inf, dtype), array([0, 0, 0, np.nan], dtype))


@pytest.mark.parametrize("seed", range(60))
def test_random_views(device, seed):
    rng = np.random.default_rng(seed)
    dims = random_shape(rng, 150_000)
    dtype, out_dtype = (str(name) for name in rng.choice(FLOATS, 2))
    lambd = float(rng.random())
    x, grad = (broadcast(rng, tensor(rng.normal(size=dims), dtype, rng)) for _ in range(2))
    assert_identical(
        softshrink(device, x, lambd, out_dtype=out_dtype, rng=rng),
        from_torch(to_torch(expected_softshrink(x.read(), lambd, dtype)), out_dtype),
    )
    assert_identical(
        hard_shrink_grad(device, grad, x, lambd, rng=rng),
        expected_hard_shrink_grad(grad.read(), x.read(), lambd),
    )


def expected_hardshrink(x, lambd):
    kept = torch.nn.functional.hardshrink(to_torch(x), lambd).numpy() != 0
    return np.where(kept | (lambd < 0), x, np.zeros_like(x))


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("dtype", FLOATS)
def test_hardshrink_of_every_value(device, dtype):
    for lambd in (*LAMBDAS, -0.5):
        x = hard_values(dtype, lambd)
        out = empty(x.shape, dtype)
        device.call("Hardshrink", tensor(x, dtype), Scalar(lambd), out)
        assert_identical(out.read(), expected_hardshrink(x, lambd))


@pytest.mark.parametrize("seed", range(40))
def test_partners_broadcast_and_promote(device, seed):
    rng = np.random.default_rng(seed)
    dims = random_shape(rng, 100_000)
    grad_dtype, dtype, out_dtype = (str(name) for name in rng.choice(FLOATS, 3))
    lambd = Scalar(float(np.float32(rng.random())), str(rng.choice(["FLOAT", "DOUBLE"])))
    narrow = [dim if rng.random() < 0.8 else 1 for dim in dims][rng.integers(2) :]
    shapes = (dims, narrow) if seed % 2 else (narrow, dims)
    grad = tensor(rng.normal(size=shapes[0]), grad_dtype, rng)
    x = tensor(rng.normal(size=shapes[1]), dtype, rng)

    for name, backward in (
        ("HardshrinkBackward", torch.ops.aten.hardshrink_backward),
        ("SoftshrinkBackward", torch.ops.aten.softshrink_backward),
    ):
        out = empty(dims, out_dtype, rng)
        device.call(name, grad, x, lambd, out)
        expected = backward(to_torch(grad.read()), to_torch(x.read()), lambd.value)
        assert_identical(out.read(), from_torch(expected, out_dtype))

    out = empty(x.dims, out_dtype, rng)
    device.call("Hardshrink", x, lambd, out)
    expected = torch.nn.functional.hardshrink(to_torch(x.read()), lambd.value)
    assert_identical(out.read(), from_torch(expected, out_dtype))


@pytest.mark.parametrize("dtype", ["FLOAT16", "BF16"])
@pytest.mark.parametrize("name", ["Softshrink", "Hardshrink"])
def test_a_gradient_passes_just_where_its_forward_is_not_flat(planner, name, dtype):
    values = every_value(dtype)
    x = tensor(values[:0x7C00], dtype)
    out, gradient = empty(x.dims, "FLOAT"), empty(x.dims, "FLOAT")
    planner.call(name, x, Scalar(0.3), out)
    planner.call(f"{name}Backward", tensor([1], dtype), x, Scalar(0.3), gradient)
    np.testing.assert_array_equal(gradient.read(), out.read() != 0)


@pytest.mark.parametrize("dtype", ["INT8", "INT64", "FLOAT16", "BF16"])
def test_a_partners_threshold_may_be_any_real_number(planner, dtype):
    out = empty((3,), "FLOAT")
    planner.call("Hardshrink", tensor([1, -2, 2.5]), Scalar(2, dtype), out)
    assert out.read().tolist() == [0, 0, 2.5]


@pytest.mark.parametrize("name", ["HardshrinkBackward", "SoftshrinkBackward"])
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"lambd": Scalar(np.nan)}, ["lambd is nan"]),
        ({"self": empty((4, 5), "FLOAT")}, ["self", "[4, 5]", "broadcast", "[4, 6]"]),
        ({"self": empty((2, 1, 6), "FLOAT")}, ["gradInput", "[4, 6]", "[2, 4, 6]"]),
        ({"gradInput": empty((1, 4, 6), "FLOAT")}, ["gradInput", "[1, 4, 6]", "[4, 6]"]),
    ],
)
def test_refusals_of_gradients(planner, name, change, words):
    planner.refuses(INVALID, words, name, *(sample_call(name) | change).values())


def test_refusals_of_hardshrink(planner):
    x = tensor([1, 2])
    planner.refuses(INVALID, ["lambd is nan"], "Hardshrink", x, Scalar(np.nan), x)
    planner.refuses(INVALID, ["out", "[3]"], "Hardshrink", x, Scalar(1), empty((3,), "FLOAT"))


@pytest.mark.parametrize("rank", range(9))
def test_every_rank(device, rank):
    x = array(np.random.default_rng(rank).normal(size=(2,) * rank), "FLOAT")
    assert_identical(softshrink(device, x), expected_softshrink(x, 0.5, "FLOAT"))
    assert_identical(hard_shrink_grad(device, x, x), expected_hard_shrink_grad(x, x, 0.5))


@pytest.mark.parametrize("dims", [(0,), (3, 0, 2), (0,) * 8])
def test_empty_tensors_succeed(planner, dims):
    assert softshrink(planner, np.zeros(dims)).shape == dims
    assert hard_shrink_grad(planner, np.zeros(dims), np.zeros(dims)).shape == dims


@pytest.mark.parametrize("lambd", [-0.5, -1e-45, -np.inf])
def test_softshrink_refuses_a_negative_threshold(planner, lambd):
    planner.refuses(
        INVALID,
        ["lambd is -", "at least 0"],
        "Softshrink",
        tensor([1]),
        Scalar(lambd),
        empty((1,), "FLOAT"),
    )


@pytest.mark.parametrize("dims", [(3, 2), (6,), (1, 2, 3), (2, 0)])
def test_unequal_shapes_are_refused(planner, dims):
    x, other = tensor(np.ones((2, 3))), empty(dims, "FLOAT")
    words = [str(list(dims)), "[2, 3]"]
    planner.refuses(INVALID, ["out", *words], "Softshrink", x, Scalar(0.5), other)
    planner.refuses(INVALID, ["out", *words], "HardShrinkGrad", x, x, 0.5, other)
    planner.refuses(INVALID, ["self", *words], "HardShrinkGrad", x, other, 0.5, x)


@pytest.mark.parametrize("name", ["HardshrinkBackward", "SoftshrinkBackward"])
@pytest.mark.parametrize("dtype", ["FLOAT16", "BF16"])
def test_a_float_of_rank_0_is_not_rounded_to_16_bits(device, name, dtype):
    one = tensor([1], dtype)
    at_the_edge = result_of(device, name, one, tensor(0.3, "FLOAT"), 0.3, Out((1,), dtype))
    assert at_the_edge.read().tolist() == [0]
    passed = result_of(device, name, tensor(100001, "FLOAT"), one, 0.5, Out((1,), "FLOAT"))
    assert passed.read().tolist() == [100001]
