"""Joining, rearranging, padding and resizing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch.nn import functional

from model_sizes import Sized, Tensors

Shape = tuple[int, ...]
aten = torch.ops.aten


def named(shape: Shape) -> str:
    return "x".join(map(str, shape))


def joined(operator: str, peer: Callable[..., Any], axis: int, *shapes: Shape) -> Sized:
    return Sized(
        operator,
        f"{len(shapes)} like {named(shapes[0])} along {axis}",
        lambda t: [[t.normal(*shape) for shape in shapes], axis],
        peer,
    )


def moved(operator: str, peer: Callable[..., Any], shape: Shape, *options: Any) -> Sized:
    name = f"{named(shape)} with {', '.join(map(str, options))}"
    return Sized(operator, name, lambda t: [t.normal(*shape), *options], peer, streams=True)


def rotated_halves(*shape: int) -> Sized:
    def inputs(t: Tensors) -> list[Any]:
        return [[t.normal(*shape, 32), t.normal(*shape, 64)[..., :32]], -1]

    return Sized("Cat", f"the halves of {named(shape)} heads", inputs, torch.cat)


def counted(count: int, dtype: str) -> Sized:
    kind = torch.int64 if dtype == "int64" else torch.float32
    return Sized(
        "Arange",
        str(count),
        lambda _: [0, count, 1],
        lambda *bounds: torch.arange(*bounds, dtype=kind),
        [dtype],
    )


def interleave(x: torch.Tensor, repeats: int, axis: int, size: int) -> torch.Tensor:
    return x.repeat_interleave(repeats, axis, output_size=size)


def resizes(shape: Shape, side: int, channels_last: bool) -> Sequence[Sized]:
    size = (side, side)
    name = f"{named(shape)} to {side}x{side}{', channels last' if channels_last else ''}"

    def images(t: Tensors, *sides: int) -> torch.Tensor:
        return (t.channels_last if channels_last else t.normal)(*shape[:2], *sides)

    return [
        Sized(
            "UpsampleBilinear2d",
            name,
            lambda t: [images(t, *shape[2:]), size, False, 0.0, 0.0],
            lambda *given: aten.upsample_bilinear2d.default(*given[:3]),
        ),
        Sized(
            "UpsampleBilinear2dBackward",
            name,
            lambda t: [images(t, *size), size, shape, False, 0.0, 0.0],
            lambda *given: aten.upsample_bilinear2d_backward.default(*given[:4]),
        ),
        Sized(
            "UpsampleNearest2d",
            name,
            lambda t: [images(t, *shape[2:]), size],
            aten.upsample_nearest2d.default,
        ),
        Sized(
            "UpsampleNearest2dBackward",
            name,
            lambda t: [images(t, *size), size, shape, 0.0, 0.0],
            lambda *given: aten.upsample_nearest2d_backward.default(*given[:3]),
        ),
    ]


def into_planes(case: Sized) -> Sized:
    """torch_npu gives a channels-last input a contiguous output."""
    return replace(
        case,
        name=f"{case.name} into planes",
        results_like=lambda *given: [case.peer(*given).contiguous()],
    )


def constant_pad(x: torch.Tensor, pad: Shape, value: float) -> torch.Tensor:
    return functional.pad(x, pad, value=value)


CASES = [
    counted(512, "int64"),
    counted(65536, "int64"),
    counted(65536, "f32"),
    joined("Cat", torch.cat, 2, (1, 3, 200, 64), (1, 3, 1, 64)),
    joined("Cat", torch.cat, 1, (16, 1, 384), (16, 196, 384)),
    joined("Cat", torch.cat, 1, *[(8, 32, 28, 28)] * 12),
    rotated_halves(1, 9, 1),
    rotated_halves(4, 9, 512),
    joined("Stack", torch.stack, 0, *[(3, 224, 224)] * 16),
    joined("Stack", torch.stack, 0, *[(1,)] * 200),
    joined("Stack", torch.stack, -1, *[(4, 9, 512, 32)] * 2),
    moved("Flip", torch.flip, (16, 3, 224, 224), (3,)),
    moved("Flip", torch.flip, (4, 512, 768), (1,)),
    moved("Roll", torch.roll, (8, 56, 56, 96), (-3, -3), (1, 2)),
    moved("Roll", torch.roll, (4, 512, 768), (1,), (2,)),
    moved("Repeat", torch.Tensor.repeat, (1, 197, 384), (16, 1, 1)),
    moved("Repeat", torch.Tensor.repeat, (4, 2048, 32), (1, 1, 2)),
    moved("RepeatInterleaveIntWithDim", interleave, (4, 3, 512, 64), 3, 1, 9),
    moved("RepeatInterleaveIntWithDim", interleave, (4, 2048, 32), 2, 2, 64),
    moved("Tril", torch.tril, (1024, 1024), 0),
    moved("Triu", torch.triu, (48, 128, 128), 1),
    Sized("Tril", "a mask of 1024x1024", lambda t: [t.mask(1024, 1024), 0], torch.tril, ["bool"]),
    Sized("InplaceTril", "1024x1024", lambda t: [t.normal(1024, 1024), 0], torch.Tensor.tril_),
    Sized("InplaceTriu", "512x512", lambda t: [t.normal(512, 512), 1], torch.Tensor.triu_),
    moved("ConstantPadNd", constant_pad, (8, 96, 56, 56), (0, 1, 0, 1), 0.0),
    moved("ConstantPadNd", constant_pad, (16, 256, 14, 14), (1, 1, 1, 1), 0.0),
    moved("ConstantPadNd", constant_pad, (4, 500, 768), (0, 0, 0, 12), 0.0),
    moved("ReflectionPad2d", aten.reflection_pad2d.default, (4, 64, 64, 64), (1, 1, 1, 1)),
    moved("ReplicationPad2d", aten.replication_pad2d.default, (4, 64, 64, 64), (3, 3, 3, 3)),
    Sized(
        "ReflectionPad2dBackward",
        "4x64x64x64 with 1 on each side",
        lambda t: [t.normal(4, 64, 66, 66), t.normal(4, 64, 64, 64), (1, 1, 1, 1)],
        aten.reflection_pad2d_backward.default,
    ),
    *resizes((4, 128, 32, 32), 64, channels_last=False),
    *resizes((4, 128, 32, 32), 64, channels_last=True),
    *map(into_planes, resizes((2, 256, 16, 16), 64, channels_last=True)),
    *resizes((2, 21, 33, 33), 257, channels_last=False),
]
