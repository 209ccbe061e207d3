"""The kernels that accelerate() registers for a network's layers, on random calls, good and bad."""

import copy

import pytest
import torch
from torch import nn

import foothill.torch
from support.acceleration import assert_unchanged, served
from support.random_calls import check_random_calls, check_spoilt_calls

aten = torch.ops.aten
HAS_PRODUCTS = any(name == "mm" for name, *_ in foothill._native.torch_routes())


def image(draw, channels=None):
    sides = [draw.choice([1, 7, 8, 13, 20]) for _ in range(2)]
    return [draw.choice([1, 2, 3]), channels or draw.choice([1, 2, 6, 17]), *sides]


def pair(draw, choices):
    return [draw.choice(choices) for _ in range(2)]


def perhaps(draw, shape):
    return draw.tensor(shape, special=()) if draw.random() < 0.8 else None


def mask(draw):
    return [draw.random() < 0.8 for _ in range(3)]


def convolution(draw):
    groups, inputs, outputs = draw.choice([(1, 3, 8), (2, 17, 5), (8, 1, 1), (17, 1, 1), (3, 1, 2)])
    window, dilation = pair(draw, [1, 3, 3, 5]), pair(draw, [1, 1, 1, 2])
    padding = [side // 2 * gap for side, gap in zip(window, dilation, strict=True)]
    weight = draw.tensor([groups * outputs, inputs, *window], special=())
    tensors = [draw.tensor(image(draw, groups * inputs)), weight, perhaps(draw, weight.shape[:1])]
    return [*tensors, pair(draw, [1, 1, 2]), padding, dilation, False, [0, 0], groups]


def convolution_backward(draw):
    draw.special = False
    x, weight, bias, *options = convolution(draw)
    gradient = draw.tensor(aten.convolution(x, weight, bias, *options).shape)
    asked = mask(draw)
    asked[1] |= asked[2]  # With the bias's gradient, oneDNN gives the weight's too.
    return [gradient, x, weight, list(weight.shape[:1]), *options, asked]


def product(draw, batch):
    rows, depth, columns = draw.shape(3)
    return [draw.tensor([*batch, rows, depth]), draw.tensor([*batch, depth, columns])]


def batch_norm(draw):
    """Without running statistics, which each of the compared calls would update."""
    shape = draw.choice([image(draw), image(draw), [40, 6], [5, 17, 9]])
    parameters = [perhaps(draw, shape[1:2]) for _ in range(2)]
    return [draw.tensor(shape), *parameters, None, None, True, 0.1, 1e-2]


def windows(draw):
    shape = image(draw, draw.choice([6, 17, 40]))
    window = [min(side, draw.choice([2, 3])) for side in shape[2:]]
    padding = [draw.choice([0, side // 2]) for side in window]
    return [draw.tensor(shape), window, draw.choice([[], pair(draw, [1, 2])]), padding]


def max_pool(draw):
    return [*windows(draw), [1, 1], draw.random() < 0.3]


def average_pool(draw):
    return [*windows(draw), draw.random() < 0.3, draw.random() < 0.5, draw.choice([None, None, 3])]


def average_pool_backward(draw):
    forward = average_pool(draw)
    return [draw.tensor(aten.avg_pool2d(*forward).shape), *forward]


def adaptive_pool(draw):
    return [draw.tensor(image(draw, 17)), pair(draw, [1, 2, 5, 7])]


CALLS = {
    "convolution": convolution,
    "convolution_backward": convolution_backward,
    "native_batch_norm": batch_norm,
    "max_pool2d_with_indices": max_pool,
    "avg_pool2d": average_pool,
    "avg_pool2d_backward": average_pool_backward,
    "_adaptive_avg_pool2d": adaptive_pool,
}
if HAS_PRODUCTS:
    CALLS["mm"] = lambda draw: product(draw, [])
    CALLS["bmm"] = lambda draw: product(draw, [3])


@pytest.mark.parametrize("name", CALLS)
def test_random_calls(name):
    check_random_calls(name, CALLS[name])


# PyTorch's own kernels for the others trust their arguments, and may crash.
@pytest.mark.parametrize("name", [n for n in CALLS if "backward" not in n and "batch" not in n])
def test_calls_with_one_argument_spoilt(name):
    check_spoilt_calls(name, CALLS[name])


@pytest.mark.parametrize("batches", [(1, 3), (3, 1)])
def test_bmm_still_refuses_to_broadcast(batches):
    factors = [torch.ones(batch, 4, 4, dtype=torch.bfloat16) for batch in batches]
    assert "bmm" not in served(assert_unchanged(torch.bmm, *factors))


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_a_network_trains_as_before(layout):
    torch.manual_seed(0)
    layers = [nn.Conv2d(8, 8, 3, groups=8), nn.BatchNorm2d(8), nn.MaxPool2d(2), nn.GroupNorm(2, 8)]
    network = nn.Sequential(*layers).to(memory_format=layout)

    def step(images):
        trained = copy.deepcopy(network)
        result = trained(images).square()
        gradients = torch.autograd.grad(result[:, :, ::2].mean(), trained.parameters())
        return result, gradients, list(trained.buffers())

    images = torch.randn(4, 8, 20, 20).contiguous(memory_format=layout)
    assert "native_batch_norm" in served(assert_unchanged(step, images))
