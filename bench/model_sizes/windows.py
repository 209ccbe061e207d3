"""Convolution and pooling, in the layers of well-known networks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from model_sizes import CONVOLUTIONS, Sized, Tensors
from support.references import references_by_family

aten = torch.ops.aten
max_pool_with_mask = references_by_family()["window"]["MaxPool2dWithMask"].function
Shape = tuple[int, ...]


def shape_text(shape: Shape) -> str:
    return "x".join(map(str, shape))


@dataclass
class Layer:
    kind: str
    shape: Shape
    filters: int
    side: int
    stride: int = 1
    groups: int = 1
    dilation: int = 1
    padding: int | None = None  # By default, half the window.
    transposed: bool = False
    channels_last: bool = False
    in_bf16: bool = False
    is_first: bool = False  # Its input needs no gradient.

    @property
    def options(self) -> list[Any]:
        axes = len(self.shape) - 2
        padding = self.side // 2 * self.dilation if self.padding is None else self.padding
        arrays = [(value,) * axes for value in (self.stride, padding, self.dilation)]
        return [*arrays, self.transposed, (0,) * axes, self.groups]

    @property
    def weight(self) -> Shape:
        first, second = (self.filters, self.shape[1])[:: -1 if self.transposed else 1]
        return (first, second // self.groups, *[self.side] * (len(self.shape) - 2))

    @property
    def output(self) -> Shape:
        given = [torch.empty(shape, device="meta") for shape in (self.shape, self.weight)]
        return tuple(aten.convolution(*given, None, *self.options).shape)

    def tensors(self, t: Tensors, *shapes: Shape) -> list[torch.Tensor]:
        return [(t.channels_last if self.channels_last else t.normal)(*shape) for shape in shapes]

    def case(
        self, operator: str, part: str, inputs: Callable[[Tensors], list[Any]], peer: Any
    ) -> Sized:
        windows = self.shape if self.transposed else self.output
        return Sized(
            operator,
            f"{part}, {self.kind}, {shape_text(self.shape)} to {self.filters}",
            inputs,
            lambda *arguments: peer(*arguments[:-1]),
            ("f32", "bf16") if self.in_bf16 else ("f32",),
            CONVOLUTIONS,
            flops=2 * math.prod(windows) * math.prod(self.weight[1:]),
        )

    def forward(self) -> Sized:
        def inputs(t: Tensors) -> list[Any]:
            given = self.tensors(t, self.shape, self.weight)
            return [*given, t.normal(self.filters), *self.options, 0]

        return self.case("Convolution", "forward", inputs, aten.convolution)

    def backward(self, part: str, mask: tuple[bool, ...]) -> Sized:
        def inputs(t: Tensors) -> list[Any]:
            given = self.tensors(t, self.output, self.shape, self.weight)
            return [*given, (self.filters,), *self.options, mask, 0]

        def peer(*arguments: Any) -> list[torch.Tensor | None]:
            gradients = aten.convolution_backward(*arguments)
            return [each if wanted else None for each, wanted in zip(gradients, mask, strict=True)]

        return self.case("ConvolutionBackward", part, inputs, peer)

    def cases(self) -> list[Sized]:
        cases = [self.forward(), self.backward("weights", (False, True, True))]
        return cases if self.is_first else [*cases, self.backward("input", (True, False, False))]


LAYERS = [
    Layer("7x7 stem", (4, 3, 224, 224), 64, 7, 2),
    Layer("3x3 stem", (8, 3, 224, 224), 32, 3, 2, is_first=True, in_bf16=True),
    Layer("patches", (4, 3, 224, 224), 384, 16, 16, padding=0),
    Layer("3x3", (8, 64, 56, 56), 64, 3),
    Layer("3x3", (1, 128, 28, 28), 128, 3, in_bf16=True),
    Layer("3x3", (8, 256, 14, 14), 256, 3),
    Layer("3x3", (8, 512, 7, 7), 512, 3),
    Layer("3x3", (1, 512, 7, 7), 512, 3),
    Layer("3x3", (32, 32, 32, 32), 32, 3),
    Layer("3x3 stride 2", (8, 64, 56, 56), 128, 3, 2),
    Layer("3x3 channels last", (4, 128, 28, 28), 128, 3, channels_last=True),
    Layer("3x3 dilated", (1, 256, 33, 33), 256, 3, dilation=6),
    Layer("3x3 grouped", (8, 256, 28, 28), 256, 3, groups=32),
    Layer("1x1", (8, 16, 112, 112), 96, 1),
    Layer("1x1", (8, 144, 56, 56), 24, 1),
    Layer("1x1", (8, 192, 28, 28), 32, 1),
    Layer("1x1", (8, 96, 14, 14), 576, 1),
    Layer("1x1", (4, 1024, 14, 14), 256, 1, in_bf16=True),
    Layer("1x1", (8, 160, 7, 7), 960, 1),
    Layer("1x1", (1, 2048, 7, 7), 512, 1),
    Layer("1x1 stride 2", (8, 128, 28, 28), 256, 1, 2),
    Layer("1x1 channels last", (4, 64, 56, 56), 256, 1, channels_last=True),
    Layer("1-D", (1, 80, 3000), 384, 3),
    Layer("1-D stride 2", (1, 384, 3000), 384, 3, 2),
    Layer("1-D of 128 taps", (1, 768, 149), 768, 128, groups=16),
    Layer("transposed 2x2", (2, 256, 28, 28), 128, 2, 2, padding=0, transposed=True),
    Layer("transposed 4x4", (8, 128, 16, 16), 64, 4, 2, padding=1, transposed=True, in_bf16=True),
    Layer("depthwise 3x3", (8, 144, 56, 56), 144, 3, groups=144, in_bf16=True),
    Layer("depthwise 3x3", (8, 960, 7, 7), 960, 3, groups=960),
    Layer("depthwise 3x3", (1, 384, 14, 14), 384, 3, groups=384),
    Layer("depthwise 3x3 stride 2", (8, 96, 112, 112), 96, 3, 2, groups=96),
    Layer("depthwise 5x5", (8, 240, 28, 28), 240, 5, groups=240),
    Layer("depthwise 7x7", (4, 384, 14, 14), 384, 7, groups=384),
    Layer("depthwise channels last", (8, 192, 28, 28), 192, 3, groups=192, channels_last=True),
]


@dataclass
class Pool:
    shape: Shape
    side: int  # Of the window, or of an adaptive pooling's result.
    stride: int = 1
    padding: int = 0
    channels_last: bool = False

    @property
    def name(self) -> str:
        layout = ", channels last" if self.channels_last else ""
        return f"{self.side}x{self.side} of {shape_text(self.shape)}{layout}"

    @property
    def window(self) -> list[Shape]:
        return [(value,) * 2 for value in (self.side, self.stride, self.padding)]

    def image(self, t: Tensors, shape: Sequence[int] = ()) -> torch.Tensor:
        return (t.channels_last if self.channels_last else t.normal)(*shape or self.shape)

    def greatest(self) -> list[Sized]:
        options = [*self.window, (1, 1), False]
        pool = aten.max_pool2d_with_indices

        def with_mask(x: torch.Tensor, *_: Any) -> list[torch.Tensor]:
            return list(max_pool_with_mask(x, *options))

        def backward_inputs(t: Tensors) -> list[Any]:
            x = self.image(t)
            values, mask = with_mask(x)
            return [self.image(t, values.shape), x, t.of(mask), *options]

        return [
            Sized(
                "MaxPool2dWithMask",
                self.name,
                lambda t: [self.image(t), *options],
                pool,
                expected=with_mask,
            ),
            Sized(
                "MaxPool2dWithMaskBackward",
                self.name,
                backward_inputs,
                aten.max_pool2d_with_indices_backward,
                peer_inputs=lambda gradient, x, *_: [gradient, x, *options, pool(x, *options)[1]],
            ),
        ]

    def average(self) -> list[Sized]:
        options = [*self.window, False, True]

        def backward_inputs(t: Tensors) -> list[Any]:
            x = self.image(t)
            return [self.image(t, aten.avg_pool2d(x, *options).shape), x, *options, 0, 0]

        return [
            Sized(
                "AvgPool2d",
                self.name,
                lambda t: [self.image(t), *options, 0, 0],
                lambda x, *_: aten.avg_pool2d(x, *options),
            ),
            Sized(
                "AvgPool2dBackward",
                self.name,
                backward_inputs,
                lambda gradient, x, *_: aten.avg_pool2d_backward(gradient, x, *options, None),
            ),
        ]

    def adaptive(self) -> list[Sized]:
        sides = (self.side,) * 2
        return [
            Sized(
                "AdaptiveAvgPool2d",
                self.name,
                lambda t: [self.image(t), sides],
                aten.adaptive_avg_pool2d,
            ),
            Sized(
                "AdaptiveAvgPool2dBackward",
                self.name,
                lambda t: [self.image(t, (*self.shape[:2], *sides)), self.image(t)],
                aten._adaptive_avg_pool2d_backward,
            ),
        ]


CASES = [
    *(case for layer in LAYERS for case in layer.cases()),
    *Pool((8, 64, 112, 112), 3, 2, 1).greatest(),
    *Pool((8, 512, 14, 14), 2, 2).greatest(),
    *Pool((4, 64, 112, 112), 3, 2, 1, channels_last=True).greatest(),
    *Pool((8, 128, 56, 56), 2, 2).average(),
    *Pool((8, 768, 17, 17), 3, 1, 1).average(),
    *Pool((8, 256, 28, 28), 2, 2, channels_last=True).average(),
    *Pool((8, 1280, 7, 7), 1).adaptive(),
    *Pool((8, 96, 56, 56), 1).adaptive(),
    *Pool((2, 512, 32, 32), 6).adaptive(),
    *Pool((8, 2048, 7, 7), 1, channels_last=True).adaptive(),
]
