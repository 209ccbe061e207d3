"""The norms and their gradients."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.nn import functional

from model_sizes import Sized, Tensors

aten = torch.ops.aten
EPS = 1e-5
MOMENTUM = 0.1
EVERY_GRADIENT = (True, True, True)
GROUPS = 32

Shape = tuple[int, ...]
Image = Callable[[Tensors], torch.Tensor]


def images(*shapes: Shape, channels_last: bool = False) -> dict[str, Image]:
    def make(shape: Shape, t: Tensors) -> torch.Tensor:
        return t.channels_last(*shape) if channels_last else t.normal(*shape)

    suffix = " channels last" if channels_last else ""
    return {"x".join(map(str, shape)) + suffix: partial(make, shape) for shape in shapes}


BATCHES = images((8, 64, 56, 56), (16, 256, 14, 14), (16, 960, 7, 7), (256, 1024)) | images(
    (8, 24, 56, 56), (16, 512, 7, 7), channels_last=True
)
GROUPED = images((2, 320, 32, 32), (8, 512, 7, 7)) | images((2, 320, 32, 32), channels_last=True)
TOKENS = images((8, 197, 384), (4, 512, 768), (2, 3136, 96), (2, 4096, 32))
# torch_npu makes results contiguous, whatever the layout of the input.
TURNED = {
    f"{name}, contiguous result": image
    for name, image in images((2, 256, 64, 64), (8, 64, 56, 56), channels_last=True).items()
}
HIDDEN = images((2, 256, 576), (512, 4096))


def floats(t: Tensors, *shape: int) -> torch.Tensor:
    """A mixed-precision model keeps these in float32."""
    return t.of(torch.rand(shape) + 0.5)


def batch_inputs(image: Image, training: bool, t: Tensors) -> list[Any]:
    x = image(t)
    return [x, *(floats(t, x.shape[1]) for _ in range(4)), training, MOMENTUM, EPS]


def batch_norm(x: torch.Tensor, *others: Any) -> Any:
    return *others[2:4], *torch.native_batch_norm(x, *others)


def batch_gradient_inputs(image: Image, t: Tensors) -> list[Any]:
    x = image(t)
    return [image(t), x, *(floats(t, x.shape[1]) for _ in range(5)), True, EPS, EVERY_GRADIENT]


def group_sizes(x: torch.Tensor) -> list[int]:
    return [*x.shape[:2], math.prod(x.shape[2:]), GROUPS]


def group_inputs(image: Image, t: Tensors) -> list[Any]:
    x = image(t)
    return [x, t.normal(x.shape[1]), t.normal(x.shape[1]), *group_sizes(x), EPS]


def group_gradient_inputs(image: Image, t: Tensors) -> list[Any]:
    x = image(t)
    statistics = [t.uniform(len(x), GROUPS, low=0.5, high=1) for _ in range(2)]
    return [image(t), x, *statistics, t.normal(x.shape[1]), *group_sizes(x), EVERY_GRADIENT]


def layer_inputs(image: Image, t: Tensors) -> list[Any]:
    x = image(t)
    return [x, (x.shape[-1],), t.normal(x.shape[-1]), t.normal(x.shape[-1]), EPS]


def layer_gradient_inputs(image: Image, t: Tensors) -> list[Any]:
    x, shape, weight, bias, _ = layer_inputs(image, t)
    statistics = [t.uniform(*x.shape[:-1], 1, low=0.5, high=1) for _ in range(2)]
    return [image(t), x, shape, *statistics, weight, bias, EVERY_GRADIENT]


def rms_inputs(image: Image, t: Tensors) -> list[Any]:
    x = image(t)
    return [x, t.normal(x.shape[-1]), EPS]


def rms_norm(x: torch.Tensor, gamma: torch.Tensor, eps: float) -> torch.Tensor:
    return functional.rms_norm(x, gamma.shape, gamma, eps)


def rms_outputs(x: torch.Tensor, gamma: torch.Tensor, eps: float) -> Any:
    return rms_norm(x, gamma, eps), (x.float().square().mean(-1, keepdim=True) + eps).rsqrt()


def cases(
    operator: str,
    shapes: dict[str, Image],
    inputs: Callable[[Image, Tensors], list[Any]],
    peer: Callable[..., Any],
    **options: Any,
) -> list[Sized]:
    return [
        Sized(operator, name, partial(inputs, image), peer, streams=True, **options)
        for name, image in shapes.items()
    ]


CASES = [
    *cases("BatchNorm", BATCHES, lambda image, t: batch_inputs(image, True, t), batch_norm),
    *cases(
        "BatchNorm",
        {f"{name}, inference": BATCHES[name] for name in list(BATCHES)[::2]},
        lambda image, t: batch_inputs(image, False, t),
        batch_norm,
        expected=lambda *given: [None, None, batch_norm(*given)[2], None, None],
        results_like=lambda x, weight, *_: [x, weight, weight],
    ),
    *cases(
        "BatchNorm",
        TURNED,
        lambda image, t: batch_inputs(image, True, t),
        batch_norm,
        results_like=lambda x, weight, *_: [x.contiguous(), weight, weight],
    ),
    *cases(
        "BatchNormBackward",
        TURNED,
        batch_gradient_inputs,
        aten.native_batch_norm_backward,
        results_like=lambda dy, _x, weight, *_: [dy.contiguous(), weight, weight],
    ),
    *cases("BatchNormBackward", BATCHES, batch_gradient_inputs, aten.native_batch_norm_backward),
    *cases("GroupNorm", GROUPED, group_inputs, torch.native_group_norm),
    *cases("GroupNormBackward", GROUPED, group_gradient_inputs, aten.native_group_norm_backward),
    *cases("LayerNorm", TOKENS, layer_inputs, torch.native_layer_norm),
    *cases("LayerNormBackward", TOKENS, layer_gradient_inputs, aten.native_layer_norm_backward),
    *cases("RmsNorm", HIDDEN, rms_inputs, rms_norm, expected=rms_outputs),
]
