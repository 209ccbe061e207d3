"""Convolution, pooling, resizing and grid sampling, with their gradients."""

import pytest
import torch
from torch.nn import functional

from comparison import assert_like_cpu


def whole(*shape):
    """Small whole numbers, so that windows have ties."""
    return torch.randint(-3, 4, shape).float().requires_grad_()


def real(*shape):
    return torch.randn(shape, requires_grad=True)


CLOSE = {"atol": 1e-4, "rtol": 1e-5}


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize(
    ("name", "shape", "weight", "options"),
    [
        ("conv1d", (2, 4, 19), (6, 2, 3), {"stride": 2, "padding": 1, "groups": 2}),
        ("conv1d", (8, 19), (8, 1, 4), {"padding": 3, "groups": 8}),
        ("conv2d", (2, 3, 9, 8), (4, 3, 2, 3), {"padding": "same", "dilation": (1, 2)}),
        ("conv2d", (2, 20, 9, 8), (20, 1, 3, 3), {"stride": 2, "padding": 1, "groups": 20}),
        ("conv2d", (3, 8, 8), (4, 3, 4, 4), {"stride": 4}),
        ("conv2d", (0, 3, 8, 8), (4, 3, 3, 3), {}),
        ("conv3d", (1, 2, 5, 6, 7), (3, 2, 2, 3, 3), {"stride": (1, 2, 1), "padding": 1}),
        ("conv_transpose1d", (2, 4, 9), (4, 3, 5), {"stride": 3, "output_padding": 2}),
        ("conv_transpose2d", (2, 4, 5, 6), (4, 3, 2, 2), {"stride": 2, "groups": 2}),
        ("conv_transpose3d", (1, 2, 3, 4, 3), (2, 3, 3, 3, 2), {"stride": 2, "padding": 1}),
    ],
)
@pytest.mark.parametrize("has_bias", [False, True])
def test_convolution(name, shape, weight, options, has_bias):
    channels = weight[1] * options.get("groups", 1) if "transpose" in name else weight[0]
    given = [whole(*shape), whole(*weight), whole(channels) if has_bias else None]
    assert_like_cpu(
        lambda *tensors: getattr(functional, name)(*tensors, **options), *given, **CLOSE
    )


@pytest.mark.parametrize("frozen", [0, 1])
def test_convolution_of_a_tensor_that_needs_no_gradient(frozen):
    given = [whole(2, 3, 6, 6), whole(4, 3, 3, 3), whole(4)]
    given[frozen].requires_grad_(False)
    assert_like_cpu(functional.conv2d, *given, **CLOSE)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_convolution_under_autocast_is_rounded_once(dtype):
    """The sums are exact in float32, and many of them are not in 16 bits."""

    def convolve(x, weight, bias):
        with torch.autocast("npu", dtype):
            result = functional.conv_transpose3d(x * 33, weight, bias)
        gradients = torch.autograd.grad(result.sum(), [weight, bias])
        return [each.detach().to(dtype) for each in (result, *gradients)]

    given = [whole(2, 4, 5, 5, 5), whole(4, 8, 3, 3, 3), whole(8)]
    assert_like_cpu(convolve, *given, atol=0, rtol=0)


def test_convolution_with_time_first():
    assert_like_cpu(torch.conv_tbc, whole(9, 2, 4), whole(3, 4, 5), whole(5), 2, **CLOSE)


def test_depthwise_convolution_by_its_own_name():
    def convolve(x, weight):
        if x.is_cpu:
            return functional.conv2d(x, weight, padding=1, groups=4)
        return torch.ops.aten._conv_depthwise2d(x, weight, (3, 3), None, (1, 1), (1, 1), (1, 1))

    assert_like_cpu(convolve, whole(2, 4, 6, 6).detach(), whole(8, 1, 3, 3).detach())


@pytest.mark.parametrize("kind", ["avg", "max"])
@pytest.mark.parametrize(
    ("axes", "shape"),
    [(1, (2, 3, 11)), (2, (2, 3, 9, 8)), (2, (3, 9, 8)), (2, (0, 3, 9, 8)), (3, (1, 2, 5, 8, 7))],
)
def test_pooling(kind, axes, shape):
    pool = getattr(functional, f"{kind}_pool{axes}d")
    adaptive = getattr(functional, f"adaptive_{kind}_pool{axes}d")
    for function in (
        lambda x: pool(x, 2),
        lambda x: pool(x, 1, 2),
        lambda x: pool(x, 3, 2, 1, ceil_mode=True),
        lambda x: adaptive(x, 3),
    ):
        assert_like_cpu(function, whole(*shape))


@pytest.mark.parametrize("axes", [2, 3])
def test_unpooling(axes):
    x = real(2, 3, *[6] * axes)

    def unpool(x):
        values, indices = getattr(functional, f"adaptive_max_pool{axes}d")(x, 3, True)
        return getattr(functional, f"max_unpool{axes}d")(values, indices.long(), 2)

    assert_like_cpu(unpool, x)


def test_unfold_and_fold():
    assert_like_cpu(lambda x: functional.unfold(x, 3, 1, 1, 2), whole(2, 3, 7, 8))
    assert_like_cpu(lambda x: functional.fold(x, (4, 5), 2), whole(2, 12, 12))


@pytest.mark.parametrize(
    ("axes", "options"),
    [
        *((axes, {"mode": mode}) for axes in (1, 2, 3) for mode in ("nearest", "nearest-exact")),
        (1, {"mode": "linear"}),
        (2, {"mode": "bilinear", "align_corners": True}),
        (2, {"mode": "bilinear", "antialias": True}),
        (2, {"mode": "bicubic", "antialias": True}),
        (3, {"mode": "trilinear"}),
    ],
)
@pytest.mark.parametrize("size", [{"size": 7}, {"scale_factor": 0.5}, {"scale_factor": 1.7}])
def test_resizing(axes, options, size):
    x = real(2, 3, *(4, 9, 5)[-axes:])
    assert_like_cpu(lambda x: functional.interpolate(x, **size, **options), x)


@pytest.mark.parametrize("mode", ["bilinear", "nearest", "bicubic"])
@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
def test_a_spatial_transformer(mode, padding):
    def transform(x, theta):
        grid = functional.affine_grid(theta, (2, 3, 5, 6), align_corners=False)
        return functional.grid_sample(x, grid, mode, padding, align_corners=False)

    assert_like_cpu(transform, real(2, 3, 7, 8), real(2, 2, 3), **CLOSE)


def test_sampling_a_volume():
    given = [real(2, 3, 4, 5, 6), real(2, 3, 3, 3, 3)]
    assert_like_cpu(lambda x, grid: functional.grid_sample(x, grid, align_corners=True), *given)
